"""The data folder's questions and abstracts, kept apart from what is tested on."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from app.answering.records import Kind
from app.corpus.documents import Document
from app.corpus.library import Library
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.splits import EDITIONS, read_edition, read_split
from app.service import DOCUMENTS_RETRIEVED
from app.settings import Settings
from training.files import json_lines

# One file holds 1b to 3b.
_FILED_UNDER = {"3b": "early"}


def split_after(
    data: Path, last_edition: str, kind: Kind | None = None
) -> tuple[list[LabelledQuestion], list[LabelledQuestion]]:
    """The training questions up to `last_edition`, and the later ones."""
    names = EDITIONS["train"]
    cut = names.index(_FILED_UNDER.get(last_edition, last_edition)) + 1
    earlier, later = (
        [question for name in part for question in read_edition(data, name, kind)]
        for part in (names[:cut], names[cut:])
    )
    return earlier, later


def read_articles(path: Path) -> list[Document]:
    return [Document(str(record["pmid"]), record["abstract"], record["title"]) for record in json_lines(path)]


def read_abstracts(data: Path) -> list[Document]:
    return read_articles(data / "pubmed" / "abstracts.jsonl.gz")


def abstracts_for_training(data: Path) -> list[Document]:
    """Those that no BioASQ test question cites."""
    cited_by_test = {pmid for question in read_split(data, "test") for pmid in question.pmids}
    return [document for document in read_abstracts(data) if document.id not in cited_by_test]


def retrieve(questions: Sequence[LabelledQuestion], documents: Iterable[Document]) -> list[list[Document]]:
    """What the service would retrieve for each question from a collection of `documents`."""
    with tempfile.TemporaryDirectory() as scratch:
        library = Library(Settings(data_dir=scratch, database_url=None, search_url=None))
        try:
            library.upsert("abstracts", documents)
            hits = (library.search("abstracts", question.text, DOCUMENTS_RETRIEVED) for question in questions)
            return [[hit.document for hit in found] for found in hits]
        finally:
            library.close()
