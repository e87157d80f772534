"""An index, a document and a search as OpenSearch takes them, made to rank as the embedded index does."""

import json
from collections.abc import Iterator
from typing import Any

from app.corpus.engine import Written, indexed_terms
from app.corpus.filters import Filters, labels_of, year_of
from app.settings import Settings

# Lucene leaves BM25's factor k1 + 1 out, and tantivy keeps it.
_SCORE_FACTOR = 2.2
# The most clauses that a cluster allows by default, less room for the filters.
_MOST_TERMS = 900
_BULK_CHARACTERS = 4_000_000


def index_body(settings: Settings, alias: str) -> dict[str, Any]:
    return {
        "aliases": {alias: {}},
        "settings": {
            "number_of_shards": settings.search_shards,
            "number_of_replicas": settings.search_replicas,
            # Each write ends with a refresh of its own.
            "refresh_interval": "60s",
            "max_terms_count": 1_000_000,
            "max_result_window": 1_000_000,
            # How long a deletion outranks a late replay of the document.
            "gc_deletes": "1h",
        },
        "mappings": {
            "dynamic": "strict",
            "_source": {"enabled": False},
            "properties": {
                "key": {"type": "long", "index": False},
                "year": {"type": "integer"},
                "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
                "labels": {"type": "keyword", "doc_values": False},
            },
        },
    }


def bulk_bodies(written: Written, removed: list[int], revision: int) -> Iterator[str]:
    """Versioned by the collection's revision, so that a repeated or late request changes nothing."""
    lines: list[str] = []
    characters = 0
    for line in _actions(written, removed, f'"version":{revision},"version_type":"external_gte"'):
        lines.append(line)
        characters += len(line)
        if characters >= _BULK_CHARACTERS:
            yield "".join(lines)
            lines, characters = [], 0
    if lines:
        yield "".join(lines)


def _actions(written: Written, removed: list[int], version: str) -> Iterator[str]:
    for key in removed:
        yield f'{{"delete":{{"_id":"{key}",{version}}}}}\n'
    for key, document in written:
        entry = {"key": key, "year": year_of(document), "terms": indexed_terms(document)}
        yield f'{{"index":{{"_id":"{key}",{version}}}}}\n{json.dumps(entry | {"labels": [*labels_of(document)]})}\n'


def search_body(terms: list[str], top_k: int, filters: Filters | None) -> dict[str, Any]:
    conditions: list[dict[str, Any]] = []
    if filters:
        conditions += [{"terms": {"labels": [*group]}} for group in filters.label_groups()]
        if years := filters.years:
            conditions.append({"range": {"year": {"gte": years[0], "lte": years[-1]}}})
    wanted = {"query": " ".join(terms[:_MOST_TERMS]), "boost": _SCORE_FACTOR, "zero_terms_query": "all"}
    return {
        "query": {"bool": {"must": {"match": {"terms": wanted}}, "filter": conditions}},
        "size": top_k,
        "sort": ["_score", "key"],
        "stored_fields": "_none_",
        # Counting the matches would stop Lucene from skipping the blocks that cannot reach the top.
        "track_total_hits": False,
    }
