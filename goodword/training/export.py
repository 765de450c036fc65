"""A trained network to a model folder: `model.onnx` in int8, `tokenizer.json` and `model.json`."""

import hashlib
import json
from pathlib import Path

import torch
from tokenizers import Tokenizer

from goodword.nlp.heads import LABELS_BY_HEAD
from goodword.nlp.model_files import DESCRIPTION, GRAPH, TOKENIZER
from goodword.nlp.onnx_graph import Weights, build_graph
from goodword.training.network import Network

_POSITIONS = 256  # more than the longest pair of a premise and a window
TABLES = {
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


def packed_modules(layers: int) -> dict[str, list[str]]:
    """For each of the graph's names, the torch modules whose weights it holds side by side."""
    return {"norm": ["encoder.embeddings.LayerNorm"], "heads": ["heads"]} | {
        f"layer{number}.{ours}": [f"encoder.encoder.layer.{number}.{part}" for part in theirs]
        for number in range(layers)
        for ours, theirs in _LAYER_PARTS.items()
    }


def named_weights(network: Network) -> Weights:
    """The network's weights under the graph's names, with matrices as (input, output)."""
    state = network.state_dict()
    tensors = {ours: state[theirs] for ours, theirs in TABLES.items()}
    tensors["positions"] = tensors["positions"][:_POSITIONS]
    for name, parts in packed_modules(network.encoder.config.num_hidden_layers).items():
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
