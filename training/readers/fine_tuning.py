"""Fine-tuning a reader in stages, fully or with an adapter, from labels and optionally from a teacher."""

import copy
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from app.inference.weights import DOWN, UP
from training.adapters import Adapter, adapting
from training.batching import shuffled_batches
from training.loop import Run, train, training_device, weights_sample
from training.readers.examples import Example
from training.readers.loss import LossKind, answer_loss, distillation_loss, span_margins
from training.resuming import checkpoint_file

_LABEL_WEIGHT_BESIDE_TEACHER = 0.5


@dataclass(frozen=True)
class Stage:
    examples: Sequence[Example]
    epochs: int


@dataclass(frozen=True)
class Recipe:
    """`rank` 0 trains every weight. `members` runs with consecutive seeds are averaged into one model. A
    `strength` under 1 keeps only that share of what training changed, which undoes some overfitting."""

    rank: int = 16
    learning_rate: float = 2e-4
    loss: LossKind = "both"
    batch_size: int = 8
    seed: int = 0
    members: int = 1
    strength: float = 1.0


def fine_tune(
    model: torch.nn.Module,
    stages: Sequence[Stage],
    recipe: Recipe,
    checkpoints: Path,
    teacher: torch.nn.Module | None = None,
) -> Adapter:
    """Train `model` in place, and return the adapter that is now merged into it."""
    identity = (weights_sample(model), teacher and weights_sample(teacher))
    states, adapters = [], []
    for seed in range(recipe.seed, recipe.seed + recipe.members):
        member, own_recipe = copy.deepcopy(model), replace(recipe, seed=seed, members=1, strength=1.0)
        with adapting(member, recipe.rank, seed) if recipe.rank else nullcontext(Adapter()) as adapter:
            for number, stage in enumerate(stages, 1):
                # Later stages are no part of the name, so runs that begin alike share that work.
                checkpoint = checkpoint_file(checkpoints, identity, own_recipe, stages[:number])
                run = Run(recipe.learning_rate, seed, checkpoint, label=f"Seed {seed}, stage {number} of {len(stages)}")
                _train_stage(member, stage, recipe, run, teacher)
        adapters.append(adapter)
        states.append(member.cpu().state_dict())
    return _blend(model, states, adapters, recipe.strength)


def _blend(model: torch.nn.Module, states: list[Adapter], adapters: list[Adapter], strength: float) -> Adapter:
    """Move `model` by `strength` towards the members' mean. Low-rank updates add up by joining their ranks."""
    adapter: Adapter = {}
    for name, weights in model.state_dict().items():
        if name + UP in adapters[0]:
            up = (torch.cat([each[name + UP] for each in adapters], 1).float() * strength / len(adapters)).half()
            down = torch.cat([each[name + DOWN] for each in adapters])
            adapter |= {name + UP: up, name + DOWN: down}
            weights += up.float() @ down.float()
        elif not all(each[name].equal(weights) for each in states):
            weights.lerp_(sum(each[name] for each in states) / len(states), strength)
    return adapter


def reader_loss(
    model: torch.nn.Module, batch: Sequence[Example], kind: LossKind, teacher: torch.nn.Module | None
) -> torch.Tensor:
    margins = span_margins(model, batch)
    from_labels = answer_loss(margins, batch, kind)
    if teacher is None:
        return from_labels
    with torch.no_grad():
        targets = span_margins(teacher, batch)
    return _LABEL_WEIGHT_BESIDE_TEACHER * from_labels + distillation_loss(margins, targets, batch)


def _train_stage(
    model: torch.nn.Module, stage: Stage, recipe: Recipe, run: Run, teacher: torch.nn.Module | None
) -> None:
    if teacher is not None:
        teacher.to(training_device()).eval()
    examples = [example for example in stage.examples if example.labelled or teacher is not None]
    batches = shuffled_batches(examples, recipe.batch_size, stage.epochs, run.seed)
    train(model, batches, lambda batch: reader_loss(model, batch, recipe.loss, teacher), run)
