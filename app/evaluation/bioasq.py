"""The records of BioASQ's files, which labelled questions and submissions share."""

import json
import re
from dataclasses import dataclass
from typing import Any

Record = dict[str, Any]

_PUBMED_ADDRESS = re.compile(r"(?:^|pubmed[^/]*/)(\d+)/?$")


@dataclass(frozen=True, slots=True)
class Snippet:
    """A stretch of an article's `title` or `abstract`. BioASQ's own files count `end` as Python does."""

    pmid: str
    section: str
    start: int
    end: int
    text: str = ""

    def record(self) -> Record:
        return {
            "document": address_of(self.pmid),
            "text": self.text,
            "offsetInBeginSection": self.start,
            "offsetInEndSection": self.end,
            "beginSection": self.section,
            "endSection": self.section,
        }


def address_of(pmid: str) -> str:
    """BioASQ's evaluator compares addresses as strings, so this old form has to stay."""
    return f"http://www.ncbi.nlm.nih.gov/pubmed/{pmid}"


def pmid_of(address: Any) -> str | None:
    match = _PUBMED_ADDRESS.search(str(address).strip())
    return match[1] if match else None


def cited_pmids(question: Record) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(pmid_of, question.get("documents") or ()))))


def placed_snippets(question: Record) -> tuple[Snippet, ...]:
    """Those that say where they come from."""
    return tuple(filter(None, map(_placed, question.get("snippets") or ())))


def _placed(snippet: Record) -> Snippet | None:
    pmid, section = pmid_of(snippet.get("document")), snippet.get("beginSection")
    start, end = (str(snippet.get(f"offsetIn{side}Section")) for side in ("Begin", "End"))
    if not (pmid and section and start.isdecimal() and end.isdecimal()) or int(end) < int(start):
        return None
    return Snippet(pmid, str(section), int(start), int(end), snippet.get("text") or "")


def text_field(record: Record, field: str) -> str:
    if not isinstance(value := record[field], str):
        raise ValueError(f"the field {field!r} holds {json.dumps(value)[:40]}, not a string")
    return value


def strings_in(value: Any) -> tuple[str, ...]:
    """The distinct non-blank strings in a string, a number or nested lists of them."""
    if isinstance(value, list):
        return tuple(dict.fromkeys(text for item in value for text in strings_in(item)))
    if isinstance(value, dict):
        raise ValueError("an answer is an object, not a string or a list of strings")
    return (text,) if value is not None and (text := str(value).strip()) else ()
