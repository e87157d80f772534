import json
import random

import pytest

from benchmarks.thaker import __main__ as command
from benchmarks.thaker import models, transfer

DRUGS = [f"{stem}inib" for stem in ("imat", "dasat", "nilot", "bosut", "ponat", "erlot")]
TARGETS = [f"{stem}ase" for stem in ("kin", "lip", "amyl", "lact", "ure", "catal")]


def fact(number):
    return f"In adults, {DRUGS[number % 6]} inhibits {TARGETS[number % 6]}. The trials enrolled 40 adults."


def question(number):
    return f"Which enzyme does {DRUGS[number % 6]} inhibit?"


@pytest.fixture
def data(tmp_path):
    """The data folder in miniature. Abstracts 1 to 6 are cited in training, and 6 by a test question too."""

    def write(name, *records):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("\n".join(each if isinstance(each, str) else json.dumps(each) for each in records))

    def bioasq(number):
        snippets = [{"text": fact(number), "document": f"pubmed/{number}"}]
        answer = TARGETS[number % 6]
        return {"id": number, "type": "factoid", "body": question(number), "exact_answer": answer, "snippets": snippets}

    write("bioasq/early.json", {"questions": [bioasq(number) for number in range(1, 7)]})
    for edition in range(4, 13):
        write(f"bioasq/golden/{edition}B1_golden.json", {"questions": [bioasq(6 if edition == 12 else 7 + edition)]})
    pairs = [{"id": at, "question": question(at), "answer": TARGETS[at], "context": fact(at)} for at in range(6)]
    for name in ("squad/train-v1.1.jsonl", "squad/dev-v1.1.jsonl", "default.jsonl"):
        write(name, *pairs)
    write("pubmed/abstracts.jsonl", *({"pmid": str(at), "abstract": fact(at) * 3} for at in range(1, 7)))
    generator = random.Random(0)
    words = "in adults inhibits the trial which enzyme does inhibit , . ?"
    write("vectors/glove.txt", *(word + "".join(f" {generator.random()}" for _ in range(50)) for word in words.split()))
    return tmp_path


def test_the_experiment_runs_whole_and_a_second_run_trains_nothing(data, monkeypatch, capsys):
    arguments = [data, data / "work", "--scale", 0.002, "--default-pairs", data / "default.jsonl"]
    monkeypatch.setattr("sys.argv", ["thaker", *map(str, arguments), "tagging", "lexical-type", "transfer"])
    command.main()
    first = capsys.readouterr().out
    assert first.count("| SQuAD") == 8
    assert "| BioASQ |" in first
    written = "".join(path.read_text() for path in data.glob("work/*/pairs-*.jsonl"))
    assert DRUGS[1] in written
    assert DRUGS[0] not in written

    for module in (models, transfer):
        monkeypatch.delattr(module, "train_recurrent_reader")
    command.main()
    assert capsys.readouterr().out == first
