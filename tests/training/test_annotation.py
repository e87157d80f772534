import json

import pytest
from typer.testing import CliRunner

from app.evaluation.datasets import read_labelled
from training.annotation import find_mentions
from training.cli.main import cli


@pytest.mark.parametrize(
    ("answer", "text", "expected"),
    [
        ("rituximab", "Rituximab, then rituximab.", [("Rituximab", True), ("rituximab", True)]),
        ("IL-6", "IL-6R binds IL6 and IL-6, not IL-60.", [("IL6", False), ("IL-6", True)]),
        ("5", "Of 15, 1.5 or 5.2, five got 5.", [("five", False), ("5", True)]),
        ("WAS", "It was WAS.", [("WAS", True)]),
        ("WAS gene", "It was WAS.", [("WAS", False)]),
        ("aspirin", "🧬 Acetylsalicylic acid helps.", [("Acetylsalicylic acid", False)]),
        ("zorbic lipase", "Zorbic lipase (ZL) or ZL.", [("Zorbic lipase", True), ("ZL", False), ("ZL", False)]),
        ("ZL", "Zorbic lipase (ZL) fell.", [("Zorbic lipase", False), ("ZL", True)]),
        ("PGI2", "PGI(2) rose.", [("PGI(2)", False)]),
        ("", "Nothing.", []),
    ],
)
def test_finds_every_whole_mention(terminology, answer, text, expected):
    found = find_mentions([answer], text, terminology)
    assert [(text[mention.start : mention.end], mention.exact) for mention in found] == expected


def test_annotate_writes_squad_with_abbreviations_from_other_snippets(tmp_path):
    snippets = ["Zorbic lipase (ZL) digests fat.", "The drug blocks ZL.", "Nothing here."]
    question = {"id": "q", "type": "factoid", "body": "Which enzyme?", "exact_answer": [["zorbic lipase"]]}
    source, out = tmp_path / "bioasq.json", tmp_path / "squad.json"
    source.write_text(json.dumps({"questions": [question | {"snippets": [{"text": text} for text in snippets]}]}))
    result = CliRunner().invoke(cli, ["annotate", str(source), "--out", str(out)])
    assert "1 exact and 2 variant mentions" in result.output
    assert [labelled.synonyms for labelled in read_labelled(out)] == [("Zorbic lipase", "ZL"), ("ZL",)]
