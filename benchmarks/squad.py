"""The bare reader on SQuAD 2.0 dev, against its model card."""

import gzip
import json
import random
from pathlib import Path

from app.errors import NotFound
from app.inference.catalogue import DEFAULT_BUNDLES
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
    plain, adapted = (_scores(run, file, reader) for reader in (_READER, DEFAULT_BUNDLES["reader"]))
    rows: list[list[object]] = [
        [f"`{_READER}` in medspan", *(f"{value:.2f}" for value in plain.values())],
        ["its model card", *_MODEL_CARD.values()],
        ["difference", *(f"{plain[name] - published:+.2f}" for name, published in _MODEL_CARD.items())],
        [f"`{DEFAULT_BUNDLES['reader']}`, adapted to BioASQ", *(f"{value:.2f}" for value in adapted.values())],
    ]
    return table(["Reader", "EM", "F1"], rows)


def _scores(run: Run, file: Path, reader: str) -> dict[str, float]:
    report = json.loads(medspan(run.scratch, "evaluate", file, "--reader-only", "--json", reader=reader))
    return {name: 100 * report["metrics"][name]["mean"] for name in _MODEL_CARD}


def _sample(file: Path, size: int, folder: Path) -> Path:
    articles = json.loads(gzip.decompress(file.read_bytes()))["data"]
    paragraphs = [paragraph for article in articles for paragraph in article["paragraphs"]]
    singles = [paragraph | {"qas": [question]} for paragraph in paragraphs for question in paragraph["qas"]]
    random.Random(0).shuffle(singles)
    sample = folder / "squad.json"
    sample.write_text(json.dumps({"data": [{"paragraphs": singles[:size]}]}))
    return sample
