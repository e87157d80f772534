"""Where a recurrent model starts from, and how long it trains."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import nn

from app.errors import InvalidInput
from app.inference.catalogue import find_bundle
from training.batching import like_length_batches
from training.loop import Run, checkpoint_file, train
from training.recurrent.export import load_module
from training.recurrent.lexicon import Lexicon

Example = TypeVar("Example")


@dataclass(frozen=True)
class Model:
    """`config` and `training_data` go into its bundle."""

    module: Any
    tokenizer_json: str
    config: dict[str, Any]
    training_data: list[str]


@dataclass(frozen=True)
class Start:
    """New weights over `vectors`, or those of the bundle `base`."""

    architecture: str
    vectors: Path | None = None
    base: str | None = None
    hidden: int = 100
    seed: int = 0
    extra_words: Sequence[str] = ()

    def model(self, classes: Mapping[str, type[nn.Module]]) -> Model:
        if self.architecture not in classes:
            raise InvalidInput("unknown_architecture", f"--architecture must be transformer or {' or '.join(classes)}.")
        if self.base and not self.vectors:
            bundle = find_bundle(self.base)
            # An architecture that extends another can start from it, with new weights for what it adds.
            wanted = classes[self.architecture]
            torch.manual_seed(self.seed)
            accepted = {name: wanted for name, other in classes.items() if issubclass(wanted, other)}
            module, tokenizer_json = load_module(bundle, accepted)
            config = {"architecture": self.architecture, "hidden": bundle.manifest.config["hidden"]}
            return Model(module, tokenizer_json, config, bundle.manifest.training_data)
        if self.base or not self.vectors:
            raise InvalidInput(
                "vectors_or_base",
                f"A {self.architecture} model needs either --vectors, which `medspan-train embeddings` writes, "
                "or --base with a bundle to go on from.",
            )
        lexicon = Lexicon.from_file(self.vectors, self.extra_words)
        torch.manual_seed(self.seed)
        module = classes[self.architecture](lexicon.table, self.hidden)
        config = {"architecture": self.architecture, "hidden": self.hidden}
        return Model(module, lexicon.tokenizer_json, config, [self.vectors.name])


@dataclass(frozen=True)
class Plan:
    """`steps`, if given, takes the place of `epochs`. Past `minutes`, training ends early.

    Where there are general examples too, an epoch shows each of the domain's `repeats` times.
    """

    learning_rate: float
    batch_size: int
    epochs: int
    seed: int
    checkpoints: Path
    steps: int | None = None
    minutes: float | None = None
    repeats: int = 1

    def batches(self, examples: Sequence[Example], length: Callable[[Example], int]) -> list[list[Example]]:
        if not examples:
            raise InvalidInput("nothing_to_learn", "No factoid question in these files has its answer in its passages.")
        epochs = math.ceil(self.steps / math.ceil(len(examples) / self.batch_size)) if self.steps else self.epochs
        return like_length_batches(examples, length, self.batch_size, epochs, self.seed)[: self.steps]

    def fit(
        self,
        module: nn.Module,
        batches: Sequence[Sequence[Example]],
        loss: Callable[[Any, Sequence[Example]], torch.Tensor],
        *recipe: object,
    ) -> None:
        """Train `module` in place. `recipe` is whatever else shapes the run."""
        weights = [float(tensor.double().sum()) for tensor in module.cpu().state_dict().values()]
        distinct = {id(example): example for batch in batches for example in batch}
        checkpoint = checkpoint_file(self.checkpoints, self, weights, len(batches), list(distinct.values()), recipe)
        run = Run(self.learning_rate, self.seed, checkpoint, 60 * (self.minutes or math.inf))
        train(module, batches, lambda batch: loss(module, batch), run)
