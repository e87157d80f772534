"""Fine-tuning a reader further, on synthetic pairs and any real questions."""

from collections.abc import Sequence
from typing import TypeVar

import torch

from training.adapters import Adapter, adapting
from training.batching import shuffled_batches
from training.loop import Run, train, training_device
from training.readers.examples import Example
from training.readers.fine_tuning import reader_loss

Batch = TypeVar("Batch")

LEARNING_RATE = 2e-4

_RANK = 16
_BATCH_SIZE = 8
_EPOCHS_OF_REAL_QUESTIONS = 3


def fit(
    model: torch.nn.Module,
    synthetic: Sequence[Example],
    real: Sequence[Example],
    run: Run,
    teacher: torch.nn.Module | None = None,
) -> Adapter:
    """Train `model` in place, and return the adapter that is now merged into it. A teacher has no say in real ones."""
    if teacher is not None:
        teacher.to(training_device()).eval()
    steps = interleaved(
        [(batch, teacher) for batch in shuffled_batches(synthetic, _BATCH_SIZE, 1, run.seed)],
        [(batch, None) for batch in shuffled_batches(real, _BATCH_SIZE, _EPOCHS_OF_REAL_QUESTIONS, run.seed)],
    )
    with adapting(model, _RANK, run.seed) as adapter:
        train(model, steps, lambda step: reader_loss(model, step[0], "both", step[1]), run)
    return adapter


def interleaved(*kinds: Sequence[Batch]) -> list[Batch]:
    """Each kind spread evenly from start to end, so that a run which is cut short has seen its share of each."""
    placed = [((index + 0.5) / len(kind), batch) for kind in kinds for index, batch in enumerate(kind)]
    return [batch for _, batch in sorted(placed, key=lambda pair: pair[0])]
