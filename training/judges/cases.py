"""What the judge learns from."""

from dataclasses import dataclass
from typing import Literal

# `not_yes` is for a swapped name, where the text may either rule the question out or be silent on it.
Label = Literal["yes", "no", "silent", "not_yes"]


@dataclass(frozen=True, slots=True)
class Case:
    """The label belongs to the sentences together: some of them may not bear on the question."""

    question: str
    sentences: tuple[str, ...]
    label: Label
