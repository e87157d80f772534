"""Which documents a search may return. The index and `Filters.matches` compare the same labels, so they agree."""

from collections.abc import Mapping
from hashlib import blake2b
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from app.corpus.documents import Document

_Value = str | bool | int | float
_Year = Annotated[int, Field(ge=0, le=9999)]
_LONGEST_LABEL = 200


class Filters(BaseModel):
    """Every key must hold, and any value in a list. Metadata is compared whole, in any letter case."""

    model_config = ConfigDict(extra="forbid", frozen=True, json_schema_extra={"examples": [{}]})

    ids: list[str | int] | None = Field(None, max_length=100_000, description="Document ids, PMIDs or DOIs.")
    year_from: _Year | None = None
    year_to: _Year | None = None
    metadata: dict[str, _Value | Annotated[list[_Value], Field(max_length=10_000)]] = Field(
        default_factory=dict,
        max_length=100,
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
            {_label(field, value) for value in (values if isinstance(values, list) else [values])}
            for field, values in self.metadata.items()
        ]
        if self.ids is not None:
            groups.append({label for name in self.ids for label in _labels_for_id(str(name))})
        return groups

    def matches(self, document: Document) -> bool:
        if (years := self.years) and year_of(document) not in years:
            return False
        labels = labels_of(document)
        return all(group & labels for group in self.label_groups())


def labels_of(document: Document) -> set[str]:
    labels = {_exact_id_label(document.id)}
    _add_labels(labels, "", {"retracted": False, **document.metadata})
    if abbreviation := document.metadata.get("journal_abbreviation"):
        labels.add(_label("journal", abbreviation))
    return labels


def year_of(document: Document) -> int | None:
    year = str(document.metadata.get("year"))[:4]
    return int(year) if year.isdecimal() else None


def _add_labels(labels: set[str], field: str, value: Any) -> None:
    if isinstance(value, str | int | float):
        labels.add(_label(field, value))
    elif isinstance(value, list | tuple):
        for item in value:
            _add_labels(labels, field, item)
    elif isinstance(value, Mapping):
        for key, item in value.items():
            _add_labels(labels, f"{field}.{key}" if field else key, item)


def _labels_for_id(name: str) -> tuple[str, ...]:
    return _exact_id_label(name), _label("pmid", name), _label("doi", name)


def _exact_id_label(document_id: str) -> str:
    return _bounded(f"\x1e{document_id}")


def _label(field: str, value: _Value) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return _bounded(f"{field}\x1f{str(value).strip()}".casefold())


def _bounded(label: str) -> str:
    if len(label) <= _LONGEST_LABEL and label.isascii():
        return label
    return blake2b(label.encode(errors="surrogatepass"), digest_size=16).hexdigest()
