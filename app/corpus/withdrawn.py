"""Citations that PubMed has deleted. They are remembered, so that importing an older file does not bring them back."""

from sqlalchemy import insert, select

from app.corpus import store
from app.corpus.batch import Batch
from app.corpus.documents import Document
from app.corpus.merging import is_named_by_pmid
from app.corpus.tables import deleted_citations


class Withdrawn:
    """Knows about `ids` only."""

    def __init__(self, batch: Batch, ids: set[str]) -> None:
        self._batch = batch
        self._pmids: set[str] = set()
        query = select(deleted_citations.c.id).where(deleted_citations.c.collection_key == batch.collection.key)
        for chunk in store.chunks(ids):
            self._pmids.update(batch.connection.scalars(query.where(deleted_citations.c.id.in_(chunk))))

    def __contains__(self, document: Document) -> bool:
        return document.id in self._pmids and is_named_by_pmid(document)

    def add(self, pmid: str) -> bool:
        """Whether there was a paper to remove. A user's own document that happens to have this number stays."""
        if pmid not in self._pmids:
            self._pmids.add(pmid)
            row = {"collection_key": self._batch.collection.key, "id": pmid}
            self._batch.connection.execute(insert(deleted_citations), row)
        if not (stored := self._batch.get(pmid)) or stored not in self:
            return False
        self._batch.remove(pmid)
        return True
