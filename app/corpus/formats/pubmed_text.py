"""The "Abstract (text)" and "Summary (text)" files that PubMed saves. They have no tags, only an order."""

import re
from collections.abc import Iterator
from typing import Any

from app.corpus.formats.records import Record, Skipped, make_document
from app.corpus.formats.source import MAX_RECORD_BYTES, Source, too_large

_NUMBER = re.compile(r"([0-9]{1,9})([.:]) ")
_IDS = re.compile(r"(?:(?:DOI|PMCID): \S+\s+)*PMID: [0-9]")
_DATE = re.compile(r"\. ([12][0-9]{3})(?=[ ;:.-])")
_NOT_ABSTRACT = re.compile(
    r"Author information:|Collaborators:|©|\([Cc]\) ?[12]|Copyright\b"
    r"|\[Article in |\[No authors listed]|RETRACTED ARTICLE"
    r"|(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern|Corrected and republished)"
    r" (?:in|on|for|of|from) *\n"
)
_AUTHORS = re.compile(
    r"[^,;]+ [A-Z]{1,4}(?: Jr| Sr| [0-9]\w\w)?(?:[(,;]|\.$)|[^.]+(?:Group|Investigators|Consortium)\.$"
)


def read(source: Source) -> Iterator[Record]:
    for line, text in _records(source):
        place = f"{source.place}, line {line}"
        number = _NUMBER.match(text)
        parse = _summary if number and number[2] == ":" else _abstract
        yield parse(place, text[number.end() if number else 0 :])


def _records(source: Source) -> Iterator[tuple[int, str]]:
    """A record starts at a numbered line after a gap: the next number, or any once the last has given its PMID."""
    lines: list[str] = []
    start = size = following = 0
    complete = False
    for index, line in enumerate(source.lines(), 1):
        number = _NUMBER.match(line)
        after_gap = lines[-1:] == [""]
        if (
            number
            and after_gap
            and (complete or (int(number[1]) == following and lines[-2] == "" and _DATE.search(line)))
        ):
            yield start, "\n".join(lines)
            lines = []
        if not lines:
            if line.isspace():
                continue
            start, size, complete, following = index, 0, False, int(number[1]) + 1 if number else 0
        lines.append(line.rstrip())
        complete = complete or "PMID:" in line
        size += len(line)
        if size > MAX_RECORD_BYTES:
            raise too_large(f"the record at line {start}", MAX_RECORD_BYTES)
    if lines:
        yield start, "\n".join(lines)


def _abstract(place: str, text: str) -> Record:
    blocks = [block for block in re.split(r"\n\n+", text.strip()) if block != "RETRACTED ARTICLE"]
    end = next((index for index, block in enumerate(blocks) if _IDS.match(block)), 0)
    if end < 2:
        return Skipped(place, "it lacks a citation, a title or a PMID; save the search in PubMed format instead")
    citation, title = _unwrapped(blocks[0]), _unwrapped(blocks[1])
    body = [_unwrapped(block) for block in blocks[2:end] if not _NOT_ABSTRACT.match(block)]
    metadata = _identifiers(blocks[end])
    if body and _AUTHORS.match(body[0]):
        metadata["authors"] = _authors(body.pop(0))
    if date := _DATE.search(citation):
        metadata |= {"journal": citation[: date.start()], "year": date[1]}
    metadata["retracted"] = bool(re.search(r"^(?:RETRACTED ARTICLE|Retraction in)$", text, re.M)) or None
    return make_document(place, title, "\n\n".join(body), metadata)


def _summary(place: str, text: str) -> Record:
    """`Authors. Title. Journal. 2020 Feb;63(2):1-9. doi: ... PMID: 1; PMCID: PMC2.`"""
    text = _unwrapped(text)
    metadata = _identifiers(text)
    date = _DATE.search(text)
    if not date or "pmid" not in metadata:
        return Skipped(place, "it lacks a date or a PMID; save the search in PubMed format instead")
    before = text[: date.start()]
    authors, _, rest = before.partition(". ")
    if _AUTHORS.match(authors + "."):
        metadata["authors"], before = _authors(authors), rest
    split = max(before.rfind(mark) for mark in (". ", "? ", "! ")) + 1
    metadata |= {"journal": before[split:].strip(), "year": date[1], "retracted": "Retraction in:" in text or None}
    return make_document(place, before[:split], "", metadata)


def _identifiers(text: str) -> dict[str, Any]:
    # Later DOIs are those of errata.
    own = re.sub(r"(?:Erratum|Retraction|Update) (?:in|for|of):.*(?=PMID:)", "", text, count=1)
    found = re.findall(r"\b(PMID|PMCID|DOI): (\S+)", own, re.I)
    return {key.lower(): value.rstrip(".;") for key, value in reversed(found)}


def _authors(text: str) -> list[str]:
    return re.split(r"[,;] ", re.sub(r"\((?:[0-9]+|#)\)", "", text).removesuffix("."))


def _unwrapped(block: str) -> str:
    return " ".join(line.strip() for line in block.splitlines()).strip()
