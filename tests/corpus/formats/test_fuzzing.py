"""Seeded damage to a sample of each format. FUZZ_ROUNDS=20000 makes a long run."""

import gzip
import json
import os
import random
import time

import pytest

from app.corpus.documents import Document
from app.corpus.formats import Skipped
from app.corpus.formats.archives import UNEXPECTED
from tests.corpus.formats import samples
from tests.corpus.formats.test_tables import FORMS

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "100"))
MARKUP = "<AbstractText Label='A'>10<sup>6</sup><math><msup><mi>x</mi><mn>2</mn></msup></math></AbstractText>"
SNIPPET = {"text": "A", "document": "http://www.ncbi.nlm.nih.gov/pubmed/5", "offsetInBeginSection": 1}
EXPORTED = {"id": "a", "text": "A", "title": None, "metadata": {"year": 1}, "parts": [{"start": 0, "page": 1}]}
SEEDS = {name: FORMS[name] for name in ("plain.csv", "plain.tsv", "unicode.txt", "book.xlsx", "wrapped.json")} | {
    "pubmed.xml": samples.pubmed_set(samples.pubmed_article(1, abstract=MARKUP), samples.pubmed_article(2)),
    "jats.nxml": samples.JATS,
    "endnote.xml": samples.ENDNOTE_XML,
    "a.nbib": samples.MEDLINE,
    "a.ris": samples.RIS,
    "abstract.txt": samples.ABSTRACT_TEXT,
    "summary.txt": samples.SUMMARY_TEXT,
    "a.html": samples.HTML,
    "a.md": samples.MARKDOWN,
    "a.docx": samples.docx(samples.DOCX_BODY),
    "a.pdf": samples.pdf(["doi:10.1000/a1", "Given 10^{6} treat-", "ments"], samples.SCANNED_PAGE, title="A b"),
    "bioasq.json": json.dumps({"questions": [{"snippets": [SNIPPET, SNIPPET]}]}),
    "squad.json": json.dumps({"data": [{"title": "A", "paragraphs": [{"context": "B"}]}]}),
    "export.jsonl": json.dumps(EXPORTED) + "\n" + FORMS["lines.json"],
    "a.zip": samples.zipped({"a.ris": samples.RIS, "b.nbib.gz": gzip.compress(samples.MEDLINE.encode(), mtime=0)}),
}
TOKENS = [
    b"\0",
    b"\xff",
    b"\n",
    b"\n\n",
    b'"',
    b"<",
    b"&e;",
    b"<!--",
    b"null",
    b"[]",
    b"{}",
    b"-1",
    b"1e999",
    b"9" * 5000,
]


def damaged(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        start, other = chance.randrange(len(content) + 1), chance.randrange(len(content) + 1)
        piece = content[other : other + chance.randint(1, 60)]
        new = chance.choice([b"", chance.choice(TOKENS), chance.randbytes(1), piece, piece * 200])
        content[start : start + chance.choice([0, len(new), 1, 5, 40])] = new
    return bytes(content)


def retyped(value, chance):
    """Valid JSON of the wrong shape, which damage to bytes seldom makes."""
    if chance.random() < 0.1:
        return chance.choice([None, 1, -0.5, True, "", "x", [], [None], [[1]], {}, {"text": {}}])
    if isinstance(value, dict):
        return {key: retyped(item, chance) for key, item in value.items()}
    return [retyped(item, chance) for item in value] if isinstance(value, list) else value


def mutant(name, chance):
    seed = SEEDS[name].encode() if isinstance(SEEDS[name], str) else SEEDS[name]
    if ".json" in name and chance.random() < 0.5:
        return "\n".join(json.dumps(retyped(json.loads(line), chance)) for line in seed.splitlines())
    if name.endswith((".docx", ".xlsx")) and chance.random() < 0.7:
        parts = samples.unzipped(seed)
        part = chance.choice(sorted(parts))
        return samples.zipped(parts | {part: damaged(parts[part], chance)})
    return damaged(seed, chance)


@pytest.mark.parametrize("name", SEEDS)
def test_damage_gives_documents_or_causes_and_never_a_crash_or_a_hang(read, name):
    for number in range(ROUNDS):
        started = time.process_time()
        records = read(name, mutant(name, random.Random(f"{name} {number}")))
        assert records and time.process_time() - started < 2, number
        for record in records:
            if isinstance(record, Skipped):
                assert UNEXPECTED not in record.cause, (number, record.cause)
                assert f"{record.place}{record.cause}".encode()
            elif isinstance(record, Document):
                assert record.id and json.dumps([record.text, record.metadata], allow_nan=False)


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.html", "a.xml"])
@pytest.mark.parametrize("unit", ["\n", "1. J. 2020 ", "1: a\n", "<meta ", 'a","b\n', "<!--", "<PubmedArticle>"])
def test_repetition_does_not_take_quadratic_time(read, name, unit):
    started = time.process_time()
    assert read(name, unit * (70_000 // len(unit)))
    assert time.process_time() - started < 2
