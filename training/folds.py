"""Cross-validation folds. They depend on the question's words alone, so every stage and file agrees on them."""

import re
import zlib
from dataclasses import dataclass

from app.errors import InvalidInput


@dataclass(frozen=True)
class Fold:
    number: int
    count: int

    @classmethod
    def parse(cls, text: str) -> "Fold":
        match = re.fullmatch(r"(\d+)/(\d+)", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]) or int(match[2]) < 2:
            raise InvalidInput("invalid_fold", f"{text} is not a fold. Write the second of five as 2/5.")
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.count}"

    def holds(self, question: str) -> bool:
        return zlib.crc32(question.lower().encode()) % self.count == self.number - 1
