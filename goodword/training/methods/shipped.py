"""A model folder back to the network that it was exported from."""

from pathlib import Path

import torch
from transformers import BertConfig, BertModel

from goodword.nlp.model_files import GRAPH
from goodword.nlp.onnx_graph import HEAD_WIDTH, read_weights
from goodword.training.export import TABLES, packed_modules
from goodword.training.network import Network


def load_network(folder: Path) -> Network:
    """The inverse of `named_weights`, on the dequantised weights."""
    weights = {name: torch.tensor(value) for name, value in read_weights(folder / GRAPH).items()}
    words, width = weights["words"].shape
    layers = sum(name.endswith(".widen") for name in weights)
    config = BertConfig(
        vocab_size=words,
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=width // HEAD_WIDTH,
        intermediate_size=len(weights["layer0.widen.bias"]),
        max_position_embeddings=len(weights["positions"]),
        # Dropout is slow on a CPU, and its noise would count as disagreeing with the shipped model.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    # On a CPU, eager attention trains faster than the fused kind.
    config._attn_implementation = "eager"
    state = {theirs: weights[ours] for ours, theirs in TABLES.items()}
    for name, parts in packed_modules(layers).items():
        for kind, packed in (("weight", weights[name].t()), ("bias", weights[f"{name}.bias"])):
            state |= {
                f"{part}.{kind}": own for part, own in zip(parts, packed.chunk(len(parts)), strict=True)
            }
    network = Network(BertModel(config, add_pooling_layer=False))  # type: ignore[no-untyped-call]
    network.load_state_dict(state)
    return network
