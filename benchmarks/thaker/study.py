"""The experiment's data, and its work folder, where whatever is finished stays finished."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from app.cli.console import stderr
from app.corpus.documents import Document
from app.errors import NotFound
from app.evaluation.datasets import LabelledQuestion, read_labelled
from app.evaluation.splits import read_split
from app.inference.catalogue import active_bundle
from app.settings import Settings
from app.text.terminology import Terminology
from training.answer_places import cited_pmids, factoids_apart_from
from training.files import read_documents
from training.plan import Plan


@dataclass(frozen=True)
class Study:
    """`scale` multiplies every model's training steps. Each scale has a folder of its own."""

    data: Path
    work: Path
    scale: float = 1.0
    default_pairs: Path | None = None

    @property
    def folder(self) -> Path:
        return self.work / f"scale-{self.scale:g}"

    def steps(self, at_scale_one: int) -> int:
        return max(round(at_scale_one * self.scale), 1)

    def plan(self, learning_rate: float, batch_size: int, steps: int) -> Plan:
        checkpoints = self.folder / "checkpoints"
        return Plan(
            learning_rate=learning_rate, batch_size=batch_size, steps=self.steps(steps), checkpoints=checkpoints
        )

    def made(self, path: Path, make: Callable[[Path], object]) -> Path:
        """`path`, made first unless an earlier run finished it. The note that says so holds the CPU time."""
        if not _note(path).exists():
            stderr.print(f"Making {path.name}")
            path.parent.mkdir(parents=True, exist_ok=True)
            started = time.process_time()
            make(path)
            _note(path).write_text(f"{time.process_time() - started:.0f} core-seconds\n")
        return path

    def result(self, name: str, compute: Callable[[], Any]) -> Any:
        path = self.made(self.folder / f"{name}.json", lambda path: path.write_text(json.dumps(compute())))
        return json.loads(path.read_text())

    def file(self, pattern: str) -> Path:
        for path in sorted(self.data.glob(pattern)):
            return path
        raise NotFound("data_not_found", f"{self.data} has no {pattern}. docs/benchmarks/data.md describes the folder.")

    def settings(self, **bundles: Path) -> Settings:
        return Settings(data_dir=self.work / "service", **{stage: str(folder) for stage, folder in bundles.items()})

    @cached_property
    def terminology(self) -> Terminology:
        return Terminology(active_bundle("terminology", self.settings()).file)

    @cached_property
    def squad(self) -> list[LabelledQuestion]:
        return read_labelled(self.file("squad/train-v1.1*"))

    @cached_property
    def abstracts(self) -> list[Document]:
        return list(read_documents([self.file("pubmed/abstracts*")]))

    @cached_property
    def held_out(self) -> set[str]:
        return cited_pmids(read_split(self.data, "dev") + read_split(self.data, "test"))

    @cached_property
    def bioasq(self) -> list[LabelledQuestion]:
        """The training factoids, without snippets from the articles that dev or test questions cite."""
        return factoids_apart_from(read_split(self.data, "train", "factoid"), self.held_out)


def _note(path: Path) -> Path:
    return path.with_name(f"{path.name}.done")
