"""From labelled questions to a reader bundle."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering

from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import MANIFEST_FILE, Bundle
from app.inference.catalogue import find_bundle
from app.inference.pairs import PairEncoder
from app.shipped_files import MODELS_DIR
from app.text.terminology import Terminology
from training.adapters import on_top_of
from training.answer_places import no_answers_found
from training.bundles import check_destination
from training.export.checkpoints import Checkpoint, bundle_checkpoint, load_checkpoint
from training.export.transformer import READER_HEAD, export_transformer
from training.folds import Fold
from training.readers.augmentation import from_ideal_answers, refusals
from training.readers.examples import make_examples
from training.readers.fine_tuning import Recipe, Stage, fine_tune
from training.resuming import checkpoint_folder


@dataclass(frozen=True)
class ReaderPlan:
    base: str
    recipe: Recipe
    epochs: int
    pretrain_epochs: int
    variants: bool
    ideal_answers: bool
    refusals: int
    teacher: str | None
    held_out: Fold | None


def train_reader(
    plan: ReaderPlan,
    questions: Sequence[LabelledQuestion],
    pretraining: Sequence[LabelledQuestion],
    terminology: Terminology,
    out: Path,
    training_data: Sequence[str],
) -> Bundle:
    check_destination(out)
    earlier = _bundle_named(plan.base)
    if earlier:
        checkpoint = reader_checkpoint(earlier)
    else:
        checkpoint = load_checkpoint(plan.base, AutoModelForQuestionAnswering, untrained_head=True)
    main = _kept(questions, plan)
    made_up = refusals(main, terminology, plan.refusals, plan.recipe.seed) if plan.refusals else []
    main += made_up + (from_ideal_answers(main) if plan.ideal_answers else [])
    encoder = PairEncoder(checkpoint.tokenizer_json, checkpoint.max_tokens)
    stages = [
        Stage(make_examples(part, encoder, terminology if plan.variants else None), epochs)
        for part, epochs in ((_kept(pretraining, plan), plan.pretrain_epochs), (main, plan.epochs))
        if part
    ]
    if not stages or not all(any(example.labelled for example in stage.examples) for stage in stages):
        raise no_answers_found()
    teacher = None
    if plan.teacher:
        teacher = teacher_model(load_checkpoint(plan.teacher, AutoModelForQuestionAnswering), checkpoint, plan.teacher)
        fine_tune(teacher, stages, plan.recipe, checkpoint_folder())
    adapter = fine_tune(checkpoint.model, stages, plan.recipe, checkpoint_folder(), teacher)
    if earlier:
        adapter, training_data = on_top_of(earlier, adapter), [*earlier.manifest.training_data, *training_data]
    config = {"held_out": str(plan.held_out)} if plan.held_out else {}
    return export_transformer(checkpoint, READER_HEAD, out, adapter, config, training_data=list(training_data))


def _kept(questions: Sequence[LabelledQuestion], plan: ReaderPlan) -> list[LabelledQuestion]:
    return [question for question in questions if not (plan.held_out and plan.held_out.holds(question.text))]


def _bundle_named(base: str) -> Bundle | None:
    is_bundle = any((folder / MANIFEST_FILE).is_file() for folder in (MODELS_DIR / base, Path(base)))
    return find_bundle(base) if is_bundle else None


def reader_checkpoint(bundle: Bundle) -> Checkpoint:
    if bundle.manifest.stage != "reader":
        raise InvalidInput("wrong_stage", f"{bundle.name} is a {bundle.manifest.stage}, not a reader.")
    if architecture := bundle.manifest.config.get("architecture"):
        raise InvalidInput(
            "wrong_architecture",
            f"{bundle.name} is no transformer. `medspan-train reader --architecture {architecture}` goes on from it.",
        )
    return bundle_checkpoint(bundle, AutoModelForQuestionAnswering)


def teacher_model(teacher: Checkpoint, student: Checkpoint, name: str) -> torch.nn.Module:
    if teacher.tokenizer.get_vocab() != student.tokenizer.get_vocab():
        raise InvalidInput("teacher_mismatch", f"{name} has another vocabulary than the base, so it cannot teach it.")
    return teacher.model
