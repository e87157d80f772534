"""A transformer encoder as a weightless ONNX graph.

It is written directly in ONNX Runtime's fused operators. A traced graph would need a fusion pass, and those match
patterns that change with every release of torch and transformers.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from training.export.families import Architecture

_FUSED = "com.microsoft"
_INPUTS = ("input_ids", "token_type_ids", "attention_mask")


class EncoderGraph:
    """`encode` adds the encoder; a stage adds its head with `node` and `linear`, then calls `finish`."""

    def __init__(self, architecture: Architecture, shapes: Mapping[str, Sequence[int]]) -> None:
        self.architecture = architecture
        self.weight_names: list[str] = []
        self._shapes = shapes
        self._nodes: list[NodeProto] = []
        self._initializers: list[TensorProto] = []

    def node(self, operator: str, *inputs: str, domain: str | None = None, **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [f"{name}_out"], name, domain=domain, **attributes))
        return f"{name}_out"

    def constant(self, value: int | list[int]) -> str:
        name = f"constant_{len(self._initializers)}"
        self._initializers.append(numpy_helper.from_array(np.array(value, np.int64), name))
        return name

    def linear(self, values: str, layer: str) -> str:
        return self.node("Add", self._multiply(values, layer), self._weight(f"{layer}.bias"))

    def encode(self) -> str:
        hidden = self._embed()
        lengths = self.node("ReduceSum", "attention_mask", self.constant([1]), keepdims=0)
        lengths = self.node("Cast", lengths, to=TensorProto.INT32)
        for index in range(self.architecture.layers):
            hidden = self._layer(
                hidden, lengths, f"{self.architecture.family}.{self.architecture.names.prefix}.{index}"
            )
        return hidden

    def finish(self, outputs: Mapping[str, str]) -> ModelProto:
        self._nodes += [helper.make_node("Identity", [source], [name], name) for name, source in outputs.items()]
        graph = helper.make_graph(
            self._nodes,
            self.architecture.family,
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["rows", "tokens"]) for name in _INPUTS],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self._initializers,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, ir_version=10, opset_imports=opsets)

    def _weight(self, name: str) -> str:
        self.weight_names.append(name)
        self._initializers.append(TensorProto(name=name, data_type=TensorProto.FLOAT, dims=self._shapes[name]))
        return name

    def _multiply(self, values: str, layer: str) -> str:
        return self.node("MatMul", values, self._weight(f"{layer}.weight"))

    def _embed(self) -> str:
        prefix = f"{self.architecture.family}.embeddings"
        first = self.constant(self.architecture.first_position)
        tokens = self.node("Gather", self.node("Shape", "input_ids"), self.constant(1))
        positions = self.node("Range", first, self.node("Add", tokens, first), self.constant(1))
        hidden = self.node("Gather", self._weight(f"{prefix}.word_embeddings.weight"), "input_ids")
        for table, indices in (("position_embeddings", positions), ("token_type_embeddings", "token_type_ids")):
            if (name := f"{prefix}.{table}.weight") in self._shapes:
                hidden = self.node("Add", hidden, self.node("Gather", self._weight(name), indices))
        norm = self._norm_weights(f"{prefix}.LayerNorm")
        hidden = self.node("LayerNormalization", hidden, *norm, epsilon=self.architecture.epsilon)
        return self.linear(hidden, f"{prefix}_project") if f"{prefix}_project.weight" in self._shapes else hidden

    def _layer(self, hidden: str, lengths: str, prefix: str) -> str:
        names = self.architecture.names
        projections = [f"{prefix}.{name}" for name in (names.query, names.key, names.value)]
        attended = self.node(
            "MultiHeadAttention",
            *(self._multiply(hidden, projection) for projection in projections),
            self.node("Concat", *(self._weight(f"{projection}.bias") for projection in projections), axis=0),
            lengths,
            domain=_FUSED,
            num_heads=self.architecture.heads,
        )
        hidden = self._add_and_norm(
            attended, f"{prefix}.{names.attention_output}", hidden, f"{prefix}.{names.attention_norm}"
        )
        expand = f"{prefix}.{names.expand}"
        expanded = self.node("BiasGelu", self._multiply(hidden, expand), self._weight(f"{expand}.bias"), domain=_FUSED)
        return self._add_and_norm(expanded, f"{prefix}.{names.contract}", hidden, f"{prefix}.{names.output_norm}")

    def _add_and_norm(self, values: str, layer: str, skipped: str, norm: str) -> str:
        inputs = (self._multiply(values, layer), skipped, *self._norm_weights(norm), self._weight(f"{layer}.bias"))
        return self.node("SkipLayerNormalization", *inputs, domain=_FUSED, epsilon=self.architecture.epsilon)

    def _norm_weights(self, norm: str) -> tuple[str, str]:
        return self._weight(f"{norm}.weight"), self._weight(f"{norm}.bias")
