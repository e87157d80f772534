import gzip
import json
import random

from typer.testing import CliRunner

from app.answering.analysis import QuestionAnalyser
from app.inference.bundle import Bundle
from training.cli.main import cli


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


def test_trains_a_bundle_that_serves_and_leaves_out_held_out_questions(tmp_path, terminology):
    generator = random.Random(0)
    words = ["".join(generator.choices("abcdefgh", k=6)) for _ in range(100)]
    trec = [f"{start} {word} ?" for word in words[:10] for start in ("NUM:count How many", "HUM:ind Who saw")]
    write(tmp_path / "question-types/train_5500.label", "\n".join([*trec, "LOC:other Where is it ?"]))
    write(tmp_path / "question-types/TREC_10.label", "NUM:count How many cats ?\nLOC:other Where is it ?")
    marked = [("a1", "Which drug is best?", "drug", "T121"), ("10b0", "Which device is best?", "device", "T074")]
    lines = [{"id": id_, "question": q, "annotations": [{"type": t, "headword": h}]} for id_, q, h, t in marked]
    write(tmp_path / "question-types/biomedlat.jsonl", "\n".join(map(json.dumps, lines)))
    for number, name in enumerate(["early", *(f"golden/{edition}B1_golden" for edition in range(4, 13))], 3):
        asked = [(f"Which drug treats {word}?", "aspirin") for word in words[number : number + 2]]
        asked += [(f"Which disease has {word}?", "gout") for word in words[number : number + 2]]
        questions = [
            {"id": f"{number}b{index}", "type": "factoid", "body": body, "exact_answer": [[answer]], "snippets": []}
            for index, (body, answer) in enumerate(asked)
        ]
        write(tmp_path / f"bioasq/{name}.json", json.dumps({"questions": questions}))
    glove = "\n".join(f"{word} {generator.random()} {generator.random()}" for word in words)
    write(tmp_path / "vectors/glove.6B.50d.top50k.txt.gz", glove)
    abstract = {"title": "", "abstract": " ".join(generator.choices(words, k=2000))}
    write(tmp_path / "pubmed/abstracts.jsonl.gz", json.dumps(abstract))

    CliRunner().invoke(cli, ["analyser", str(tmp_path), "--out", str(tmp_path / "out")], catch_exceptions=False)

    bundle = Bundle.open(tmp_path / "out")
    analyser = QuestionAnalyser(bundle, terminology)
    assert analyser.analyse("How many dogs?").coarse == "numeric"
    found = analyser.analyse("Which disease has spots?")
    assert max(found.group_probabilities, key=found.group_probabilities.get) == "DISO"
    assert "location" not in found.coarse_probabilities
    assert "DEVI" not in found.group_probabilities
    assert bundle.manifest.scores["coarse_trec_10"] == 0.5
