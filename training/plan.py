"""How long and how fast a model trains."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from torch import Tensor, nn

from training.adapters import Adapter, adapting
from training.answer_places import no_answers_found
from training.batching import like_length_batches
from training.loop import Run, train, weights_sample
from training.resuming import checkpoint_file, checkpoint_folder

Example = TypeVar("Example")

Loss = Callable[[Any, Sequence[Example]], Tensor]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """`steps`, if given, takes the place of `epochs`. Past `minutes`, training ends early. `rank` is an adapter's."""

    learning_rate: float
    batch_size: int = 1
    epochs: int = 1
    steps: int | None = None
    minutes: float | None = None
    rank: int = 8
    seed: int = 0
    checkpoints: Path = field(default_factory=checkpoint_folder)

    def batches(self, examples: Sequence[Example], length: Callable[[Example], int]) -> list[list[Example]]:
        if not examples:
            raise no_answers_found()
        epochs = math.ceil(self.steps / math.ceil(len(examples) / self.batch_size)) if self.steps else self.epochs
        return like_length_batches(examples, length, self.batch_size, epochs, self.seed)[: self.steps]

    def fit(self, model: nn.Module, batches: Sequence[Sequence[Example]], loss: Loss[Example], *recipe: object) -> None:
        """Train `model` in place. `recipe` is whatever else shapes the run."""
        distinct = list({id(example): example for batch in batches for example in batch}.values())
        checkpoint = checkpoint_file(self.checkpoints, self, weights_sample(model), len(batches), distinct, recipe)
        run = Run(self.learning_rate, self.seed, checkpoint, 60 * (self.minutes or math.inf))
        train(model, batches, lambda batch: loss(model, batch), run)

    def fit_adapter(
        self, model: nn.Module, batches: Sequence[Sequence[Example]], loss: Loss[Example], layers: Sequence[str] = ()
    ) -> Adapter:
        """Gives the adapter that is now merged into `model`. By default it adapts every linear layer."""
        with adapting(model, self.rank, self.seed, layers) as adapter:
            self.fit(model, batches, loss)
        return adapter
