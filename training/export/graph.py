"""Writing a weightless ONNX graph, node by node."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

FUSED = "com.microsoft"


def token_input(name: str) -> ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.INT64, ["rows", f"{name}_length"])


class Graph:
    """`shapes` holds those of the checkpoint's tensors, by name."""

    def __init__(self, shapes: Mapping[str, Sequence[int]]) -> None:
        self.weight_names: list[str] = []
        self._shapes = shapes
        self._nodes: list[NodeProto] = []
        self._initializers: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, domain: str | None = None, **attributes: Any) -> str:
        return self.node_outputs(operator, 1, *inputs, domain=domain, **attributes)[0]

    def node_outputs(
        self, operator: str, count: int, *inputs: str, domain: str | None = None, **attributes: Any
    ) -> list[str]:
        name = f"{operator}_{len(self._nodes)}"
        outputs = [f"{name}_out{index or ''}" for index in range(count)]
        self._nodes.append(helper.make_node(operator, inputs, outputs, name, domain=domain, **attributes))
        return outputs

    def constant(self, value: Any, dtype: type = np.int64) -> str:
        name = f"constant_{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(np.array(value, dtype), name))
        return name

    def linear(self, values: str, layer: str) -> str:
        return self.node("Add", self._multiply(values, layer), self._weight(f"{layer}.bias"))

    def model(self, name: str, inputs: Sequence[ValueInfoProto], outputs: Mapping[str, str]) -> ModelProto:
        self._nodes += [helper.make_node("Identity", [source], [output], output) for output, source in outputs.items()]
        declared = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None) for output in outputs]
        graph = helper.make_graph(self._nodes, name, inputs, declared, self._initializers)
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, ir_version=10, opset_imports=opsets)

    def _weight(self, name: str) -> str:
        self.weight_names.append(name)
        self._initializers.append(TensorProto(name=name, data_type=TensorProto.FLOAT, dims=self._shapes[name]))
        return name

    def _multiply(self, values: str, layer: str) -> str:
        return self.node("MatMul", values, self._weight(f"{layer}.weight"))

    def _row_lengths(self) -> str:
        lengths = self.node("ReduceSum", "attention_mask", self.constant([1]), keepdims=0)
        return self.node("Cast", lengths, to=TensorProto.INT32)
