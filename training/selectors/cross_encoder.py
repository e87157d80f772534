"""Adapting a cross-encoder, which reads the question and one sentence together and gives one logit."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForSequenceClassification

from app.errors import InvalidInput
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from app.inference.runners import Row, padded_inputs
from training.adapters import add_adapter, merge_adapter
from training.export.checkpoints import Checkpoint, load_checkpoint
from training.export.encoder_graph import EncoderGraph
from training.export.transformer import Head, export_transformer
from training.loop import Run, checkpoint_file, train, training_device
from training.selectors.pools import Pool

_RANK = 8
_LEARNING_RATE = 5e-4
_TRAINING_TOKENS = 128
_RIGHT_PER_GROUP, _WRONG_PER_GROUP = 2, 5
_GROUPS_PER_STEP = 4
_ROWS_PER_PASS = 10
_POINTWISE_WEIGHT = 0.3


def _relevance_logit(graph: EncoderGraph, hidden: str) -> dict[str, str]:
    first_token = graph.node("Gather", hidden, graph.constant(0), axis=1)
    pooled = graph.node("Tanh", graph.linear(first_token, "bert.pooler.dense"))
    return {"logits": graph.linear(pooled, "classifier")}


_HEAD = Head("selector", _relevance_logit)


@dataclass(frozen=True, slots=True)
class Group:
    """A sample of one question's sentences, the `right` ones first."""

    rows: list[Row]
    right: int


def _sample_batches(pools: Sequence[Pool], encoder: PairEncoder, epochs: int, seed: int) -> list[list[Group]]:
    """Each epoch draws other sentences from each pool."""
    generator = random.Random(seed)
    groups = [
        _sample_group(pool, encoder, generator) for _ in range(epochs) for pool in generator.sample(pools, len(pools))
    ]
    return [groups[at : at + _GROUPS_PER_STEP] for at in range(0, len(groups), _GROUPS_PER_STEP)]


def _sample_group(pool: Pool, encoder: PairEncoder, generator: random.Random) -> Group:
    def draw(label: float, most: int) -> list[str]:
        texts = [sentence.text for sentence, own in zip(pool.sentences, pool.labels, strict=True) if own == label]
        return generator.sample(texts, min(most, len(texts)))

    right, wrong = draw(max(pool.labels), _RIGHT_PER_GROUP), draw(0, _WRONG_PER_GROUP)
    windows = encoder.windows(pool.question, right + wrong)
    return Group([own[0].row for own in windows if own], len(right))


def load_cross_encoder(source: str) -> Checkpoint:
    checkpoint = load_checkpoint(source, AutoModelForSequenceClassification)
    if checkpoint.architecture.family != "bert" or checkpoint.model.config.num_labels != 1:
        raise InvalidInput("unsupported_model", f"{source} is not a BERT cross-encoder that gives one logit.")
    return checkpoint


def adapt(base: Checkpoint, pools: Sequence[Pool], folder: Path, epochs: int, seed: int, checkpoints: Path) -> Bundle:
    """Trains an adapter, resuming from `checkpoints`, and exports the adapted model to `folder`."""
    if not epochs:
        return export_transformer(base, _HEAD, folder)
    model = base.model
    batches = _sample_batches(pools, PairEncoder(base.tokenizer_json, _TRAINING_TOKENS), epochs, seed)
    saved = checkpoint_file(checkpoints, model.name_or_path, str(base.base), batches, _RANK, _LEARNING_RATE, seed)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0  # It is slow on a CPU, and a short run has little time to overfit.
    add_adapter(model, _RANK, seed)
    train(model, batches, lambda batch: _loss(model, batch), Run(_LEARNING_RATE, seed, saved))
    adapter = merge_adapter(model)
    model.cpu()
    return export_transformer(base, _HEAD, folder, adapter)


def _loss(model: torch.nn.Module, batch: Sequence[Group]) -> torch.Tensor:
    """Each right sentence should beat each wrong one. The second term keeps logits comparable across questions."""
    logits = _logits(model, [row for group in batch for row in group.rows])
    losses = []
    for group, own in zip(batch, logits.split([len(group.rows) for group in batch]), strict=True):
        right, wrong = own[: group.right], own[group.right :]
        ordering = torch.nn.functional.softplus(wrong.logsumexp(0) - right).mean()
        pointwise = torch.nn.functional.softplus(torch.cat([-right, wrong])).mean()
        losses.append(ordering + _POINTWISE_WEIGHT * pointwise)
    return torch.stack(losses).mean()


def _logits(model: torch.nn.Module, rows: Sequence[Row]) -> torch.Tensor:
    """Rows of like length go together, which spares most of the padding."""
    device = training_device()
    order = np.argsort([len(row.token_ids) for row in rows], kind="stable")
    passes = []
    with torch.autocast(device.type, torch.bfloat16):
        for at in range(0, len(rows), _ROWS_PER_PASS):
            inputs = padded_inputs([rows[index] for index in order[at : at + _ROWS_PER_PASS]])
            passes.append(model(**{name: torch.from_numpy(each).to(device) for name, each in inputs.items()}).logits)
    return torch.cat(passes)[np.argsort(order).tolist(), 0].float()
