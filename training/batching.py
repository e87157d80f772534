"""Batches of sequences that waste little on padding."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
import torch

from training.loop import training_device

Example = TypeVar("Example")

_BATCHES_SORTED_TOGETHER = 8


def shuffled_batches(examples: Sequence[Example], size: int, epochs: int, seed: int) -> list[list[Example]]:
    generator = random.Random(seed)
    orders = (generator.sample(examples, len(examples)) for _ in range(epochs))
    return [order[at : at + size] for order in orders for at in range(0, len(order), size)]


def like_length_batches(
    examples: Sequence[Example], length: Callable[[Example], int], size: int, epochs: int, seed: int
) -> list[list[Example]]:
    generator = random.Random(seed)
    batches = []
    for pool in shuffled_batches(examples, size * _BATCHES_SORTED_TOGETHER, epochs, seed):
        pool.sort(key=length)
        own = [pool[at : at + size] for at in range(0, len(pool), size)]
        batches += generator.sample(own, len(own))
    return batches


def padded(sequences: Sequence[Sequence[int]], padding: int) -> torch.Tensor:
    table = np.full((len(sequences), max(map(len, sequences))), padding, np.int64)
    for row, sequence in zip(table, sequences, strict=True):
        row[: len(sequence)] = sequence
    return torch.from_numpy(table).to(training_device())
