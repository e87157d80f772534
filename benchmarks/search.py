"""Search beside bm25s and rank-bm25: quality on SciFact, and speed there and on two larger collections."""

import csv
import gzip
import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

import Stemmer
from rank_bm25 import BM25Okapi

from app.corpus.documents import Document
from app.corpus.engine import query_terms
from app.corpus.export import as_json
from app.corpus.formats import read_sources
from app.corpus.search_index import SearchIndex
from app.evaluation.metrics import bootstrap, ndcg
from app.evaluation.splits import read_split
from app.text import terms
from benchmarks.server import medspan, serve
from benchmarks.suite import Run
from benchmarks.synthetic_pubmed import papers
from benchmarks.tables import duration, table

_DEPTH = 10
_SIZES, _SIZES_IN_A_TRIAL = (20_000, 200_000), (20_000,)
# At ten times this, rank-bm25 takes gigabytes.
_MOST_FOR_RANK_BM25 = 20_000
_STEMMER = Stemmer.Stemmer("english")

Search = Callable[[str], list[str]]
# The seconds that indexing took, and the search.
System = Iterator[tuple[float, Search]]


def run(run: Run) -> str:
    claims, gains = _claims(run)
    scifact = [each for each in read_sources([run.data / "scifact/corpus.jsonl.gz"]) if isinstance(each, Document)]
    questions = [each.text for each in read_split(run.data, "dev", "factoid")][: run.limit]
    with _bm25s(scifact[:100], run.scratch) as (_, search):  # numba compiles, untimed.
        search(claims[0])
    rows = _compare("SciFact", scifact, run.scratch / "scifact", claims, gains)
    for size in _SIZES_IN_A_TRIAL if run.limit else _SIZES:
        rows += _compare("PubMed", list(papers(run.abstracts, size)), run.scratch / str(size), questions)
    peers = ", ".join(f"{name} {version(name)}" for name in ("bm25s", "numba", "rank-bm25"))
    header = ["Abstracts", "System", "Indexing", "Median query", f"nDCG@{_DEPTH}"]
    return f"{len(claims)} claims and {len(questions)} questions; {peers}.\n\n" + table(header, rows)


def _claims(run: Run) -> tuple[list[str], list[dict[str, float]]]:
    # SciFact has no dev split, so a trial run takes the one that the analyser was tuned on.
    split = "test" if run.split == "test" and not run.limit else "train"
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    with (run.data / f"scifact/qrels/{split}.tsv").open(encoding="utf-8") as qrels:
        for row in csv.DictReader(qrels, delimiter="\t"):
            gains[row["query-id"]][row["corpus-id"]] = float(row["score"])
    with gzip.open(run.data / "scifact/queries.jsonl.gz") as lines:
        texts = {row["_id"]: row["text"] for row in map(json.loads, lines)}
    return [texts[claim] for claim in gains][: run.limit], list(gains.values())[: run.limit]


def _compare(
    label: str, corpus: list[Document], folder: Path, queries: list[str], gains: Sequence[dict[str, float]] = ()
) -> list[list[object]]:
    folder.mkdir()
    systems = {"medspan's index": _index, "medspan over HTTP": _service, "bm25s": _bm25s, "rank-bm25": _rank_bm25}
    if len(corpus) > _MOST_FOR_RANK_BM25:
        del systems["rank-bm25"]
    rows: list[list[object]] = []
    for name, system in systems.items():
        with system(corpus, folder) as (indexing, search):
            search("a warm start")
            times, found = zip(*(_timed(partial(search, query)) for query in queries), strict=True)
        quality = bootstrap([ndcg(*pair, _DEPTH) for pair in zip(found, gains, strict=True)]) if gains else ""
        rows.append([f"{label}, {len(corpus):,}", name, duration(indexing), duration(median(times)), quality])
    return rows


def _timed(work: Callable[[], Any]) -> tuple[float, Any]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


@contextmanager
def _index(corpus: list[Document], folder: Path) -> System:
    terms._terms_by_word.clear()  # The peers start cold too.
    index = SearchIndex(folder / "index")
    seconds, _ = _timed(lambda: index.rebuild(enumerate(corpus), revision=1))
    yield seconds, lambda query: [corpus[key].id for key, _ in index.search(query_terms(query), _DEPTH, None) or ()]


@contextmanager
def _service(corpus: list[Document], folder: Path) -> System:
    def search(query: str) -> list[str]:
        return [hit["document_id"] for hit in server.post("/retrieve", {"query": query, "top_k": _DEPTH})["hits"]]

    with (folder / "corpus.jsonl").open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(as_json(document)) + "\n" for document in corpus)
    seconds, _ = _timed(lambda: medspan(folder / "store", "ingest", file.name))
    with serve(folder / "store") as server:
        yield seconds, search


@contextmanager
def _bm25s(corpus: list[Document], _: Path) -> System:
    import bm25s

    def search(query: str) -> list[str]:
        found = model.retrieve(_words([query], return_ids=False), k=_DEPTH, show_progress=False).documents[0]
        return [corpus[number].id for number in found]

    model = bm25s.BM25(backend="numba")
    yield _timed(lambda: model.index(_words(_texts(corpus)), show_progress=False))[0], search


@contextmanager
def _rank_bm25(corpus: list[Document], _: Path) -> System:
    def search(query: str) -> list[str]:
        return [each.id for each in model.get_top_n(_words([query], return_ids=False)[0], corpus, _DEPTH)]

    seconds, model = _timed(lambda: BM25Okapi(_words(_texts(corpus), return_ids=False)))
    yield seconds, search


def _texts(corpus: list[Document]) -> list[str]:
    return [f"{document.title or ''} {document.text}" for document in corpus]


def _words(texts: list[str], return_ids: bool = True) -> Any:
    """bm25s's own tokeniser, with its stop words and medspan's stemmer. rank-bm25 has none."""
    import bm25s

    return bm25s.tokenize(texts, stemmer=_STEMMER, return_ids=return_ids, show_progress=False)
