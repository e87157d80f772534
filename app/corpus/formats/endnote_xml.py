"""EndNote's XML export, which Zotero and Mendeley also write."""

from collections.abc import Iterator

from app.corpus.formats.markup import text_of
from app.corpus.formats.records import Record, Skipped
from app.corpus.formats.ris import reference_document
from app.corpus.formats.source import Source
from app.corpus.formats.xml_records import xml_records

# The fields are those of RIS, by other names.
_RIS_TAGS = {
    "TI": "titles/title",
    "T2": "titles/secondary-title",
    "JF": "periodical/full-title",
    "AU": "contributors/authors/author",
    "AB": "abstract",
    "PY": "dates/year",
    "DO": "electronic-resource-num",
    "AN": "accession-num",
    "C2": "custom2",
    "DB": "remote-database-name",
    "DP": "remote-database-provider",
    "KW": "keywords/keyword",
    "M3": "work-type",
    "N1": "notes",
    "UR": "urls//url",
}


def read(source: Source) -> Iterator[Record]:
    for found in xml_records(source, "record"):
        if isinstance(found, Skipped):
            yield found
            continue
        place, record = found
        for style in record.iter("style"):
            face = style.get("face", "")
            style.tag = "sup" if "superscript" in face else "sub" if "subscript" in face else "style"
        fields = {tag: [text_of(field) for field in record.iterfind(path)] for tag, path in _RIS_TAGS.items()}
        yield reference_document(place, fields)
