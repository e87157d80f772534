"""Which documents a search may return. The index and `Filters.matches` compare the same labels, so they agree."""

import unicodedata
from collections.abc import Iterable
from functools import cached_property
from hashlib import blake2b
from typing import Annotated, Any, Self

from pydantic import ConfigDict, Field, model_validator

from app.corpus.documents import Document, bare_doi, is_retracted
from app.request_model import RequestModel

_Value = str | bool | int | float
_Year = Annotated[int, Field(ge=0, le=9999)]
_LISTS = (list, tuple)
_LONGEST_LABEL = 200


class Filters(RequestModel):
    """Every key must hold, and any value in a list. Metadata is compared whole, in any letter case."""

    model_config = ConfigDict(frozen=True, json_schema_extra={"examples": [{}]})

    ids: list[str | int] | None = Field(
        None, max_length=100_000, fail_fast=True, description="Document ids, PMIDs or DOIs."
    )
    year_from: _Year | None = None
    year_to: _Year | None = None
    metadata: dict[str, _Value | Annotated[list[_Value], Field(max_length=10_000, fail_fast=True)]] = Field(
        default_factory=dict,
        max_length=100,
        fail_fast=True,
        description="Allowed values by field, such as `journal`, `publication_types` or `retracted`.",
    )

    @model_validator(mode="after")
    def _years_in_order(self) -> Self:
        if self.year_from is not None and self.year_to is not None and self.year_from > self.year_to:
            raise ValueError("year_from is after year_to; swap them")
        return self

    @property
    def years(self) -> range | None:
        if self.year_from is None and self.year_to is None:
            return None
        return range(self.year_from or 0, (9999 if self.year_to is None else self.year_to) + 1)

    def label_groups(self) -> list[set[str]]:
        """A document must carry at least one label of each group."""
        groups = [
            set(_labels(field, values if isinstance(values, list) else [values]))
            for field, values in self.metadata.items()
        ]
        if self.ids is not None:
            groups.append({label for name in self.ids for label in _labels_for_id(str(name))})
        return groups

    def matches(self, document: Document) -> bool:
        if (years := self.years) and year_of(document) not in years:
            return False
        labels = labels_of(document)
        return all(group & labels for group in self._groups)

    @cached_property
    def _groups(self) -> list[set[str]]:
        return self.label_groups()


def labels_of(document: Document) -> set[str]:
    labels = {_exact_id_label(document.id)}
    _add_labels(labels, "", {**document.metadata, "retracted": is_retracted(document.metadata)})
    # PubMed gives a journal an abbreviation and a full title, and a filter may use either.
    if title := document.metadata.get("journal_title"):
        labels.update(_labels("journal", [title]))
    return labels


def year_of(document: Document) -> int | None:
    year = str(document.metadata.get("year"))[:4]
    return int(year) if year.isdecimal() else None


def _add_labels(labels: set[str], prefix: str, fields: dict[str, Any]) -> None:
    for field, value in fields.items():
        values = value if isinstance(value, _LISTS) else [value]
        labels.update(_labels(prefix + field, values))
        for nested in values:
            if isinstance(nested, dict):
                _add_labels(labels, f"{prefix}{field}.", nested)


def _labels_for_id(name: str) -> list[str]:
    return [_exact_id_label(name), *_labels("pmid", [name]), *_labels("doi", [name, bare_doi(name)])]


def _exact_id_label(document_id: str) -> str:
    return f"\x1e{document_id}" if document_id.isascii() else _digest(document_id)


def _labels(field: str, values: Iterable[object]) -> list[str]:
    labels = []
    for value in values:
        if isinstance(value, str):
            label = f"{field}\x1f{value.strip()}".casefold()
        elif isinstance(value, int | float):
            label = f"{field}\x1f{value}".removesuffix(".0").casefold()
        else:
            continue
        labels.append(label if len(label) <= _LONGEST_LABEL and label.isascii() else _digest(label))
    return labels


def _digest(label: str) -> str:
    label = unicodedata.normalize("NFC", label)  # macOS writes an accent as a character of its own.
    return blake2b(label.encode(errors="surrogatepass"), digest_size=12).hexdigest()
