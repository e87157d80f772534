"""Remembering what was worked out for a word or a short phrase."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


class Memo(dict[str, Value]):
    """`memo[text]` is `compute(text)`. It is emptied when full, so a hit costs less than in `lru_cache`, and it keeps
    no long text, so its memory is bounded."""

    def __init__(self, compute: Callable[[str], Value], entries: int, characters: int = 100) -> None:
        self._compute, self._entries, self._characters = compute, entries, characters

    def __missing__(self, text: str) -> Value:
        value = self._compute(text)
        if len(text) <= self._characters:
            if len(self) >= self._entries:
                self.clear()
            self[text] = value
        return value
