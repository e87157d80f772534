"""What the GPU check passes and fails. docs/gpu.md has the command that rehearses the whole of it."""

import os
import sys
import time

import pytest

from app.errors import MedspanError
from app.evaluation.datasets import LabelledQuestion
from benchmarks import __main__ as runner
from benchmarks.gpu import speed
from benchmarks.gpu.agreement import Agreement, agreement, statement
from benchmarks.gpu.speed import Speed, timed
from benchmarks.gpu.verdict import verdict

QUESTIONS = [LabelledQuestion("q", "Which enzyme?", "factoid", (), (("AMPK",),))]


def reply(kind, **scores):
    return statement({"type": kind, "answers": [{"text": text, "score": score} for text, score in scores.items()]})


@pytest.mark.parametrize(
    ("kind", "found", "agrees"),
    [
        ("factoid", {"a": 0.905, "c": 0.1}, True),
        ("factoid", {"a": 0.92, "b": 0.5}, False),
        ("factoid", {"a": float("nan")}, False),
        ("factoid", {"b": 0.9, "a": 0.9}, False),
        ("factoid", {}, False),
        ("list", {"b": 0.53, "a": 0.9}, True),
        ("list", {"a": 0.9, "b": 0.56}, False),
        ("list", {"a": 0.9}, False),
    ],
)
def test_replies_agree_only_in_both_text_and_score(kind, found, agrees):
    assert agreement(kind, "alone", [reply(kind, a=0.9, b=0.5)], [reply(kind, **found)]).passes == agrees


def test_saying_nothing_on_both_devices_proves_nothing():
    assert not agreement("pairs", "alone", [statement({"pairs": []})], [statement({"pairs": []})]).passes


@pytest.mark.parametrize(
    ("agreed", "total", "per_second", "miss"),
    [(95, 100, 1000, None), (94, 100, 1000, "agree in: list"), (0, 0, 1000, "agree"), (9, 9, 999, "under 10 times")],
)
def test_a_missed_target_fails_and_still_shows_the_figures(agreed, total, per_second, miss):
    speeds = {"one": Speed(50, "9%", [["AMPK"]]), "many": Speed(per_second, "80%", [["AMPK"]])}
    arguments = ("a card", [Agreement("list", agreed, total, 0)], speeds, Speed(100, "30%", [["x", "AMPK"]]), QUESTIONS)
    if miss:
        with pytest.raises(MedspanError, match=f"(?s){miss}.*Questions/s"):
            verdict(*arguments)
    else:
        assert "| many | 1,000.0 | 10.0 | 80% | 1.000 |" in verdict(*arguments)


def test_utilisation_is_the_busiest_cards(tmp_path, monkeypatch):
    tool = tmp_path / "nvidia-smi"
    tool.write_text("#!/bin/sh\necho 0; echo 73; echo [N/A]\n")
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(speed, "_SAMPLE_SECONDS", 0.01)
    result = timed(lambda rounds: time.sleep(0.1 * rounds) or ["a", "b"], 1, 0.3)
    assert result.gpu_busy == "73%" and 0 < result.per_second <= 20


def test_without_a_gpu_the_check_fails_only_if_it_was_asked_for(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(runner, "SUITES", {"gpu": runner.SUITES["gpu"]})
    monkeypatch.setattr(sys, "argv", ["benchmarks", str(tmp_path)])
    runner.main()
    (line,) = capsys.readouterr().err.splitlines()
    assert "needs an NVIDIA GPU" in line
    sys.argv.append("gpu")
    with pytest.raises(SystemExit, match="1"):
        runner.main()
