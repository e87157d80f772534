"""Training one adapter on general examples and, more often, a domain's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import torch

from training.adapters import Adapter, add_adapter, merge_adapter
from training.batching import like_length_batches
from training.loop import Run, checkpoint_file, train

Example = TypeVar("Example")


@dataclass(frozen=True)
class AdapterPlan:
    """An epoch shows each of the domain's examples `repeats` times. Training ends early after `minutes`."""

    base: str
    rank: int
    learning_rate: float
    batch_size: int
    epochs: int
    repeats: int
    seed: int
    checkpoints: Path
    minutes: float | None = None

    def fit(
        self,
        model: torch.nn.Module,
        domain: Sequence[Example],
        general: Sequence[Example],
        length: Callable[[Example], int],
        loss: Callable[[torch.nn.Module, Sequence[Example]], torch.Tensor],
        layers: Sequence[str] | None = None,
    ) -> Adapter:
        """Train `model` in place, and return the adapter that is now merged into it."""
        examples = [*general, *list(domain) * self.repeats]
        batches = like_length_batches(examples, length, self.batch_size, self.epochs, self.seed)
        checkpoint = checkpoint_file(self.checkpoints, self, domain, general)
        run = Run(self.learning_rate, self.seed, checkpoint, 60 * (self.minutes or float("inf")))
        add_adapter(model, self.rank, self.seed, layers)
        train(model, batches, lambda batch: loss(model, batch), run)
        return merge_adapter(model.cpu())
