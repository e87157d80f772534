"""Leaning a generator towards its sentence's own words. Left alone, it prefers short, stock questions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

# In logits.
_UNUSED_TOKEN = 2.5
_NEXT_IN_THE_TEXT = 1.0
_NOT_YET_FINISHED = 1.5


@dataclass(frozen=True, slots=True)
class CopyBias:
    """`sides` are the tokens before and after the answer, and `mark` is the question mark's."""

    sides: Sequence[Sequence[int]]
    mark: int

    def __call__(self, question: Sequence[int], logits: NDArray[np.float32]) -> None:
        if not question or question[-1] == self.mark:
            return
        logits[list({token for side in self.sides for token in side} - set(question))] += _UNUSED_TOKEN
        following = {later for side in self.sides for token, later in pairwise(side) if token == question[-1]}
        logits[list(following - set(question[:-1]))] += _NEXT_IN_THE_TEXT
        logits[self.mark] -= _NOT_YET_FINISHED
