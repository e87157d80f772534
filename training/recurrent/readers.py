"""From labelled questions to a recurrent reader's bundle, with the transformers' examples and loss."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from pathlib import Path
from typing import TypeVar

from torch import Tensor, nn

from app.evaluation.datasets import LabelledQuestion
from app.inference.bundle import Bundle
from app.inference.pairs import PairEncoder
from app.text.terminology import Terminology
from training.annotation import AnswerMention
from training.answer_places import answer_places, sentences_in
from training.bundles import check_destination
from training.plan import Plan
from training.readers.examples import Example, label_window, make_examples
from training.readers.loss import LossKind, answer_loss, span_margins
from training.readers.open_examples import ROWS_PER_OPEN_EXAMPLE, open_examples
from training.recurrent.drqa import DrQA
from training.recurrent.export import MAX_TOKENS, export_pair_model
from training.recurrent.fastqa import FastQA
from training.recurrent.pspr import PSPR
from training.recurrent.start import Start

Batch = TypeVar("Batch")

ARCHITECTURES: dict[str, type[nn.Module]] = {"fastqa": FastQA, "drqa": DrQA, "pspr": PSPR}

_PRETRAINING_BATCH = 64
_REAL_BATCHES_BEFORE_A_SYNTHETIC = 3


@dataclass(frozen=True)
class Material:
    """With a `terminology`, variants of an answer count as right."""

    questions: Sequence[LabelledQuestion]
    pretraining: Sequence[LabelledQuestion] = ()
    pretrain_epochs: int = 1
    synthetic: Sequence[LabelledQuestion] = ()
    terminology: Terminology | None = None
    loss: LossKind = "both"


def train_recurrent_reader(
    start: Start, plan: Plan, material: Material, out: Path, training_data: Sequence[str]
) -> Bundle:
    check_destination(out)
    model = start.model("reader", ARCHITECTURES)
    encoder = PairEncoder(model.tokenizer_json, MAX_TOKENS)

    def batches_of(questions: Sequence[LabelledQuestion]) -> list[list[Example]]:
        examples = make_examples(questions, encoder, material.terminology)
        if material.loss == "snippet":  # it learns nothing from the other rows
            examples = [each if each.unanswerable else each.with_answers_only() for each in examples]
        return plan.batches([each for each in examples if each.labelled], longest_row)

    def loss(module: nn.Module, batch: Sequence[Example]) -> Tensor:
        return answer_loss(span_margins(module, batch), batch, material.loss)

    stages = []
    if material.pretraining:
        make, rows = (open_examples, ROWS_PER_OPEN_EXAMPLE) if material.loss == "open" else (short_examples, 1)
        first = replace(plan, batch_size=_PRETRAINING_BATCH // rows, epochs=material.pretrain_epochs)
        stages.append((first, first.batches(make(material.pretraining, encoder), longest_row)))
    if material.questions or not stages:
        real = batches_of(material.questions)
        stages.append((plan, mixed(real, batches_of(material.synthetic)) if material.synthetic else real))
    for own_plan, batches in stages:
        own_plan.fit(model.module, batches, loss, material.loss)
    sources = [*model.training_data, *training_data]
    return export_pair_model(model.module, model.tokenizer_json, "reader", out, model.config, training_data=sources)


def longest_row(example: Example) -> int:
    return max(len(row.row.token_ids) for row in example.rows)


def mixed(real: Sequence[Batch], synthetic: Sequence[Batch]) -> list[Batch]:
    """Every fourth batch is synthetic, as in Thaker's fine-tuning."""
    batches, generated = [], cycle(synthetic)
    for number, batch in enumerate(real, 1):
        batches += [batch] if number % _REAL_BATCHES_BEFORE_A_SYNTHETIC else [batch, next(generated)]
    return batches


def short_examples(questions: Iterable[LabelledQuestion], encoder: PairEncoder) -> list[Example]:
    """The answer's sentence and a neighbour, the one before and the one after by turns.

    An LSTM's cost grows with every token.
    """
    examples = []
    for number, question in enumerate(each for each in questions if each.kind == "factoid"):
        for place in answer_places(question)[:1]:
            sentences = sentences_in(place.text)
            first = max(min(sentences.index(place.sentence) - number % 2, len(sentences) - 2), 0)
            start, end = sentences[first][0], sentences[first : first + 2][-1][1]
            mention = AnswerMention(place.start - start, place.end - start, exact=True)
            (windows,) = encoder.windows(question.text, [place.text[start:end]])
            examples.append(Example(tuple(label_window(window, [mention]) for window in windows), unanswerable=False))
    return [example for example in examples if example.labelled]
