"""T5 (version 1.1, as in flan-t5) as weightless graphs: the generator's two, and the judge's one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from onnx import ModelProto, TensorProto, helper
from transformers.models.t5.modeling_t5 import T5Attention

from app.synthesis.decoding import NEXT
from training.export.graph import FUSED, Graph, token_input

_KEY_AND_VALUE = ("k", "v")


class T5Graph(Graph):
    """Call one of `encoder`, `decoder` and `judge`, once."""

    def __init__(self, config: Any, shapes: Mapping[str, Sequence[int]]) -> None:
        super().__init__(shapes)
        self._config = config

    def encoder(self) -> ModelProto:
        """Gives the keys and values that each decoder layer attends to, and an empty cache."""
        hidden = self._encode()
        heads = (self._config.num_heads, self._config.d_kv)
        outputs = {}
        for index in range(self._config.num_decoder_layers):
            for part in _KEY_AND_VALUE:
                memory = self._multiply(hidden, f"decoder.block.{index}.layer.1.EncDecAttention.{part}")
                memory = self.node("Reshape", memory, self.constant([0, 0, *heads]))
                outputs[f"memory.{index}.{part}"] = self.node("Transpose", memory, perm=[0, 2, 1, 3])
                outputs[f"cache.{index}.{part}"] = self.constant(np.zeros((1, heads[0], 0, heads[1])), np.float32)
        return self.model("t5-encoder", [token_input("input_ids")], outputs)

    def decoder(self) -> ModelProto:
        """One step."""
        written = self._size("cache.0.k", 2)
        distances = self.node("Sub", self._positions(self.node("Add", written, self.constant(1))), written)
        bias = self._position_bias("decoder", self.node("Unsqueeze", distances, self.constant([0])))
        lengths = self._row_lengths()
        hidden = self.node("Gather", self._weight("shared.weight"), "token_ids")
        inputs = [token_input("token_ids"), token_input("attention_mask")]
        outputs: dict[str, str] = {}
        for index in range(self._config.num_decoder_layers):
            layer = f"decoder.block.{index}.layer"
            cache, memory = ([f"{kind}.{index}.{part}" for part in _KEY_AND_VALUE] for kind in ("cache", "memory"))
            hidden, *grown = self._self_attention(hidden, f"{layer}.0", bias, cache)
            hidden = self._cross_attention(hidden, f"{layer}.1", memory, lengths)
            hidden = self._feed_forward(hidden, f"{layer}.2")
            outputs |= {NEXT + name: tensor for name, tensor in zip(cache, grown, strict=True)}
            for names, length in ((cache, "written"), (memory, "tokens")):
                shape = ["rows", self._config.num_heads, length, self._config.d_kv]
                inputs += [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name in names]
        logits = self._multiply(self._norm(hidden, "decoder.final_layer_norm"), "lm_head")
        return self.model("t5-decoder", inputs, {"logits": self.node("Squeeze", logits, self.constant([1])), **outputs})

    def judge(self) -> ModelProto:
        """The encoder and the decoder's first step, with the head `stances` in place of the vocabulary."""
        lengths = self._row_lengths()
        encoded = self._encode(lengths)
        first_tokens = self.node("Gather", encoded, self.constant([0]), axis=1)
        hidden = self.node("Expand", self._weight("start"), self.node("Shape", first_tokens))
        for index in range(self._config.num_decoder_layers):
            layer = f"decoder.block.{index}.layer"
            # A lone token can attend only to itself.
            value = self._multiply(self._norm(hidden, f"{layer}.0.layer_norm"), f"{layer}.0.SelfAttention.v")
            hidden = self.node("Add", hidden, self._multiply(value, f"{layer}.0.SelfAttention.o"))
            memory = [self._multiply(encoded, f"{layer}.1.EncDecAttention.{part}") for part in _KEY_AND_VALUE]
            hidden = self._feed_forward(self._cross_attention(hidden, f"{layer}.1", memory, lengths), f"{layer}.2")
        logits = self.linear(self._norm(hidden, "decoder.final_layer_norm"), "stances")
        inputs = [token_input(name) for name in ("input_ids", "token_type_ids", "attention_mask")]
        return self.model("t5-judge", inputs, {"logits": self.node("Squeeze", logits, self.constant([1]))})

    def _encode(self, lengths: str = "") -> str:
        positions = self._positions(self._size("input_ids", 1))
        distances = self.node("Sub", positions, self.node("Unsqueeze", positions, self.constant([1])))
        bias = self._position_bias("encoder", distances)
        hidden = self.node("Gather", self._weight("shared.weight"), "input_ids")
        for index in range(self._config.num_layers):
            layer = f"encoder.block.{index}.layer"
            hidden, *_ = self._self_attention(hidden, f"{layer}.0", bias, lengths=lengths)
            hidden = self._feed_forward(hidden, f"{layer}.1")
        return self._norm(hidden, "encoder.final_layer_norm")

    def _size(self, tensor: str, axis: int) -> str:
        return self.node("Gather", self.node("Shape", tensor), self.constant(axis))

    def _positions(self, count: str) -> str:
        return self.node("Range", self.constant(0), count, self.constant(1))

    def _position_bias(self, stack: str, distances: str) -> str:
        """`distances` are each key's position less each query's."""
        reach = self._config.relative_attention_max_distance
        buckets = T5Attention._relative_position_bucket(
            torch.arange(-reach, reach + 1), stack == "encoder", self._config.relative_attention_num_buckets, reach
        )
        clipped = self.node("Clip", distances, self.constant(-reach), self.constant(reach))
        bucket = self.node("Gather", self.constant(buckets.tolist()), self.node("Add", clipped, self.constant(reach)))
        table = self._weight(f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight")
        by_head = self.node("Transpose", self.node("Gather", table, bucket), perm=[2, 0, 1])
        return self.node("Unsqueeze", by_head, self.constant([0]))

    def _self_attention(
        self, hidden: str, layer: str, bias: str, cache: Sequence[str] = (), lengths: str = ""
    ) -> list[str]:
        normed = self._norm(hidden, f"{layer}.layer_norm")
        projected = [self._multiply(normed, f"{layer}.SelfAttention.{part}") for part in "qkv"]
        attended, *grown = self._attend(1 + len(cache), *projected, "", lengths, bias, *cache)
        return [self.node("Add", hidden, self._multiply(attended, f"{layer}.SelfAttention.o")), *grown]

    def _cross_attention(self, hidden: str, layer: str, memory: Sequence[str], lengths: str) -> str:
        query = self._multiply(self._norm(hidden, f"{layer}.layer_norm"), f"{layer}.EncDecAttention.q")
        (attended,) = self._attend(1, query, *memory, "", lengths)
        return self.node("Add", hidden, self._multiply(attended, f"{layer}.EncDecAttention.o"))

    def _attend(self, outputs: int, *inputs: str) -> list[str]:
        heads = self._config.num_heads
        return self.node_outputs("MultiHeadAttention", outputs, *inputs, domain=FUSED, num_heads=heads, scale=1.0)

    def _feed_forward(self, hidden: str, layer: str) -> str:
        normed, dense = self._norm(hidden, f"{layer}.layer_norm"), f"{layer}.DenseReluDense"
        gate = self.node("FastGelu", self._multiply(normed, f"{dense}.wi_0"), domain=FUSED)
        gated = self.node("Mul", gate, self._multiply(normed, f"{dense}.wi_1"))
        # A few tokens' values here are thousands of times the rest. Under one int8 scale the rest would round to 0.
        largest = self.node("ReduceMax", self.node("Abs", gated), axes=[-1])
        largest = self.node("Max", largest, self.constant(1e-6, np.float32))
        contracted = self._multiply(self.node("Div", gated, largest), f"{dense}.wo")
        return self.node("Add", hidden, self.node("Mul", contracted, largest))

    def _norm(self, hidden: str, layer: str) -> str:
        weight, epsilon = self._weight(f"{layer}.weight"), self._config.layer_norm_epsilon
        return self.node("SimplifiedLayerNormalization", hidden, weight, epsilon=epsilon, axis=-1)
