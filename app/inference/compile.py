"""Turning a bundle's weightless graph into a model for one precision.

An initializer that the weights name is filled from them. One that feeds a MatMul is a linear layer's matrix, which
checkpoints store transposed.
"""

from collections.abc import Callable, Iterable

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from app.inference.bundle import GRAPH_FILE, Bundle
from app.inference.devices import Precision
from app.inference.weights import Weights

_LARGEST_INTEGER = {"int8": 127, "int7": 63}
# Narrow matrices are output heads: they cost nothing, and their rounding would land directly in the scores.
_MIN_QUANTISED_WIDTH = 32

Tensors = dict[str, NDArray]
Track = Callable[[list[str]], Iterable[str]]


def compile_model(bundle: Bundle, precision: Precision, track: Track = iter, file: str = GRAPH_FILE) -> onnx.ModelProto:
    model = onnx.load(bundle.file(file))
    graph = model.graph
    with Weights(bundle) as weights:
        empty = [tensor for tensor in graph.initializer if tensor.name in weights]
        names = [tensor.name for tensor in empty]
        for tensor in empty:
            graph.initializer.remove(tensor)
        for name in track(names):
            for part, values in _place(graph, name, weights[name], precision).items():
                graph.initializer.append(numpy_helper.from_array(values, part))
    if precision == "fp16":
        from onnxruntime.transformers.float16 import convert_float_to_float16

        return convert_float_to_float16(model, keep_io_types=True, disable_shape_infer=True)
    if precision in _LARGEST_INTEGER:
        _split_skip_norms(graph)
    return model


def _split_skip_norms(graph: onnx.GraphProto) -> None:
    """On a CPU the fused operator takes eight times as long as its parts, which made it a fifth of a reader's time."""
    for index, node in reversed(list(enumerate(graph.node))):
        if node.op_type == "SkipLayerNormalization":
            values, skipped, scale, shift, bias = node.input
            epsilon, biased, summed = helper.get_node_attr_value(node, "epsilon"), f"{values}.biased", f"{values}.sum"
            node.CopyFrom(helper.make_node("LayerNormalization", [summed, scale, shift], node.output, epsilon=epsilon))
            graph.node.insert(index, helper.make_node("Add", [biased, skipped], [summed]))
            graph.node.insert(index, helper.make_node("Add", [values, bias], [biased]))


def _place(graph: onnx.GraphProto, name: str, values: NDArray, precision: Precision) -> Tensors:
    (user,) = (node for node in graph.node if name in node.input)
    if user.op_type == "MatMul":
        values = values.T
    if precision in _LARGEST_INTEGER and values.ndim == 2 and values.shape[1] >= _MIN_QUANTISED_WIDTH:
        if user.op_type == "MatMul":
            return _quantise_matmul(user, name, values, _LARGEST_INTEGER[precision])
        if user.op_type == "Gather":
            return _halve_lookup(graph, user, name, values)
    return {name: values}


def _quantise_matmul(node: onnx.NodeProto, name: str, matrix: NDArray, largest: int) -> Tensors:
    scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / largest
    node.op_type, node.domain = "DynamicQuantizeMatMul", "com.microsoft"
    node.input.append(f"{name}.scales")
    return {name: np.rint(matrix / scales).astype(np.int8), f"{name}.scales": scales}


def _halve_lookup(graph: onnx.GraphProto, node: onnx.NodeProto, name: str, table: NDArray) -> Tensors:
    """Embedding tables are half of a small model, and lose nothing that matters in 16 bits."""
    widened, node.output[0] = node.output[0], f"{name}.rows"
    widen = helper.make_node("Cast", [node.output[0]], [widened], to=onnx.TensorProto.FLOAT)
    graph.node.insert(list(graph.node).index(node) + 1, widen)
    return {name: table.astype(np.float16)}
