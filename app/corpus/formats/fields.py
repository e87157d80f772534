"""Turns a table's row or a JSON object into a document, by the names of its fields."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from app.corpus.documents import Document
from app.corpus.formats.outline import Outline
from app.corpus.formats.records import Skipped, Unreadable, make_document, noted_ids, parse_pmid
from app.corpus.formats.scripts import untagged
from app.errors import InvalidInput

# In order of preference, compared without case, spaces or punctuation.
USUAL_NAMES = {
    "id": "id documentid docid",
    "title": "title articletitle documenttitle primarytitle papertitle ti",
    "abstract": "abstract abstractnote abstracttext abstracts ab",
    "text": "text fulltext body bodytext contents content pagecontent passage context",
    "pmid": "pmid pubmedid pubmed medlinepmid",
    "doi": "doi di doilink",
    "pmcid": "pmcid pmc",
    "authors": "authors author authornames au",
    "year": "year publicationyear pubyear publishedyear py publicationdate pubdate publishtime issued date",
    "journal": "journal journalbook journaltitle journalname publicationtitle sourcetitle containertitle so",
    "publication_types": "publicationtypes documenttype publicationtype itemtype",
    "retracted": "retracted isretracted",
}
# Web of Science's tags are too terse to trust elsewhere, and its ID holds keywords.
_WEB_OF_SCIENCE = (("id", "UT"), ("pmid", "PM"), ("publication_types", "DT"))
_PLACEHOLDERS = {
    "na",
    "n/a",
    "#n/a",
    "nan",
    "null",
    "none",
    "\\n",
    "-",
    "[no abstract available]",
    "[no author name available]",
}
_INITIALS = re.compile(r".+ (?:[A-Z]\.?-?){1,4}(?: (?:Jr|Sr|[0-9]\w\w)\.?)?|et al\.?")


def check_columns(columns: Mapping[str, str]) -> None:
    if unknown := sorted(set(columns) - set(USUAL_NAMES)):
        raise InvalidInput("unknown_field", f"No field is called {unknown[0]!r}. Use one of {', '.join(USUAL_NAMES)}.")


def match_names(names: Iterable[str], columns: Mapping[str, str]) -> dict[str, str]:
    """For each field that is present, the name that it goes by here."""
    return _match_names(tuple(names), tuple(columns.items()))


@lru_cache(maxsize=64)
def _match_names(names: tuple[str, ...], columns: tuple[tuple[str, str], ...]) -> dict[str, str]:
    free = {_plain(name): name for name in reversed(names)}
    if {"ti", "so", "ut"} <= free.keys():
        columns = _WEB_OF_SCIENCE + columns
    matched = {field: free[_plain(name)] for field, name in columns if _plain(name) in free}
    for field, usual in USUAL_NAMES.items():
        found = [free[name] for name in usual.split() if name in free and free[name] not in matched.values()]
        if found:
            matched.setdefault(field, found[0])
    return matched


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def has_content(matched: Mapping[str, str]) -> bool:
    return any(field in matched for field in ("title", "abstract", "text"))


def require_content(names: Iterable[str], columns: Mapping[str, str]) -> dict[str, str]:
    names = list(names)
    matched = match_names(names, columns)
    missing = [name for field, name in columns.items() if field not in matched]
    if has_content(matched) and not missing:
        return matched
    present = ", ".join(repr(name[:40]) for name in names[:20]) or "none"
    if missing:
        raise Unreadable(f"it has no column {missing[0]!r}; its columns are {present}")
    remedy = "name one with --column text=NAME, or ?column=text=NAME"
    raise Unreadable(f"no column is a title, abstract or text (it has {present}); {remedy}")


def document_from_fields(place: str, record: Mapping[str, Any], matched: Mapping[str, str]) -> Document | Skipped:
    """Fields that medspan doesn't know are kept as metadata, under their own names."""
    found = {field: record[name] for field, name in matched.items() if not _is_blank(record.get(name))}
    metadata = {name: value for name, value in record.items() if name not in matched.values()}
    title, abstract, text = (_prose(found.pop(field, "")) for field in ("title", "abstract", "text"))
    title, abstract = untagged(title), untagged(abstract)
    outline = Outline()
    if abstract not in text:
        outline.add(abstract, "Abstract" if text else None)
    outline.add(text)
    own_id = re.sub(r"^([0-9]+)\.0$", r"\1", str(found.pop("id", "")).strip())  # pandas writes 1.0 for 1.
    found = _zotero_ids(metadata, use_link=not own_id) | found
    if own_id and ("pmid" in found or "doi" in found):
        metadata["id"] = own_id
    if "year" in found and not re.fullmatch(r"[0-9]{4}(\.0)?", str(found["year"])):
        metadata.setdefault("date", found["year"])
    for field in found.keys() & {"authors", "publication_types"}:
        found[field] = split_names(found[field])
    if "retracted" in found:
        found["retracted"] = str(found["retracted"]).strip().lower() in ("true", "yes", "y", "1", "1.0", "retracted")
    if "journal" in found:
        found["journal"] = _name(found["journal"])
    return make_document(place, title, outline.text, metadata | found, outline.parts, own_id)


def _zotero_ids(fields: Mapping[str, Any], use_link: bool) -> dict[str, str]:
    ids: dict[str, str] = {}
    for name, value in fields.items():
        if name.lower() in ("extra", "note"):
            # Its CSV runs the lines of Extra together.
            ids |= noted_ids(str(value), anywhere=name.lower() == "extra")
        elif use_link and name.lower() == "url" and "pubmed" in str(value) and (pmid := parse_pmid(str(value))):
            ids.setdefault("pmid", pmid)
    return ids


def _is_blank(value: Any) -> bool:
    return value is None or (isinstance(value, str) and (not value.strip() or value.strip().lower() in _PLACEHOLDERS))


def _prose(value: Any) -> str:
    """Abstracts also come as lists of sentences, or as objects of labelled parts."""
    if isinstance(value, list):
        return " ".join(filter(None, map(_prose, value)))
    if isinstance(value, dict):
        if "text" in value:
            return _prose(value["text"])
        return "\n\n".join(f"{label}: {_prose(part)}" for label, part in value.items())
    return "" if value is None else str(value).strip()


def split_names(value: Any) -> list[str]:
    if not isinstance(value, str):
        return [name for name in map(_name, value if isinstance(value, list) else [value]) if name]
    names = [name.strip() for name in re.split(r"[;|\n]", value) if name.strip()]
    # A comma parts the names in PubMed's "Ng A, Li B.", but lies inside the one name "Ng, Ann".
    listed = [name.strip() for name in value.strip().removesuffix(".").split(", ")]
    if len(names) == 1 and (len(listed) > 2 or _INITIALS.fullmatch(listed[0])):
        return listed
    return names


def _name(value: Any) -> str:
    if isinstance(value, dict):
        keys = ("name", "literal", "title", "family", "last", "given", "first")
        value = " ".join(str(value[key]) for key in keys if value.get(key)) or " ".join(map(str, value.values()))
    return _prose(value)
