"""`python -m benchmarks.transfer DATA_FOLDER WORK_FOLDER bioasq|covid` adapts the plain reader on synthetic pairs.

It takes hours on a CPU, so it is not among the suites. Run it again to resume it.
"""

import argparse
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from app.answering.finding import Finder
from app.answering.pooling import pool
from app.corpus.documents import Document
from app.corpus.formats import read_sources
from app.evaluation.datasets import LabelledQuestion, read_labelled
from app.evaluation.metrics import paired_bootstrap, reciprocal_rank, squad_scores
from app.evaluation.splits import read_split
from app.service import Service
from app.settings import Settings
from benchmarks.tables import table
from training.adaptation.command import adapt
from training.adaptation.pairs import Request
from training.answer_places import cited_pmids

_PLAIN_READER = "tinyroberta-squad2"
_COVID_SAMPLE = 400

Splits = dict[str, Sequence[LabelledQuestion]]


def bioasq(data: Path) -> tuple[list[Document], Splits]:
    """The abstracts that training questions cite, and no dev or test question."""
    cited = cited_pmids(read_split(data, "train")) - cited_pmids(read_split(data, "dev") + read_split(data, "test"))
    records = read_sources([data / "pubmed/abstracts.jsonl.gz"])
    abstracts = [each for each in records if isinstance(each, Document) and each.metadata.get("pmid") in cited]
    return abstracts, {"dev": read_split(data, "dev", "factoid"), "test": read_split(data, "test", "factoid")}


def covid(data: Path) -> tuple[list[Document], Splits]:
    """The papers themselves, as a user's collection would be."""
    questions = read_labelled(data / "covid-qa/200423_covidQA.json.gz")
    papers = dict.fromkeys(question.passages[0].text for question in questions)
    random.Random(0).shuffle(questions)
    splits: Splits = {"dev": questions[_COVID_SAMPLE : 2 * _COVID_SAMPLE], "test": questions[:_COVID_SAMPLE]}
    return [Document(str(number), text) for number, text in enumerate(papers)], splits


def scores(settings: Settings, questions: Sequence[LabelledQuestion], by_f1: bool) -> list[float]:
    """Without the reranker, which has learnt from BioASQ's labels, dev included."""
    finder, values = Finder(settings), []
    for question in questions:
        ranked = [answer.text for answer in pool(finder.read(finder.select(question.text, question.passages)))] or [""]
        gold = question.synonyms
        values.append(squad_scores(ranked[0], gold)["f1"] if by_f1 else reciprocal_rank(ranked, gold))
    return values


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.transfer", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder described in docs/benchmarks/data.md")
    parser.add_argument("work", type=Path, help="a folder for the collection, pairs and bundles")
    parser.add_argument("domain", choices=["bioasq", "covid"])
    parser.add_argument("--teacher", help="a reader trained without dev")
    parser.add_argument("--long-answers", type=float)
    parser.add_argument("--pairs", type=int, default=3000)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--limit", type=int, metavar="N", help="a trial run on N questions")
    options = parser.parse_args()
    documents, splits = {"bioasq": bioasq, "covid": covid}[options.domain](options.data)
    plain = Settings(data_dir=options.work, reader=_PLAIN_READER)
    readers = [plain]
    with Service(plain) as service:
        if options.domain not in [each.name for each in service.library.collections()]:
            service.library.upsert(options.domain, documents)
        for seed in range(options.seeds):
            request = Request(options.domain, 1e6, options.pairs, options.long_answers, None, options.teacher, seed)
            readers.append(plain.model_copy(update={"reader": str(adapt(service, request, [], None).new[0].folder)}))
    rows = []
    for split, questions in splits.items():
        before, *after = (scores(each, questions[: options.limit], options.domain == "covid") for each in readers)
        by_seed = ", ".join(f"{np.mean(each):.3f}" for each in after)
        rows.append([split, f"{np.mean(before):.3f}", by_seed, paired_bootstrap(np.mean(after, axis=0), before)])
    print(table(["Split", "Plain", "Adapted, by seed", "Mean gain"], rows))


if __name__ == "__main__":
    main()
