"""Adapting a cross-encoder, which reads the question and one sentence together and gives one logit."""

from collections.abc import Sequence
from pathlib import Path

import torch
from transformers import AutoModelForSequenceClassification

from app.errors import InvalidInput
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from training.export.checkpoints import Checkpoint, load_checkpoint
from training.export.encoder_graph import EncoderGraph
from training.export.transformer import Head, export_transformer
from training.plan import Plan
from training.selectors.groups import TRAINING_TOKENS, ranking_loss, sample_batches
from training.selectors.pools import Pool

_RANK = 8
_LEARNING_RATE = 5e-4


def _relevance_logit(graph: EncoderGraph, hidden: str) -> dict[str, str]:
    first_token = graph.node("Gather", hidden, graph.constant(0), axis=1)
    pooled = graph.node("Tanh", graph.linear(first_token, "bert.pooler.dense"))
    return {"logits": graph.linear(pooled, "classifier")}


_HEAD = Head("selector", _relevance_logit)


def load_cross_encoder(source: str) -> Checkpoint:
    checkpoint = load_checkpoint(source, AutoModelForSequenceClassification)
    if checkpoint.architecture.family != "bert" or checkpoint.model.config.num_labels != 1:
        raise InvalidInput("unsupported_model", f"{source} is not a BERT cross-encoder that gives one logit.")
    return checkpoint


def adapt(base: Checkpoint, pools: Sequence[Pool], folder: Path, epochs: int, seed: int) -> Bundle:
    """Trains an adapter, and exports the adapted model to `folder`."""
    if not epochs:
        return export_transformer(base, _HEAD, folder)
    model = base.model
    batches = sample_batches(pools, PairEncoder(base.tokenizer_json, TRAINING_TOKENS), epochs, seed)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0  # It is slow on a CPU, and a short run has little time to overfit.
    adapter = Plan(learning_rate=_LEARNING_RATE, rank=_RANK, seed=seed).fit_adapter(model, batches, ranking_loss)
    return export_transformer(base, _HEAD, folder, adapter)
