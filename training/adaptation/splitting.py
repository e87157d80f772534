"""Setting questions aside before training."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from app.evaluation.datasets import LabelledQuestion
from app.synthesis.filters import question_key
from app.text.spelling import spelling_key

FEWEST_TO_JUDGE = 10

# Calibration refuses fewer, so they would be lost to training for nothing.
_FEWEST_TO_CALIBRATE = 20
_SYNTHETIC_SHARE_HELD_OUT = 0.125
_REWORDING_SHARE = 0.5


@dataclass(frozen=True)
class Parts:
    training: list[LabelledQuestion]
    calibration: list[LabelledQuestion]
    judging: list[LabelledQuestion]


def split_labelled(questions: Sequence[LabelledQuestion], most_held_out: int) -> Parts:
    """A quarter each to calibrate and to judge by, up to a limit. Rewordings of one question stay together."""
    groups: dict[str, list[LabelledQuestion]] = {}
    for question in questions:
        groups.setdefault(" ".join(sorted(question_key(question.text.lower()))), []).append(question)
    parts, size = Parts([], [], []), min(len(questions) // 4, most_held_out)
    held_out = [parts.judging, parts.calibration] if size >= _FEWEST_TO_CALIBRATE else [parts.judging]
    for key in sorted(groups, key=_place):
        next((part for part in held_out if len(part) < size), parts.training).extend(groups[key])
    return parts


def split_synthetic(questions: Sequence[LabelledQuestion], most_held_out: int) -> Parts:
    """Whole documents are held out, since pairs from one sentence give each other away."""
    parts, held = Parts([], [], []), set()
    size = min(max(len(questions) * _SYNTHETIC_SHARE_HELD_OUT, FEWEST_TO_JUDGE), most_held_out)
    for source in sorted({question.passages[0].id for question in questions}, key=_place):
        if len(parts.judging) >= size:
            break
        held.add(source)
        parts.judging.extend(question for question in questions if question.passages[0].id == source)
    parts.training.extend(question for question in questions if question.passages[0].id not in held)
    return parts


def apart_from(held_out: Sequence[LabelledQuestion], synthetic: Sequence[LabelledQuestion]) -> list[LabelledQuestion]:
    """Without the pairs that reword a held-out question. A reviewed file from the same collection is full of them."""
    asked: dict[str, list[frozenset[str]]] = {}
    for question in held_out:
        for answer in question.synonyms:
            asked.setdefault(spelling_key(answer), []).append(question_key(question.text))

    def rewords(pair: LabelledQuestion) -> bool:
        own, others = question_key(pair.text), asked.get(spelling_key(pair.synonyms[0]), [])
        return any(len(own & other) >= _REWORDING_SHARE * min(len(own), len(other)) for other in others)

    return [pair for pair in synthetic if not rewords(pair)]


def _place(text: str) -> int:
    return zlib.crc32(text.encode())
