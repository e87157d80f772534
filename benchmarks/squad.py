"""The bare reader on SQuAD 2.0 dev, against its model card."""

import gzip
import json
import random
from pathlib import Path

from app.errors import NotFound
from benchmarks.server import medspan
from benchmarks.suite import Run
from benchmarks.tables import table

_READER = "tinyroberta-squad2"
_MODEL_CARD = {"em": 78.69, "f1": 81.92}


def run(run: Run) -> str:
    files = sorted(run.data.glob("squad/dev-v2.0*.json.gz"))
    if not files:
        raise NotFound("data_not_found", f"{run.data} has no squad/dev-v2.0.json.gz.")
    file = _sample(files[0], run.limit, run.scratch) if run.limit else files[0]
    report = json.loads(medspan(run.scratch, "evaluate", file, "--reader-only", "--json", reader=_READER))
    measured = {name: 100 * report["metrics"][name]["mean"] for name in _MODEL_CARD}
    rows: list[list[object]] = [
        [f"`{_READER}` in medspan", *(f"{value:.2f}" for value in measured.values())],
        ["its model card", *_MODEL_CARD.values()],
        ["difference", *(f"{measured[name] - published:+.2f}" for name, published in _MODEL_CARD.items())],
    ]
    return f"{report['questions']:,} questions.\n\n" + table(["Reader", "EM", "F1"], rows)


def _sample(file: Path, size: int, folder: Path) -> Path:
    articles = json.loads(gzip.decompress(file.read_bytes()))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    singles = [paragraph | {"qas": [question]} for paragraph in paragraphs for question in paragraph["qas"]]
    random.Random(0).shuffle(singles)
    sample = folder / "squad.json"
    sample.write_text(json.dumps({"data": [{"paragraphs": singles[:size]}]}))
    return sample
