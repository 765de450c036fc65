"""The encoder as an ONNX graph of fused operators, built from its weights. Needs the `onnx` package.

The shipped file is the int8 graph. Its weights keep their names, so the fp16 graph for a GPU is built
from that same file.
"""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = dict[str, NDArray[np.float32]]
Precision = Literal["int8", "fp16"]

HEAD_WIDTH = 32
_NORM_EPSILON = 1e-12
# Seven bits, because AVX2 without VNNI adds pairs of products in 16 bits and saturates on eight.
MATRIX_LIMIT = 63
_TABLE_LIMIT = 127


class _Builder:
    def __init__(self, weights: Weights, precision: Precision) -> None:
        self.weights = weights
        self.quantised = precision == "int8"
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, name: str, value: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(name, self.weights[name].astype(np.float32 if self.quantised else np.float16))

    def int8_weight(self, name: str, axis: int, limit: int) -> tuple[str, str]:
        value = self.weights[name]
        scale = np.abs(value).max(axis, keepdims=True).clip(min=1e-8) / limit
        levels = self.constant(name, np.round(value / scale).astype(np.int8))
        return levels, self.constant(f"{name}.scale", scale[0] if axis == 0 else scale)

    def apply(self, operator: str, *inputs: str, fused: bool = False, **attributes: Any) -> str:
        output = f"{operator}_{len(self.nodes)}"
        domain = "com.microsoft" if fused else ""
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **attributes))
        return output

    def column(self, index: int) -> str:
        return self.apply("Gather", "tokens", self.constant(f"column{index}", np.array(index)), axis=2)

    def word_vectors(self, ids: str) -> str:
        if not self.quantised:
            return self.apply("Gather", self.weight("words"), ids)
        levels, scale = self.int8_weight("words", axis=1, limit=_TABLE_LIMIT)
        rows = self.apply("Cast", self.apply("Gather", levels, ids), to=TensorProto.FLOAT)
        return self.apply("Mul", rows, self.apply("Gather", scale, ids))

    def dense(self, source: str, name: str, keep_precise: bool = False) -> str:
        bias = self.weight(f"{name}.bias")
        if keep_precise or not self.quantised:
            return self.apply("Add", self.apply("MatMul", source, self.weight(name)), bias)
        levels, scale = self.int8_weight(name, axis=0, limit=MATRIX_LIMIT)
        return self.apply("DynamicQuantizeMatMul", source, levels, scale, "", bias, fused=True)

    def add_and_norm(self, first: str, second: str, name: str) -> str:
        gain, bias = self.weight(name), self.weight(f"{name}.bias")
        # The fused SkipLayerNormalization takes five times as long on a CPU.
        total = self.apply("Add", first, second)
        return self.apply("LayerNormalization", total, gain, bias, epsilon=_NORM_EPSILON)

    def embeddings(self, ids: str) -> str:
        zero = self.constant("zero", np.array([0]))
        length = self.apply("Shape", ids, start=1)
        positions = self.apply("Slice", self.weight("positions"), zero, length, zero)
        shapes = self.apply("Gather", self.weight("shapes"), self.column(1))
        segments = self.apply("Gather", self.weight("segments"), self.column(2))
        context = self.apply("Add", self.apply("Add", shapes, segments), positions)
        return self.add_and_norm(self.word_vectors(ids), context, "norm")

    def layer(self, hidden: str, mask: list[str], name: str) -> str:
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        packed = self.dense(hidden, f"{name}.attention")
        self.nodes.append(helper.make_node("Split", [packed], parts, axis=2, num_outputs=3))
        heads = self.weights["words"].shape[1] // HEAD_WIDTH
        attended = self.apply("MultiHeadAttention", *parts, *mask, fused=True, num_heads=heads)
        hidden = self.add_and_norm(self.dense(attended, f"{name}.mix"), hidden, f"{name}.mix_norm")
        widened = self.apply("Gelu", self.dense(hidden, f"{name}.widen"), fused=True)
        return self.add_and_norm(self.dense(widened, f"{name}.narrow"), hidden, f"{name}.norm")


def build_graph(weights: Weights, precision: Precision) -> onnx.ModelProto:
    """Build a graph from `tokens` (batch, length, 3) to `logits` (batch, length, columns of all heads).

    The fp16 graph takes batches padded with zeros. The int8 graph takes one text a call: it scales its
    activations by all that it is given, so neighbours in a batch would change a post's result.
    """
    builder = _Builder(weights, precision)
    ids = builder.column(0)
    hidden = builder.embeddings(ids)
    mask = (
        []
        if builder.quantised
        else ["", builder.apply("Min", ids, builder.constant("one", np.array(1, np.int32)))]
    )
    for number in range(sum(name.endswith(".widen") for name in weights)):
        hidden = builder.layer(hidden, mask, f"layer{number}")
    logits = builder.dense(hidden, "heads", keep_precise=True)
    builder.nodes.append(helper.make_node("Cast", [logits], ["logits"], to=TensorProto.FLOAT))

    batch = 1 if builder.quantised else "batch"
    graph = helper.make_graph(
        builder.nodes,
        "goodword",
        [helper.make_tensor_value_info("tokens", TensorProto.INT32, [batch, "length", 3])],
        [
            helper.make_tensor_value_info(
                "logits", TensorProto.FLOAT, [batch, "length", len(weights["heads.bias"])]
            )
        ],
        builder.constants,
    )
    opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)


def read_weights(path: Path) -> Weights:
    """Read the dequantised weights of an int8 graph."""
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(path).graph.initializer}
    return {
        name: value.astype(np.float32) * stored.get(f"{name}.scale", np.float32(1))
        for name, value in stored.items()
        if value.dtype in (np.int8, np.float32) and not name.endswith(".scale")
    }
