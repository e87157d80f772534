"""The passages of BioASQ and SQuAD files, without their questions."""

from collections.abc import Iterator
from typing import Any

from app.corpus.formats.records import Record, Skipped, make_document, parse_pmid


def bioasq_documents(place: str, questions: list[Any]) -> Iterator[Record]:
    """One document for each article cited, made of its snippets in the article's order."""
    articles: dict[str, list[dict[str, Any]]] = {}
    for number, question in enumerate(questions, 1):
        where = f"{place}, question {number}"
        for snippet in _items(question, "snippets"):
            if not isinstance(snippet, dict) or not isinstance(snippet.get("text"), str):
                yield Skipped(where, "a snippet has no text")
            elif pmid := parse_pmid(str(snippet.get("document"))):
                articles.setdefault(pmid, []).append(snippet)
            else:
                yield make_document(where, None, snippet["text"].strip(), {})
    for pmid, snippets in articles.items():
        snippets.sort(key=lambda snippet: start if isinstance(start := snippet.get("offsetInBeginSection"), int) else 0)
        titles = [snippet["text"] for snippet in snippets if snippet.get("beginSection") == "title"]
        texts = dict.fromkeys(snippet["text"].strip() for snippet in snippets if snippet.get("beginSection") != "title")
        title = max(titles, key=len, default="")
        texts |= dict.fromkeys(other.strip() for other in titles if other.strip() not in title)
        whole = "\0".join(texts)
        # Questions quote overlapping stretches; one that lies inside another adds nothing.
        kept = [text for text in texts if len(texts) > 1000 or whole.count(text) == 1]
        yield make_document(f"{place}, PMID {pmid}", title, "\n\n".join(kept), {"pmid": pmid, "excerpts": True})


def squad_documents(place: str, articles: list[Any]) -> Iterator[Record]:
    """One document for each paragraph, unchanged so that the answers' offsets still hold."""
    for number, article in enumerate(articles, 1):
        for index, paragraph in enumerate(_items(article, "paragraphs"), 1):
            where = f"{place}, article {number}, paragraph {index}"
            if isinstance(paragraph, dict) and isinstance(paragraph.get("context"), str):
                yield make_document(where, str(article.get("title") or "").replace("_", " "), paragraph["context"], {})
            else:
                yield Skipped(where, "it has no context")


def _items(parent: Any, key: str) -> list[Any]:
    """Anything but a list gives one empty item, which the caller reports."""
    items = parent.get(key, []) if isinstance(parent, dict) else None
    return items if isinstance(items, list) else [None]
