"""Search quality on SciFact, over HTTP."""

import csv
import gzip
import json
from collections import defaultdict

from app.evaluation.metrics import bootstrap, ndcg
from benchmarks.server import medspan, serve
from benchmarks.suite import Run
from benchmarks.tables import table

_DEPTH = 10


def run(run: Run) -> str:
    folder = run.data / "scifact"
    # SciFact has no dev split, so a trial run takes the one that the analyser was tuned on.
    split = "test" if run.split == "test" else "train"
    gains: dict[str, dict[str, float]] = defaultdict(dict)
    with (folder / f"qrels/{split}.tsv").open(encoding="utf-8") as qrels:
        for row in csv.DictReader(qrels, delimiter="\t"):
            gains[row["query-id"]][row["corpus-id"]] = float(row["score"])
    with gzip.open(folder / "queries.jsonl.gz") as lines:
        claims = {row["_id"]: row["text"] for row in map(json.loads, lines)}

    report = json.loads(medspan(run.scratch, "ingest", folder / "corpus.jsonl.gz", "--json"))
    scores = []
    with serve(run.scratch) as server:
        for claim in list(gains)[: run.limit]:
            hits = server.post("/retrieve", {"query": claims[claim], "top_k": _DEPTH})["hits"]
            scores.append(ndcg([hit["document_id"] for hit in hits], gains[claim], _DEPTH))
    caption = f"SciFact {split}: {len(scores)} claims, {report['added']:,} abstracts.\n\n"
    return caption + table(["System", f"nDCG@{_DEPTH}"], [["medspan", bootstrap(scores)]])
