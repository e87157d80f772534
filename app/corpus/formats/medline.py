"""MEDLINE: the `.nbib` that PubMed sends to a citation manager, and the `.txt` that it saves as "PubMed" format."""

import re
from collections.abc import Iterator

from app.corpus.formats.records import Record, make_document
from app.corpus.formats.source import Source
from app.corpus.formats.tagged import tagged_records, value, values

# A tag is padded to four columns and followed by "- ", so "TP53-null" is text even where its indent has been lost.
_TAG = re.compile(r"(?=[A-Z\s]{4}[-–](?:\s|$)|PMID-)([A-Z]{2,4})\s*[-–]")


def read(source: Source) -> Iterator[Record]:
    for place, fields in tagged_records(source, _TAG, first="PMID"):
        dois = [found for found in values(fields, "AID") + values(fields, "LID") if found.endswith("[doi]")]
        title = value(fields, "TI", "BTI")
        if not title or title == "[Not Available].":
            title = value(fields, "TT") or title
        metadata = {
            "pmid": next(iter(fields.get("PMID", ())), "").partition("\n")[0],
            "doi": dois[0].removesuffix("[doi]").replace(" ", "") if dois else None,
            "pmcid": value(fields, "PMC"),
            "authors": (values(fields, "AU", "FAU") + values(fields, "CN")) or values(fields, "ED"),
            "year": value(fields, "DP"),
            "journal": value(fields, "TA", "JT", "BTI"),
            "journal_title": value(fields, "JT", "BTI"),
            "publication_types": values(fields, "PT"),
            "mesh": [heading.lstrip("*").partition("/")[0] for heading in values(fields, "MH")],
            "keywords": [keyword.lstrip("*") for keyword in values(fields, "OT")],
            "retracted": "RIN" in fields or None,
        }
        yield make_document(place, title, "\n\n".join(values(fields, "AB") + values(fields, "OAB")), metadata)
