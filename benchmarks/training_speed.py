"""An epoch of `medspan-train reader`, from launch to exit, beside transformers' Trainer on the same rows."""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from app.evaluation.datasets import read_labelled, read_records
from app.inference.bundle import TOKENIZER_FILE
from app.inference.catalogue import find_bundle
from app.inference.pairs import PairEncoder
from benchmarks.suite import Run
from benchmarks.tables import duration, table
from training.readers.examples import LabelledRow, make_examples

_BASE = "deepset/tinyroberta-squad2"
_RANK = 16
_SIZES = (20, 250)
# The Trainer's default. Larger batches spend more on padding.
_PEER_ROWS_A_STEP = 8


def run(run: Run) -> str:
    files = sorted(run.data.glob("bioasq/golden/[4-9]B*.json"))
    factoids = [each for path in files for each in read_records(path)[0]["questions"] if each["type"] == "factoid"]
    random.Random(0).shuffle(factoids)
    lines = []
    for size in [run.limit] if run.limit else _SIZES:
        folder = run.scratch / str(size)
        folder.mkdir()
        questions, job = folder / "questions.json", folder / "rows.json"
        questions.write_text(json.dumps({"questions": factoids[:size]}))
        rows = _rows(questions)
        job.write_text(json.dumps(_peer_job(rows)))
        options = ["--base", _BASE, "--rank", _RANK, "--epochs", 1, "--out", folder / "ours"]
        ours = _timed(folder, "-c", "from training.cli.main import main; main()", "reader", questions, *options)
        theirs = _timed(folder, "-m", "benchmarks.stock_trainer", _BASE, job, folder / "theirs")
        tokens = sum(len(each.row.token_ids) for each in rows)
        lines += [
            [f"{size} ({tokens:,} tokens)", "medspan", *map(duration, ours)],
            ["", "transformers", *map(duration, theirs)],
            ["", "ratio", *(f"{peer / own:.1f}" for own, peer in zip(ours, theirs, strict=True))],
        ]
    return table(["Questions", "System", "Wall time", "CPU time"], lines)


def _rows(questions: Path) -> list[LabelledRow]:
    """Those that `medspan-train reader` trains on."""
    bundle = find_bundle(Path(_BASE).name)
    encoder = PairEncoder(bundle.file(TOKENIZER_FILE).read_text("utf-8"), bundle.manifest.config["max_tokens"])
    return [row for each in make_examples(read_labelled(questions), encoder) if each.labelled for row in each.rows]


def _peer_job(rows: Sequence[LabelledRow]) -> dict[str, object]:
    """Its loss takes one answer a row. The first token stands for none."""
    from training.loop import has_bfloat16, training_device

    device = training_device()
    labels = (each.answers[0] if each.answers else (0, 0) for each in rows)
    return {
        "rank": _RANK,
        "arguments": {
            "per_device_train_batch_size": _PEER_ROWS_A_STEP,
            "bf16": has_bfloat16(device),
            "use_cpu": device.type == "cpu",
        },
        "rows": [
            {"input_ids": each.row.token_ids, "start_positions": start, "end_positions": end}
            for each, (start, end) in zip(rows, labels, strict=True)
        ],
    }


def _timed(cache: Path, *arguments: object) -> tuple[float, float]:
    """The wall and CPU time of a new Python process, which has no checkpoint to resume."""
    # Importing `training.loop` has limited oneDNN's caches, which the peer would not have done.
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_CACHE_CAPACITY")}
    environment |= {"MEDSPAN_CACHE_DIR": str(cache), "HF_HUB_DISABLE_TELEMETRY": "1"}
    started, before = time.perf_counter(), os.times()
    result = subprocess.run([sys.executable, *map(str, arguments)], env=environment, capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(result.stderr)
    after = os.times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - started, used
