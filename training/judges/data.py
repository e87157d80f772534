"""Reading the data folder, and keeping training, calibration and test apart."""

import csv
import zlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion, read_labelled, read_records
from app.evaluation.splits import read_split
from training.answer_places import cited_pmids
from training.data_folder import read_abstracts
from training.files import read_questions
from training.judges.cases import Label

_SCIFACT_LABELS: dict[str, Label] = {"SUPPORT": "yes", "CONTRADICT": "no"}


@dataclass(frozen=True)
class SciFactClaim:
    text: str
    abstract: Document
    rationale: tuple[int, ...]
    label: Label


@dataclass(frozen=True)
class Material:
    """Nothing in it is cited by a BioASQ test question. The `held_out` questions are for calibration alone."""

    yes_no: list[LabelledQuestion]
    factoids: list[LabelledQuestion]
    studies: list[LabelledQuestion]
    claims: list[SciFactClaim]
    abstracts: list[Document]
    held_out: list[LabelledQuestion]
    held_out_studies: list[LabelledQuestion]


def label_of(question: LabelledQuestion) -> Label:
    return "yes" if question.synonyms == ("yes",) else "no"


def read_material(data: Path, also: list[Path]) -> Material:
    unseen = cited_pmids(read_split(data, "test"))
    given = read_split(data, "train") + read_questions(also)
    questions = [
        replace(each, passages=tuple(own for own in each.passages if own.metadata.get("pmid") not in unseen))
        for each in given
        if each.answers
    ]
    yes_no = [each for each in questions if each.kind == "yesno" and each.passages]
    studies = [each for each in read_pubmedqa(data, "train") if each.id not in unseen]
    held_out = read_split(data, "dev", "yesno") + [each for each in yes_no if _is_one_in(10, each)]
    unseen |= cited_pmids([*held_out, *read_labelled(data / "pubmedqa/ori_pqal.json.gz")])
    return Material(
        yes_no=[each for each in yes_no if not _is_one_in(10, each)],
        factoids=[each for each in questions if each.kind == "factoid"],
        studies=[each for each in studies if not _is_one_in(4, each)],
        claims=read_scifact(data, "train"),
        abstracts=[each for each in read_abstracts(data) if each.id not in unseen],
        held_out=held_out,
        held_out_studies=[each for each in studies if _is_one_in(4, each)],
    )


def read_pubmedqa(data: Path, split: Literal["train", "test"]) -> list[LabelledQuestion]:
    """Those answered yes or no, each with the study's conclusion as a second passage."""
    path = data / "pubmedqa/ori_pqal.json.gz"
    (records,), (test,) = read_records(path), read_records(data / "pubmedqa/test_ground_truth.json")
    return [
        replace(each, passages=(*each.passages, Document(f"{each.id}#conclusion", records[each.id]["LONG_ANSWER"])))
        for each in read_labelled(path)
        if each.answers and (each.id in test) == (split == "test")
    ]


def read_scifact(data: Path, split: Literal["train", "test"]) -> list[SciFactClaim]:
    """One for each claim and abstract that it cites."""
    abstracts, claims = (
        {record["_id"]: record for record in read_records(data / f"scifact/{name}.jsonl.gz")}
        for name in ("corpus", "queries")
    )
    found = []
    for row in csv.DictReader((data / f"scifact/qrels/{split}.tsv").read_text("utf-8").splitlines(), delimiter="\t"):
        claim, cited = claims[row["query-id"]], abstracts[row["corpus-id"]]
        marked = claim["metadata"].get(cited["_id"], [])
        rationale = tuple(at for each in marked for at in each["sentences"])
        label = _SCIFACT_LABELS[marked[0]["label"]] if marked else "silent"
        found.append(
            SciFactClaim(claim["text"], Document(cited["_id"], cited["text"], cited["title"]), rationale, label)
        )
    return found


def _is_one_in(count: int, question: LabelledQuestion) -> bool:
    return zlib.crc32(question.id.encode()) % count == 0
