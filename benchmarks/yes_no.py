"""The yes/no judge on questions of several origins."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, cast

from app.answering.finding import Finder
from app.answering.pipeline import Answerer
from app.answering.records import Answer
from app.corpus.documents import Document
from app.evaluation.metrics import expected_calibration_error, yes_no_macro_f1
from app.evaluation.splits import read_split
from app.settings import Settings
from benchmarks.suite import Run
from benchmarks.tables import table
from training.data_folder import abstracts_for_training
from training.judges.calibrating import Probe, probes
from training.judges.cases import Label
from training.judges.data import read_pubmedqa, read_scifact
from training.judges.findings import Names
from training.judges.labelled import question_of

_WRITTEN = Path(__file__).with_name("yes_no_cases.tsv")
_HEADER = ["Questions", "Answerable", "Macro F1", "Given", "Right if given", "Unaddressed", "Refused", "ECE"]


@dataclass(frozen=True)
class _Outcome:
    label: str
    answer: Answer | None
    is_given: bool

    @property
    def text(self) -> str:
        return self.answer.text if self.answer else ""


def run(run: Run) -> str:
    settings = Settings(data_dir=run.scratch)
    answerer, names = Answerer(settings), Names(abstracts_for_training(run.data), Finder(settings).terminology)
    others: Literal["train", "test"] = "test" if run.split == "test" else "train"
    bioasq = read_split(run.data, run.split, "yesno")[: run.limit]
    claims = read_scifact(run.data, others)[: run.limit]
    sets = {
        "BioASQ, snippets": list(probes(bioasq, names, 0)),
        "PubMedQA, abstract with conclusion": list(probes(read_pubmedqa(run.data, others)[: run.limit], names, 0)),
        "SciFact, cited abstract": [Probe(question_of(each), [each.abstract], each.label) for each in claims],
        "Model-written hard cases": _written(),
    }
    rows = [[name, *_figures([_ask(answerer, each) for each in own])] for name, own in sets.items()]
    return table(_HEADER, rows)


def _written() -> list[Probe]:
    rows = csv.DictReader(_WRITTEN.read_text("utf-8").splitlines(), delimiter="\t")
    return [
        Probe(row["question"], [Document("text", row["text"])], cast(Label, row["answer"] or "silent")) for row in rows
    ]


def _ask(answerer: Answerer, probe: Probe) -> _Outcome:
    answer = next(iter(answerer.answer(probe.question, probe.passages, 1, 0, "yesno").answers), None)
    return _Outcome(probe.label, answer, answer is not None and answerer.judge.get().stands_by(answer))


def _figures(outcomes: Sequence[_Outcome]) -> list[object]:
    answerable = [each for each in outcomes if each.label != "silent"]
    given = [each for each in answerable if each.is_given]
    refused = [not each.is_given for each in outcomes if each.label == "silent"]
    scores = [each.answer.score if each.answer else 0.0 for each in outcomes]
    return [
        len(answerable),
        yes_no_macro_f1([each.label for each in answerable], [each.text for each in answerable]),
        _share([each.is_given for each in answerable]),
        _share([each.text == each.label for each in given]),
        len(refused),
        _share(refused),
        f"{expected_calibration_error(scores, [each.text == each.label for each in outcomes]):.3f}",
    ]


def _share(flags: Sequence[bool]) -> str:
    return f"{sum(flags) / len(flags):.0%}" if flags else ""
