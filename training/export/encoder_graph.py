"""A transformer encoder as a weightless ONNX graph.

It is written directly in ONNX Runtime's fused operators. A traced graph would need a fusion pass, and those match
patterns that change with every release of torch and transformers.
"""

from collections.abc import Mapping, Sequence

from onnx import ModelProto, TensorProto, helper

from training.export.families import Architecture
from training.export.graph import FUSED, Graph

_INPUTS = ("input_ids", "token_type_ids", "attention_mask")


class EncoderGraph(Graph):
    """`encode` adds the encoder; a stage adds its head with `node` and `linear`, then calls `finish`."""

    def __init__(self, architecture: Architecture, shapes: Mapping[str, Sequence[int]]) -> None:
        super().__init__(shapes)
        self.architecture = architecture

    def encode(self) -> str:
        hidden = self._embed()
        lengths = self._row_lengths()
        for index in range(self.architecture.layers):
            hidden = self._layer(
                hidden, lengths, f"{self.architecture.family}.{self.architecture.names.prefix}.{index}"
            )
        return hidden

    def finish(self, outputs: Mapping[str, str]) -> ModelProto:
        inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["rows", "tokens"]) for name in _INPUTS]
        return self.model(self.architecture.family, inputs, outputs)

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
            domain=FUSED,
            num_heads=self.architecture.heads,
        )
        hidden = self._add_and_norm(
            attended, f"{prefix}.{names.attention_output}", hidden, f"{prefix}.{names.attention_norm}"
        )
        expand = f"{prefix}.{names.expand}"
        expanded = self.node("BiasGelu", self._multiply(hidden, expand), self._weight(f"{expand}.bias"), domain=FUSED)
        return self._add_and_norm(expanded, f"{prefix}.{names.contract}", hidden, f"{prefix}.{names.output_norm}")

    def _add_and_norm(self, values: str, layer: str, skipped: str, norm: str) -> str:
        inputs = (self._multiply(values, layer), skipped, *self._norm_weights(norm), self._weight(f"{layer}.bias"))
        return self.node("SkipLayerNormalization", *inputs, domain=FUSED, epsilon=self.architecture.epsilon)

    def _norm_weights(self, norm: str) -> tuple[str, str]:
        return self._weight(f"{norm}.weight"), self._weight(f"{norm}.bias")
