"""What the experiments share: the editions, and a folder that keeps every finished model and reading."""

import json
import pickle
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from app.cli.console import stderr
from app.cli.output import written_whole
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.splits import read_edition
from app.inference.bundle import MANIFEST_FILE, Bundle
from app.inference.catalogue import DEFAULT_BUNDLES, find_bundle
from app.settings import Settings
from app.text.terminology import Terminology
from app.text.terms import search_terms

EDITIONS = ("early", "4b", "5b", "6b")
TESTED = EDITIONS[1:]

_SHARED_TERMS_OF_A_REPEAT = 0.75

Result = TypeVar("Result")


def editions_before(edition: str) -> tuple[str, ...]:
    return EDITIONS[: EDITIONS.index(edition)]


@dataclass(frozen=True)
class Study:
    """`scale` multiplies the training of every recurrent model."""

    data: Path
    work: Path
    vectors: Path
    scale: int = 1

    @property
    def checkpoints(self) -> Path:
        return self.work / "checkpoints"

    @cached_property
    def terminology(self) -> Terminology:
        return Terminology(find_bundle(DEFAULT_BUNDLES["terminology"]).file)

    @cached_property
    def factoids(self) -> dict[str, list[LabelledQuestion]]:
        return {name: [each for each in read_edition(self.data, name, "factoid") if each.answers] for name in EDITIONS}

    def to_learn_from(self, edition: str) -> list[LabelledQuestion]:
        """Its factoids, without any that a later edition asks again."""
        later = [_terms(each) for name in EDITIONS[EDITIONS.index(edition) + 1 :] for each in self.factoids[name]]
        return [
            question
            for question in self.factoids[edition]
            if (own := _terms(question))
            and all(len(own & other) < _SHARED_TERMS_OF_A_REPEAT * len(own | other) for other in later)
        ]

    def settings(self, **bundles: Bundle) -> Settings:
        """The shipped bundles but for those given, whatever the user has chosen."""
        chosen = DEFAULT_BUNDLES | {stage: str(bundle.folder) for stage, bundle in bundles.items()}
        return Settings(**chosen, data_dir=self.work / "data", cache_dir=self.work / "cache")

    def bundle(self, name: str, train: Callable[[Path], object]) -> Bundle:
        folder = self.work / "bundles" / name
        if not (folder / MANIFEST_FILE).exists():
            self._timed(name, lambda: train(folder))
        return Bundle.open(folder)

    def result(self, name: str, compute: Callable[[], Result]) -> Result:
        saved = self.work / "results" / f"{name}.pickle"
        if not saved.exists():
            content = pickle.dumps(self._timed(f"results/{name}", compute))
            with written_whole(saved) as file:
                file.write(content)
        return pickle.loads(saved.read_bytes())

    def _timed(self, name: str, work: Callable[[], Result]) -> Result:
        stderr.print(f"Making {name}")
        started = time.process_time()
        result = work()
        self.work.mkdir(parents=True, exist_ok=True)
        with (self.work / "cpu-seconds.jsonl").open("a", encoding="utf-8") as log:
            print(json.dumps({"name": name, "seconds": round(time.process_time() - started, 1)}), file=log)
        return result


def _terms(question: LabelledQuestion) -> frozenset[str]:
    return frozenset(search_terms(question.text))
