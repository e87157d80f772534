"""What an adaptation is asked to do, and its notes on how far it has got."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Plan:
    """`long_answers` is the share of descriptions among the answers proposed; None is the tagger's own."""

    collection: str
    minutes: float
    pairs: int
    long_answers: float | None
    generator: str | None
    teacher: str | None
    seed: int


class Notes:
    """A few values that survive a kill."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._values: dict[str, Any] = json.loads(path.read_bytes()) if path.exists() else {}

    def get(self, name: str, default: Any = None) -> Any:
        return self._values.get(name, default)

    def set(self, name: str, value: Any) -> None:
        self._values[name] = value
        self._path.parent.mkdir(parents=True, exist_ok=True)
        partial = self._path.with_suffix(".partial")
        partial.write_text(json.dumps(self._values), encoding="utf-8")
        partial.replace(self._path)
