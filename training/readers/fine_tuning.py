"""Fine-tuning a reader in stages, fully or with an adapter, from labels and optionally from a teacher."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from app.inference.weights import UP
from training.adapters import Adapter, add_adapter, merge_adapter
from training.loop import Run, checkpoint_file, shuffled_batches, train, training_device
from training.readers.examples import Example
from training.readers.loss import LossKind, answer_loss, distillation_loss, span_margins

_LABEL_WEIGHT_BESIDE_TEACHER = 0.5


@dataclass(frozen=True)
class Stage:
    examples: Sequence[Example]
    epochs: int


@dataclass(frozen=True)
class Recipe:
    """`rank` 0 trains every weight. `members` runs with consecutive seeds are averaged into one model."""

    rank: int = 16
    learning_rate: float = 2e-4
    loss: LossKind = "both"
    batch_size: int = 8
    seed: int = 0
    members: int = 1


def fine_tune(
    model: torch.nn.Module,
    stages: Sequence[Stage],
    recipe: Recipe,
    checkpoints: Path,
    teacher: torch.nn.Module | None = None,
) -> Adapter:
    """Train `model` in place, and return the adapter that is now merged into it."""
    identity = (_summary(model), teacher and _summary(teacher), stages)
    states, adapters = [], []
    for seed in range(recipe.seed, recipe.seed + recipe.members):
        member, own_recipe = copy.deepcopy(model), replace(recipe, seed=seed, members=1)
        if recipe.rank:
            add_adapter(member, recipe.rank, seed)
        for number, stage in enumerate(stages, 1):
            checkpoint = checkpoint_file(checkpoints, identity, own_recipe, number)
            run = Run(recipe.learning_rate, seed, checkpoint, label=f"Seed {seed}, stage {number} of {len(stages)}")
            _train_stage(member, stage, recipe, run, teacher)
        adapters.append(merge_adapter(member))
        states.append(member.cpu().state_dict())
    model.load_state_dict({name: sum(state[name] for state in states) / len(states) for name in states[0]})
    # The mean of low-rank updates is one update whose rank is the sum of theirs.
    return {
        name: torch.cat([each[name] for each in adapters], 1) / len(adapters)
        if name.endswith(UP)
        else torch.cat([each[name] for each in adapters])
        for name in adapters[0]
    }


def _train_stage(
    model: torch.nn.Module, stage: Stage, recipe: Recipe, run: Run, teacher: torch.nn.Module | None
) -> None:
    def loss(batch: Sequence[Example]) -> torch.Tensor:
        margins = span_margins(model, batch)
        from_labels = answer_loss(margins, batch, recipe.loss)
        if teacher is None:
            return from_labels
        with torch.no_grad():
            targets = span_margins(teacher, batch)
        return _LABEL_WEIGHT_BESIDE_TEACHER * from_labels + distillation_loss(margins, targets, batch)

    if teacher is not None:
        teacher.to(training_device()).eval()
    examples = [example for example in stage.examples if example.labelled or teacher is not None]
    train(model, shuffled_batches(examples, recipe.batch_size, stage.epochs, run.seed), loss, run)


def _summary(model: torch.nn.Module) -> list[list[float]]:
    """Enough of the weights to tell two models apart."""
    return [parameter.flatten()[:4].tolist() for parameter in model.parameters()]
