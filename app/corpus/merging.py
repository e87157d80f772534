"""When two records are the same paper, and what the one document made from them holds."""

from dataclasses import replace
from pathlib import PurePosixPath

from app.corpus.documents import Document, bare_doi
from app.text.terms import search_terms

# A text under this share of another's length is a lesser form of it, such as a full paper's abstract.
_LESSER_SHARE = 2 / 3
# A longer one is still only an excerpt if nearly all its words come from the other.
_EXCERPT_SHARE, _SHARED_WORDS = 0.9, 0.95
_OVERLAP_SHARE = 0.6
# A longer one is a mistake, and more than PostgreSQL can index.
_LONGEST_DOI = 500


def is_named_by_pmid(document: Document) -> bool:
    return document.id == str(document.metadata.get("pmid"))


def is_paper(document: Document) -> bool:
    """A document with an id of its owner's choosing is not: several may be passages of one paper."""
    return is_named_by_pmid(document) or document.id.lower() == _doi(document)


def is_numbered(document: Document) -> bool:
    """An owner's id that is only a number may also be another table's, or a PMID."""
    return document.id.isdecimal() and not is_paper(document)


def is_same_work(one: Document, other: Document) -> bool:
    """For two records that have one id, perhaps by chance."""
    titles = [search_terms(document.title or "") for document in (one, other)]
    if all(titles):
        return titles[0] == titles[1]
    return not (one.text and other.text) or texts_overlap(one.text, other.text)


def texts_overlap(one: str, other: str) -> bool:
    """Whether most words of the shorter text are in the other, as with an edit or an abstract and its full text."""
    fewer, more = sorted((set(search_terms(one)), set(search_terms(other))), key=len)
    return len(fewer & more) > len(fewer) * _OVERLAP_SHARE


def linking_doi(document: Document) -> str | None:
    return _doi(document) if is_paper(document) else None


def merge(stored: Document, new: Document) -> Document:
    """The later record corrects the earlier one, unless it is poorer: then it only fills gaps."""
    body = stored if _has_poorer_text(new, stored) else new
    lead, other = (new, stored) if _has_better_citation(new, stored, body is new) else (stored, new)
    metadata = {**other.metadata, **lead.metadata}
    if metadata.get("excerpts") is True and not _is_excerpts(body):
        del metadata["excerpts"]
    if stored.is_retracted or new.is_retracted:
        metadata["retracted"] = stored.metadata["retracted"] if stored.is_retracted else True
    types = [document.metadata.get("publication_types") for document in (lead, other)]
    # Publishers and PubMed each have their own vocabulary, and a filter may use either.
    if isinstance(types[0], list) and isinstance(types[1], list):
        metadata["publication_types"] = types[0] + [name for name in types[1] if name not in types[0]]
    return replace(
        body,
        text=_pooled(stored.text, new.text) if _is_excerpts(stored) and _is_excerpts(new) else body.text,
        id=new.id if is_named_by_pmid(new) else stored.id,
        title=_real_title(lead) or _real_title(other) or lead.title,
        metadata=metadata,
    )


def _doi(document: Document) -> str | None:
    doi = document.metadata.get("doi")
    return bare_doi(doi) if isinstance(doi, str) and 0 < len(doi) <= _LONGEST_DOI else None


def _is_excerpts(document: Document) -> bool:
    """BioASQ's snippets overlap, so joined they may be longer than the abstract that they quote."""
    return document.metadata.get("excerpts") is True


def _pooled(excerpts: str, more: str) -> str:
    return "\n\n".join([excerpts, *(each for each in more.split("\n\n") if each not in excerpts)]).strip()


def _has_poorer_text(new: Document, stored: Document) -> bool:
    if new.text and stored.text and _is_excerpts(new) != _is_excerpts(stored):
        return _is_excerpts(new)
    if new.text == stored.text:
        return len(new.parts) < len(stored.parts) or (not new.text and len(new.metadata) < len(stored.metadata))
    if _is_lesser(new.text, stored.text):
        return True
    return _authority(new) < _authority(stored) and not _is_lesser(stored.text, new.text)


def _is_lesser(text: str, other: str) -> bool:
    """Whether the text is only part of the other, rather than a correction of it."""
    if len(text) < len(other) * _LESSER_SHARE:
        return True
    if len(text) < len(other) * _EXCERPT_SHARE:
        words = set(search_terms(text))
        if len(words.intersection(search_terms(other))) >= len(words) * _SHARED_WORDS:
            return True
    start = text.rstrip(".… ")
    return len(start) < len(other.rstrip(".… ")) and other.startswith(start)


def _has_better_citation(new: Document, stored: Document, has_better_text: bool) -> bool:
    if _is_excerpts(new) != _is_excerpts(stored) and _authority(new) == _authority(stored):
        return _is_excerpts(stored)
    return has_better_text if _authority(new) == _authority(stored) else _authority(new) > _authority(stored)


def _authority(document: Document) -> int:
    """PubMed's record, then a reference manager's, then what was read off a file's first page."""
    return 2 if is_named_by_pmid(document) else 0 if "file" in document.metadata else 1


def _real_title(document: Document) -> str | None:
    only_a_file_name = document.title == PurePosixPath(str(document.metadata.get("file", ""))).stem
    return None if only_a_file_name else document.title
