"""Exporting a network to a model folder, with its graph in int8, and loading it back."""

import hashlib
import json
from pathlib import Path

import torch
from tokenizers import Tokenizer
from transformers import BertConfig, BertModel

from goodword.nlp.heads import LABELS_BY_HEAD
from goodword.nlp.model_files import DESCRIPTION, GRAPH, TOKENIZER
from goodword.nlp.onnx_graph import HEAD_WIDTH, Weights, build_graph, read_weights
from goodword.training.network import Network

_POSITIONS = 256  # more than the longest pair of a premise and a window
_TABLES = {
    "words": "encoder.embeddings.word_embeddings.weight",
    "positions": "encoder.embeddings.position_embeddings.weight",
    "segments": "encoder.embeddings.token_type_embeddings.weight",
    "shapes": "shapes.weight",
}
_LAYER_PARTS = {
    "attention": [f"attention.self.{part}" for part in ("query", "key", "value")],
    "mix": ["attention.output.dense"],
    "mix_norm": ["attention.output.LayerNorm"],
    "widen": ["intermediate.dense"],
    "narrow": ["output.dense"],
    "norm": ["output.LayerNorm"],
}


def _packed_modules(layers: int) -> dict[str, list[str]]:
    """Map each of the graph's names to the torch modules whose weights it holds side by side."""
    return {"norm": ["encoder.embeddings.LayerNorm"], "heads": ["heads"]} | {
        f"layer{number}.{ours}": [f"encoder.encoder.layer.{number}.{part}" for part in theirs]
        for number in range(layers)
        for ours, theirs in _LAYER_PARTS.items()
    }


def named_weights(network: Network) -> Weights:
    """Give the network's weights under the graph's names, with matrices as (input, output)."""
    state = network.state_dict()
    tensors = {ours: state[theirs] for ours, theirs in _TABLES.items()}
    tensors["positions"] = tensors["positions"][:_POSITIONS]
    for name, parts in _packed_modules(network.encoder.config.num_hidden_layers).items():
        tensors[name] = torch.cat([state[f"{part}.weight"] for part in parts]).t()
        tensors[f"{name}.bias"] = torch.cat([state[f"{part}.bias"] for part in parts])
    return {name: tensor.contiguous().cpu().numpy() for name, tensor in tensors.items()}


def export(network: Network, tokenizer: Tokenizer, folder: Path) -> None:
    graph = build_graph(named_weights(network), "int8").SerializeToString()
    description = {
        "id": f"goodword-{hashlib.sha256(graph).hexdigest()[:12]}",
        "heads": LABELS_BY_HEAD,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / GRAPH).write_bytes(graph)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    (folder / DESCRIPTION).write_text(json.dumps(description) + "\n")


def load_network(folder: Path) -> Network:
    """Rebuild a folder's network from its dequantised weights: the inverse of `named_weights`."""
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
    state = {theirs: weights[ours] for ours, theirs in _TABLES.items()}
    for name, parts in _packed_modules(layers).items():
        for kind, packed in (("weight", weights[name].t()), ("bias", weights[f"{name}.bias"])):
            state |= {
                f"{part}.{kind}": own for part, own in zip(parts, packed.chunk(len(parts)), strict=True)
            }
    network = Network(BertModel(config, add_pooling_layer=False))  # type: ignore[no-untyped-call]
    network.load_state_dict(state)
    return network
