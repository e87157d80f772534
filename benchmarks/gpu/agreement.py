"""Whether a device says what the CPU says in fp32."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_TOLERANCE = 0.01
# A list's scores come partly from trees, so they move in steps: rounding the reader to fp16 moved one by 0.03.
_LIST_TOLERANCE = 0.05
# A near tie can fall either way under any rounding.
SHARE_REQUIRED = 0.95

# What a reply states, with each statement's score.
Statement = dict[str, float]


def statement(reply: dict[str, Any]) -> Statement:
    """A list's items or a passage's pairs, and otherwise the top answer. A pair's score is not a probability."""
    if "pairs" in reply:
        return {f"{each['question']} {each['answer']}": 0.0 for each in reply["pairs"]}
    answers = reply["answers"] if reply["type"] == "list" else reply["answers"][:1]
    return {each["text"]: each["score"] for each in answers}


@dataclass(frozen=True, slots=True)
class Agreement:
    compared: str
    agreed: int
    total: int
    largest_gap: float

    @property
    def passes(self) -> bool:
        return self.agreed >= SHARE_REQUIRED * self.total > 0


def agreement(kind: str, conditions: str, expected: Sequence[Statement], found: Sequence[Statement]) -> Agreement:
    """Two replies agree if they state the same things, with scores within the tolerance. Two empty ones don't count."""
    both = [(one, other) for one, other in zip(expected, found, strict=True) if one or other]
    gaps = [max(abs(one[text] - other[text]) for text in one) for one, other in both if one.keys() == other.keys()]
    agreed = sum(gap <= (_LIST_TOLERANCE if kind == "list" else _TOLERANCE) for gap in gaps)
    return Agreement(f"{kind}, {conditions}", agreed, len(both), max(gaps, default=0.0))
