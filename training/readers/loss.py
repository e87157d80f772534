"""Reader losses. They act on what serving ranks by: a span's margin over its row's no-answer logit."""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from torch.nn.functional import pad

from app.answering.pooling import TEMPERATURE
from training.passes import token_logits
from training.readers.examples import MAX_ANSWER_TOKENS, Example

LossKind = Literal["snippet", "question", "both", "open"]

_IMPOSSIBLE = -1e4
_DISTILLATION_TEMPERATURE = 2.0
_SELECTOR_WEIGHT = 0.5


def span_margins(model: torch.nn.Module, batch: Sequence[Example]) -> torch.Tensor:
    """Indexed by row, first token, and length less one."""
    rows = [row for example in batch for row in example.rows]
    starts, ends = token_logits(model, [each.row for each in rows], _starts_and_ends).unbind(2)
    positions = torch.arange(starts.shape[1], device=starts.device)
    first, stop = torch.tensor([(row.first, row.stop) for row in rows], device=starts.device).T[..., None]
    outside = (positions < first) | (positions >= stop)
    starts, ends = ((logits - logits[:, :1]).masked_fill(outside, _IMPOSSIBLE) for logits in (starts, ends))
    return starts[..., None] + pad(ends, (0, MAX_ANSWER_TOKENS - 1), value=_IMPOSSIBLE).unfold(1, MAX_ANSWER_TOKENS, 1)


def _starts_and_ends(output: Any) -> torch.Tensor:
    return torch.stack([output.start_logits, output.end_logits], 2)


def answer_loss(margins: torch.Tensor, batch: Sequence[Example], kind: LossKind) -> torch.Tensor:
    """The negative log of the probability on the answer's mentions, all of them together.

    `snippet` normalises within each row that holds the answer, `question` across all of a question's rows.
    `open` is PSPR's: `question` on the scale of the pooled scores, and a term that spreads the rows' probability evenly
    over those that hold the answer.
    """
    margins = margins / TEMPERATURE if kind == "open" else margins
    gold = torch.zeros(margins.shape, dtype=torch.bool)
    for index, row in enumerate(row for example in batch for row in example.rows):
        for first, last in row.answers:
            gold[index, first, last - first] = True
    gold = gold.to(margins.device)
    every_span = margins.flatten(1).logsumexp(1)
    right_spans = margins.masked_fill(~gold, _IMPOSSIBLE).flatten(1).logsumexp(1)
    own = _rows_of_questions(batch, margins.device)
    bearing = own & gold.flatten(1).any(1)
    answered = bearing.any(1)
    unanswerable = torch.tensor([example.unanswerable for example in batch], device=margins.device)

    total = _softplus(_over_questions(every_span, own))
    across = total - _over_questions(right_spans, own)
    even = bearing / bearing.sum(1, keepdim=True).clamp(min=1)
    within = ((_softplus(every_span) - right_spans) * even).sum(1)
    selecting = _SELECTOR_WEIGHT * (total - (every_span * even).sum(1))
    chosen = {"snippet": within, "question": across, "both": (within + across) / 2, "open": across + selecting}[kind]
    return (chosen * answered + total * unanswerable).sum() / (answered | unanswerable).sum().clamp(min=1)


def distillation_loss(margins: torch.Tensor, teacher: torch.Tensor, batch: Sequence[Example]) -> torch.Tensor:
    """Cross-entropy with the teacher's distribution over all of a question's spans and "no answer"."""
    own = _rows_of_questions(batch, margins.device)
    student, teacher = (each.flatten(1) / _DISTILLATION_TEMPERATURE for each in (margins, teacher))
    student_total, teacher_total = (_softplus(_over_questions(each.logsumexp(1), own)) for each in (student, teacher))
    target = (teacher - teacher_total[own.int().argmax(0), None]).exp()
    return (student_total.sum() - (target * student).sum()) / len(batch) * _DISTILLATION_TEMPERATURE


def _rows_of_questions(batch: Sequence[Example], device: torch.device) -> torch.Tensor:
    owner = torch.tensor([index for index, example in enumerate(batch) for _ in example.rows], device=device)
    return owner == torch.arange(len(batch), device=device)[:, None]


def _over_questions(row_values: torch.Tensor, own: torch.Tensor) -> torch.Tensor:
    return torch.where(own, row_values, _IMPOSSIBLE).logsumexp(1)


def _softplus(log_mass: torch.Tensor) -> torch.Tensor:
    """Adds "no answer", whose margin is 0, to a log of summed masses."""
    return torch.nn.functional.softplus(log_mass)
