"""From labelled questions to a reader bundle."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from transformers import AutoModelForQuestionAnswering

from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from app.text.terminology import Terminology
from training.bundles import check_destination
from training.export.checkpoints import Checkpoint, load_checkpoint
from training.export.transformer import READER_HEAD, export_transformer
from training.folds import Fold
from training.readers.augmentation import from_ideal_answers, refusals
from training.readers.examples import make_examples
from training.readers.fine_tuning import Recipe, Stage, fine_tune


@dataclass(frozen=True)
class ReaderPlan:
    base: str
    recipe: Recipe = field(default_factory=Recipe)
    epochs: int = 3
    pretrain_epochs: int = 1
    variants: bool = False
    ideal_answers: bool = False
    refusals: int = 0
    teacher: str | None = None
    held_out: Fold | None = None


def train_reader(
    plan: ReaderPlan,
    questions: Sequence[LabelledQuestion],
    pretraining: Sequence[LabelledQuestion],
    terminology: Terminology,
    out: Path,
    checkpoints: Path,
    training_data: Sequence[str],
) -> Bundle:
    check_destination(out)
    checkpoint = load_checkpoint(plan.base, AutoModelForQuestionAnswering, untrained_head=True)
    adapting = _kept(questions, plan)
    made_up = refusals(adapting, terminology, plan.refusals, plan.recipe.seed) if plan.refusals else []
    adapting += made_up + (from_ideal_answers(adapting) if plan.ideal_answers else [])
    encoder = PairEncoder(checkpoint.tokenizer_json, checkpoint.max_tokens)
    stages = [
        Stage(make_examples(part, encoder, terminology if plan.variants else None), epochs)
        for part, epochs in ((_kept(pretraining, plan), plan.pretrain_epochs), (adapting, plan.epochs))
        if part
    ]
    if not stages or not all(any(example.labelled for example in stage.examples) for stage in stages):
        raise InvalidInput("nothing_to_learn", "No factoid question in these files has its answer in its passages.")
    teacher = None
    if plan.teacher:
        teacher = _load_teacher(plan.teacher, checkpoint).model
        fine_tune(teacher, stages, plan.recipe, checkpoints)
    adapter = fine_tune(checkpoint.model, stages, plan.recipe, checkpoints, teacher)
    config = {"held_out": str(plan.held_out)} if plan.held_out else {}
    return export_transformer(checkpoint, READER_HEAD, out, adapter, config, training_data=list(training_data))


def _kept(questions: Sequence[LabelledQuestion], plan: ReaderPlan) -> list[LabelledQuestion]:
    return [question for question in questions if not (plan.held_out and plan.held_out.holds(question.text))]


def _load_teacher(source: str, student: Checkpoint) -> Checkpoint:
    teacher = load_checkpoint(source, AutoModelForQuestionAnswering)
    check_teacher(teacher, student, source)
    return teacher


def check_teacher(teacher: Checkpoint, student: Checkpoint, source: str) -> None:
    if teacher.tokenizer.get_vocab() != student.tokenizer.get_vocab():
        raise InvalidInput("teacher_mismatch", f"{source} has another vocabulary than the base, so it cannot teach it.")
