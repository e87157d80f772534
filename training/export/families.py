"""The encoder families. They share one architecture and differ mainly in what their checkpoints call things."""

from dataclasses import dataclass
from typing import Any

from app.errors import InvalidInput


@dataclass(frozen=True)
class LayerNames:
    prefix: str
    query: str
    key: str
    value: str
    attention_output: str
    attention_norm: str
    expand: str
    contract: str
    output_norm: str


_BERT_LAYER = LayerNames(
    "encoder.layer",
    *("attention.self.query", "attention.self.key", "attention.self.value"),
    *("attention.output.dense", "attention.output.LayerNorm"),
    *("intermediate.dense", "output.dense", "output.LayerNorm"),
)
_DISTILBERT_LAYER = LayerNames(
    "transformer.layer",
    *("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    *("attention.out_lin", "sa_layer_norm"),
    *("ffn.lin1", "ffn.lin2", "output_layer_norm"),
)
_LAYERS = {"bert": _BERT_LAYER, "roberta": _BERT_LAYER, "electra": _BERT_LAYER, "distilbert": _DISTILBERT_LAYER}


@dataclass(frozen=True)
class Architecture:
    family: str
    names: LayerNames
    layers: int
    heads: int
    epsilon: float
    first_position: int
    max_tokens: int


def architecture_of(config: Any) -> Architecture:
    family = config.model_type
    if family not in _LAYERS:
        raise InvalidInput("unsupported_model", f"The model's family is {family}; these export: {', '.join(_LAYERS)}.")
    activation = getattr(config, "hidden_act", None) or config.activation
    if activation != "gelu":
        raise InvalidInput("unsupported_model", f"The model's activation is {activation}; only gelu exports.")
    first_position = config.pad_token_id + 1 if family == "roberta" else 0
    return Architecture(
        family=family,
        names=_LAYERS[family],
        layers=config.num_hidden_layers,
        heads=config.num_attention_heads,
        epsilon=getattr(config, "layer_norm_eps", 1e-12),
        first_position=first_position,
        max_tokens=config.max_position_embeddings - first_position,
    )
