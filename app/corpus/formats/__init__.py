"""Files, archives and folders in; documents out."""

from app.corpus.formats.reading import Reading, read_sources
from app.corpus.formats.records import Deletion, Record, Skipped

__all__ = ["Deletion", "Reading", "Record", "Skipped", "read_sources"]
