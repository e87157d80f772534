"""Haystack's extractive pipeline with its default settings, called in this process."""

import os
from collections.abc import Iterable
from typing import Any

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion

MODEL = "deepset/roberta-base-squad2"
_DOCUMENTS_READ = 10


class Haystack:
    """Answers from `documents` if there are any, or else from each question's own passages."""

    def __init__(self, documents: Iterable[Document] = (), model: str = MODEL) -> None:
        # Both are read at import.
        os.environ |= {"HAYSTACK_TELEMETRY_ENABLED": "False", "HF_HUB_DISABLE_TELEMETRY": "1"}
        from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
        from haystack.document_stores.in_memory import InMemoryDocumentStore
        from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

        self._reader = TransformersExtractiveReader(model=model, no_answer=False)
        self._reader.warm_up()
        self._retriever = None
        if stored := _converted(documents):
            store = InMemoryDocumentStore()
            store.write_documents(stored)
            self._retriever = InMemoryBM25Retriever(store, top_k=_DOCUMENTS_READ)

    def ranked(self, question: LabelledQuestion) -> list[str]:
        if self._retriever:
            documents = self._retriever.run(query=question.text)["documents"]
        else:
            documents = _converted(question.passages)
        answers = self._reader.run(query=question.text, documents=documents)["answers"]
        # A repeated answer would waste one of the five ranks, and scoring ignores case anyway.
        return list(dict.fromkeys(answer.data.strip().lower() for answer in answers))


def _converted(documents: Iterable[Document]) -> list[Any]:
    from haystack import Document as HaystackDocument

    return [
        HaystackDocument(id=document.id, content=" ".join(filter(None, (document.title, document.text))))
        for document in documents
    ]
