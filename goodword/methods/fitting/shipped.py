"""A model folder back to the network that it was exported from."""

from pathlib import Path

import torch
from transformers import BertConfig, BertModel

from goodword.analysis.onnx_graph import read_weights
from goodword.methods.serving.folder import GRAPH
from goodword.training.network import Network

_HEAD_WIDTH = 32
_LAYER_PARTS = {
    "attention": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "mix": ["attention.output.dense"],
    "mix_norm": ["attention.output.LayerNorm"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
    "norm": ["output.LayerNorm"],
}


def load_network(folder: Path) -> Network:
    """The inverse of `named_weights`, on the dequantised weights."""
    weights = {name: torch.tensor(value) for name, value in read_weights(folder / GRAPH).items()}
    words, width = weights["words"].shape
    layers = sum(name.endswith(".widen") for name in weights)
    config = BertConfig(
        vocab_size=words,
        hidden_size=width,
        num_hidden_layers=layers,
        num_attention_heads=width // _HEAD_WIDTH,
        intermediate_size=len(weights["layer0.widen.bias"]),
        max_position_embeddings=len(weights["positions"]),
        # Dropout is slow on a CPU, and its noise would count as disagreeing with the shipped model.
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
    )
    # On a CPU, eager attention trains faster than the fused kind.
    config._attn_implementation = "eager"
    state = {
        "encoder.embeddings.word_embeddings.weight": weights["words"],
        "encoder.embeddings.position_embeddings.weight": weights["positions"],
        "encoder.embeddings.token_type_embeddings.weight": weights["segments"],
        "shapes.weight": weights["shapes"],
    }
    modules = {"norm": ["encoder.embeddings.LayerNorm"], "heads": ["heads"]} | {
        f"layer{number}.{ours}": [f"encoder.encoder.layer.{number}.{part}" for part in theirs]
        for number in range(layers)
        for ours, theirs in _LAYER_PARTS.items()
    }
    for name, parts in modules.items():
        for kind, packed in (("weight", weights[name].t()), ("bias", weights[f"{name}.bias"])):
            state |= {
                f"{part}.{kind}": own for part, own in zip(parts, packed.chunk(len(parts)), strict=True)
            }
    network = Network(BertModel(config, add_pooling_layer=False))  # type: ignore[no-untyped-call]
    network.load_state_dict(state)
    return network
