"""Laying out a question and a text as a model's rows. Training and serving share it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from app.inference.runners import Outputs, Row

_IRREGULAR_SPACE = re.compile(r"[^\S ]|  |^ | $")
_WORD_AND_GAP = re.compile(r"\S+\s?")


@dataclass(frozen=True, slots=True)
class Window:
    """A row, and the character range in the text of each of its tokens from `first` on."""

    row: Row
    first: int
    offsets: NDArray[np.int64]


class PairEncoder:
    def __init__(self, tokenizer_json: str, max_tokens: int) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        # The library's own truncation loses windows and panics on long questions.
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # "</s>" or "[SEP]" in a user's text is text.
        self._tokenizer.encode_special_tokens = True
        self._max_tokens = max_tokens
        sample = self._tokenizer.encode("a", "b")
        special = zip(sample.special_tokens_mask, sample.ids, strict=True)
        self._opening, self._middle, self._closing = (
            [token for _, token in run] for is_special, run in groupby(special, lambda pair: pair[0]) if is_special
        )
        self._text_type = sample.type_ids[-1]

    def windows(self, question: str, texts: Sequence[str]) -> list[list[Window]]:
        """Overlapping windows that cover each text. A long question keeps its end, where a case report asks."""
        question_ids = self._tokenise(question)[0][-(self._max_tokens // 2) :]
        head = self._opening + question_ids + self._middle
        room = self._max_tokens - len(head) - len(self._closing)
        overlap = room // 3
        windows: list[list[Window]] = []
        for text in texts:
            ids, offsets = self._tokenise(text)
            starts = range(0, max(len(ids) - overlap, 1), room - overlap) if ids else []
            windows.append([self._window(head, ids[at : at + room], offsets[at : at + room]) for at in starts])
        return windows

    def read(
        self, run: Callable[[Sequence[Row]], list[Outputs]], question: str, texts: Sequence[str]
    ) -> dict[str, tuple[list[Window], list[Outputs]]]:
        """Each distinct text's windows, and what the model gives for each. All rows run at once."""
        distinct = list(dict.fromkeys(texts))
        windows = self.windows(question, distinct)
        outputs = iter(run([window.row for own in windows for window in own]))
        return {text: (own, list(islice(outputs, len(own)))) for text, own in zip(distinct, windows, strict=True)}

    def _window(self, head: list[int], ids: list[int], offsets: NDArray[np.int64]) -> Window:
        tail = ids + self._closing
        return Window(Row(head + tail, [0] * len(head) + [self._text_type] * len(tail)), len(head), offsets)

    def _tokenise(self, text: str) -> tuple[list[int], NDArray[np.int64]]:
        """Models were trained on single spaces, so they get those; offsets still count into the text as given."""
        irregular = _IRREGULAR_SPACE.search(text)
        encoding = self._tokenizer.encode(" ".join(text.split()) if irregular else text, add_special_tokens=False)
        offsets = np.array(encoding.offsets, np.int64).reshape(-1, 2)
        if irregular and len(offsets):
            origin = np.array([at for word in _WORD_AND_GAP.finditer(text) for at in range(*word.span())])
            offsets = np.stack([origin[offsets[:, 0]], origin[offsets[:, 1] - 1] + 1], axis=1)
        return encoding.ids, offsets
