"""T5 as a judge: the encoder, one decoder step, and three of the output rows."""

from typing import Any, NamedTuple

import torch
from tokenizers import Regex, Tokenizer, normalizers
from tokenizers.processors import TemplateProcessing
from torch.nn.functional import scaled_dot_product_attention

# The words whose output rows start the three classes, in the order of `app.answering.judging.stances`.
_CLASS_WORDS = ("yes", "no", "unknown")
_PROMPT = {"opening": "Question:", "middle": "Context:", "closing": "Answer yes, no or unknown."}
# T5's vocabulary lacks these, and TNF-α must not read the same as TNF-β.
_SPELLED_OUT = {
    **{"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa", "λ": "lambda"},
    **{"[μµ]": "u", "[<≤]": " below ", "≥": ">", "±": "+/-", "[‐‑−]": "-", "·": "."},
}
_FROZEN_ENCODER_SHARE = 0.5
# Untrained, "unknown" lies about this far below the other two.
_FIRST_BIASES = (0.0, 0.5, 6.5)


def prompting_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    """The prompt becomes the tokenizer's template for a pair, so serving needs to know nothing of it."""
    tokenizer = Tokenizer.from_str(tokenizer.to_str())
    parts = {name: tokenizer.encode(text, add_special_tokens=name == "closing") for name, text in _PROMPT.items()}
    tokenizer.post_processor = TemplateProcessing(
        single="opening $A closing",
        pair="opening $A middle $B closing",
        special_tokens=[{"id": name, "ids": part.ids, "tokens": part.tokens} for name, part in parts.items()],
    )
    spelling = [normalizers.Replace(Regex(pattern), word) for pattern, word in _SPELLED_OUT.items()]
    tokenizer.normalizer = normalizers.Sequence([*spelling, *filter(None, [tokenizer.normalizer])])
    return tokenizer


class Stances(NamedTuple):
    logits: torch.Tensor


class JudgeNetwork(torch.nn.Module):
    """Its tensors keep the checkpoint's names. It computes what T5 does, without the work that one step can skip."""

    def __init__(self, t5: Any, tokenizer: Tokenizer) -> None:
        super().__init__()
        self.config, self.shared, self.encoder, self.decoder = t5.config, t5.shared, t5.encoder, t5.decoder
        self.start = torch.nn.Buffer(self.shared.weight.data[self.config.decoder_start_token_id].clone())
        rows = [tokenizer.encode(word, add_special_tokens=False).ids[0] for word in _CLASS_WORDS]
        self.stances = torch.nn.Linear(self.config.d_model, len(rows))
        self.stances.weight.data = t5.lm_head.weight.data[rows]
        self.stances.bias.data = torch.tensor(_FIRST_BIASES)

    def adapted_layers(self) -> list[str]:
        """Leaving out the lowest layers spares their backward pass."""
        feed_forward = [f"DenseReluDense.{part}" for part in ("wi_0", "wi_1", "wo")]
        encoder = [*(f"0.SelfAttention.{part}" for part in "qkvo"), *(f"1.{part}" for part in feed_forward)]
        decoder = ["1.EncDecAttention.q", "1.EncDecAttention.o", *(f"2.{part}" for part in feed_forward)]
        upper = range(int(self.config.num_layers * _FROZEN_ENCODER_SHARE), self.config.num_layers)
        return [f"encoder.block.{index}.layer.{part}" for index in upper for part in encoder] + [
            f"decoder.block.{index}.layer.{part}" for index in range(self.config.num_decoder_layers) for part in decoder
        ]

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor, **_: torch.Tensor) -> Stances:
        real = attention_mask.bool()
        memory = _spread(self._encode(input_ids[real], real), real)
        hidden = self.start.expand(len(real), -1)
        for own, across, feed_forward in (block.layer for block in self.decoder.block):
            # A lone token can attend only to itself.
            hidden = hidden + own.SelfAttention.o(own.SelfAttention.v(own.layer_norm(hidden)))
            hidden = hidden + self._consult(across.EncDecAttention, across.layer_norm(hidden), memory, real)
            hidden = hidden + _feed_forward(feed_forward, hidden)
        with torch.autocast(real.device.type, enabled=False):
            return Stances(self.stances(self.decoder.final_layer_norm(hidden)))

    def _encode(self, tokens: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        """Only attention sees padding: every other layer works on the real tokens, end to end."""
        rows, length = real.shape
        bias = self.encoder.block[0].layer[0].SelfAttention.compute_bias(length, length)
        bias = bias.masked_fill(~real[:, None, None], -torch.inf)
        hidden = self.shared(tokens)
        for own, feed_forward in (block.layer for block in self.encoder.block):
            attention, normed = own.SelfAttention, own.layer_norm(hidden)
            parts = (_spread(part(normed), real) for part in (attention.q, attention.k, attention.v))
            heads = (part.view(rows, length, self.config.num_heads, -1).transpose(1, 2) for part in parts)
            attended = scaled_dot_product_attention(next(heads), next(heads), next(heads), bias, scale=1.0)
            hidden = hidden + attention.o(attended.transpose(1, 2).flatten(2)[real])
            hidden = hidden + _feed_forward(feed_forward, hidden)
        return self.encoder.final_layer_norm(hidden)

    def _consult(self, attention: Any, normed: torch.Tensor, memory: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
        """With one query, the key and value matrices can be applied on its side instead of to every token."""
        heads = (self.config.num_heads, self.config.d_kv)
        keys, values = (part.weight.unflatten(0, heads) for part in (attention.k, attention.v))
        query = torch.einsum("rhk,hkd->rhd", attention.q(normed).unflatten(1, heads), keys)
        weights = (query @ memory.mT).float().masked_fill(~real[:, None], -torch.inf).softmax(-1)
        return attention.o(torch.einsum("rhd,hkd->rhk", weights @ memory, values).flatten(1))


def _spread(values: torch.Tensor, real: torch.Tensor) -> torch.Tensor:
    return values.new_zeros(*real.shape, values.shape[-1]).index_put((real,), values)


def _feed_forward(layer: Any, hidden: torch.Tensor) -> torch.Tensor:
    dense, normed = layer.DenseReluDense, layer.layer_norm(hidden)
    return dense.wo(dense.act(dense.wi_0(normed)) * dense.wi_1(normed))
