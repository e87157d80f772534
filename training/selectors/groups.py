"""How a model that reads a question with one sentence learns from pools: samples of each, and their loss."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch

from app.inference.pairs import PairEncoder
from app.inference.runners import Row
from training.passes import row_logits
from training.selectors.pools import Pool

TRAINING_TOKENS = 128

_RIGHT_PER_GROUP, _WRONG_PER_GROUP = 2, 5
_GROUPS_PER_STEP = 4
_POINTWISE_WEIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Group:
    """A sample of one question's sentences, the `right` ones first."""

    rows: list[Row]
    right: int


def sample_batches(pools: Sequence[Pool], encoder: PairEncoder, epochs: int, seed: int) -> list[list[Group]]:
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


def ranking_loss(model: torch.nn.Module, batch: Sequence[Group]) -> torch.Tensor:
    """Each right sentence should beat each wrong one. The second term keeps logits comparable across questions."""
    logits = row_logits(model, [row for group in batch for row in group.rows])
    losses = []
    for group, own in zip(batch, logits.split([len(group.rows) for group in batch]), strict=True):
        right, wrong = own[: group.right], own[group.right :]
        ordering = torch.nn.functional.softplus(wrong.logsumexp(0) - right).mean()
        pointwise = torch.nn.functional.softplus(torch.cat([-right, wrong])).mean()
        losses.append(ordering + _POINTWISE_WEIGHT * pointwise)
    return torch.stack(losses).mean()
