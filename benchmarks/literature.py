"""Factoid questions answered from a collection, beside Haystack."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.metrics import bootstrap, paired_bootstrap
from app.evaluation.splits import read_split
from benchmarks.peer import Haystack
from benchmarks.server import medspan, serve
from benchmarks.suite import Run, Trial, ask_in_turn, column
from benchmarks.tables import table
from training.data_folder import read_articles

COLLECTION = "pubmed"


def abstracts(run: Run) -> str:
    documents = read_articles(run.abstracts)
    held = {document.id for document in documents}
    citing = [question for question in read_split(run.data, run.split, "factoid") if held & set(question.pmids)]
    ours, theirs = _compare(run, [run.abstracts], documents, citing[: run.limit])
    our_times, their_times = _latencies(ours), _latencies(theirs)
    timings = [
        [f"{value:,.0f} ms" for value in our_times],
        [f"{value:,.0f} ms" for value in their_times],
        [f"ratio {value:.1f}" for value in their_times / our_times],
    ]
    rows = [accuracy + timing for accuracy, timing in zip(_accuracy_rows(ours, theirs), timings, strict=True)]
    return _caption(ours, documents) + table(["System", "MRR", "Median latency", "p99 latency"], rows)


def excerpts(run: Run) -> str:
    files = [run.abstracts, run.excerpts]
    documents = [document for file in files for document in read_articles(file)]
    ours, theirs = _compare(run, files, documents, read_split(run.data, run.split, "factoid")[: run.limit])
    return _caption(ours, documents) + table(["System", "MRR"], _accuracy_rows(ours, theirs))


def _compare(
    run: Run, files: Sequence[Path], documents: Sequence[Document], questions: Sequence[LabelledQuestion]
) -> tuple[list[Trial], list[Trial]]:
    medspan(run.scratch, "ingest", *files, "--collection", COLLECTION)
    with serve(run.scratch) as server:
        ours = ask_in_turn(run, "medspan", partial(server.ranked, collection=COLLECTION), questions)
    return ours, ask_in_turn(run, "Haystack", Haystack(documents).ranked, questions)


def _latencies(trials: Sequence[Trial]) -> np.ndarray:
    return np.percentile([trial.seconds * 1000 for trial in trials], [50, 99])


def _accuracy_rows(ours: Sequence[Trial], theirs: Sequence[Trial]) -> list[list[str]]:
    our_ranks, their_ranks = column(ours, "mrr"), column(theirs, "mrr")
    return [
        ["medspan", str(bootstrap(our_ranks))],
        ["Haystack", str(bootstrap(their_ranks))],
        ["difference", str(paired_bootstrap(our_ranks, their_ranks))],
    ]


def _caption(trials: Sequence[Trial], documents: Sequence[Document]) -> str:
    return f"{len(trials)} questions, {len(documents):,} documents.\n\n"
