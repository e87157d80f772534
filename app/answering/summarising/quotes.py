"""The sentences that a summary could quote, and the features that they are scored by."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from app.answering.records import Selection, Sentence, Span
from app.answering.sentence_features import Features, sentence_features
from app.answering.term_table import TermTable
from app.text.section_labels import after_label
from app.text.sentences import refers_back
from app.text.terms import search_terms

SENTENCES_SCORED = 60

_WORD = re.compile(r"[^\W_]+")
_SUBJECT = re.compile(r"([^(),]{1,80}?)(?: \([^()]*\))?(?:,[^,]{1,80},)? (?:is|are|refers?) ")
_DEFINITION_ASKED = re.compile(r"what (?:is|are) (?!the \w+ of )|define |describe ", re.IGNORECASE)
_CUES = {
    name: re.compile(pattern)
    for name, pattern in {
        "defines": r"\b(?:is|are) (?:an?|the|defined|characteri[sz]ed|known)\b|\brefers? to\b",
        "present": r"\b(?:is|are|has|have|can)\b",
        "past": r"\b(?:was|were|had)\b",
        "authors": r"\b(?:[Ww]e|[Oo]ur|[Hh]ere|[Tt]his (?:study|review|paper|article))\b",
        "aims": r"^To |\b(?:aim|purpose|objective|whether|investigat|evaluat|examin|unknown|unclear)",
        "concludes": r"\b(?:suggest|indicat|conclu|demonstrat|show|reveal)",
        "continues": r"^(?:However|Moreover|Furthermore|In addition|Also|Finally|Thus|Therefore)\b",
        "statistics": r"\b[Pp] ?[<=]|\bCI\b|\bn ?=",
        "fragment": r"^[a-z]+\b",
        "unfinished": r"[^.]$",
        "asks": r"\?$",
    }.items()
}


@dataclass(frozen=True, slots=True)
class Quote:
    """A sentence without its section label. `pairs` are its adjacent words, and `terms` its search terms."""

    sentence: Sentence
    pairs: frozenset[tuple[str, str]]
    terms: frozenset[str]

    @property
    def spans(self) -> tuple[Span, ...]:
        """Beside another paper's sentence, a lone "It ..." would say something that nobody wrote."""
        return (self.sentence.lead_in, self.sentence.span) if self.sentence.lead_in else (self.sentence.span,)


def word_pairs(text: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(_WORD.findall(text.lower())))


def quotes_of(selection: Selection) -> list[Quote]:
    """The most relevant sentences, in reading order."""
    leading = sorted(selection.sentences[:SENTENCES_SCORED], key=lambda each: (each.document_rank, each.position))
    plain = [replace(s, span=_unlabelled(s.span), lead_in=s.lead_in and _unlabelled(s.lead_in)) for s in leading]
    return [Quote(each, word_pairs(each.text), frozenset(search_terms(each.text))) for each in plain]


def _unlabelled(span: Span) -> Span:
    return span.between(after_label(span.source, span.start, span.end), span.end)


def quote_features(selection: Selection, quotes: list[Quote], table: TermTable) -> Features:
    sentences = [quote.sentence for quote in quotes]
    texts = [sentence.text for sentence in sentences]
    relevance = np.array([sentence.score for sentence in sentences])
    asked, asked_pairs = frozenset(search_terms(selection.question)), word_pairs(selection.question)
    rarest = sorted(asked, key=lambda term: (-table.rarity([term])[0], term))[:2]
    defining = np.array([defines(text, asked) for text in texts])
    features = sentence_features(selection.question, selection.expected, sentences, table)
    features |= {f"cue_{name}": np.array([bool(cue.search(text)) for text in texts]) for name, cue in _CUES.items()}
    features |= _agreement("pairs", [quote.pairs for quote in quotes], sentences)
    features |= _agreement("terms", [quote.terms - asked for quote in quotes], sentences)
    return features | {
        "relevance": relevance,
        "relevance_share": relevance / (relevance.max() + 1e-9),
        "sentence_count": np.full(len(quotes), np.log(len(quotes))),
        "reading_order": np.log1p(np.arange(len(quotes))),
        "asked_pairs": np.array([len(quote.pairs & asked_pairs) / (len(quote.pairs) + 1) for quote in quotes]),
        "asked_pairs_held": np.array([len(quote.pairs & asked_pairs) / (len(asked_pairs) + 1) for quote in quotes]),
        "opens_with_subject": np.array([not set(rarest).isdisjoint(search_terms(text[:40])) for text in texts]),
        "defines_subject": defining,
        "gives_definition_asked": defining & (_DEFINITION_ASKED.match(selection.question) is not None),
        "dangling": np.array([refers_back(text) for text in texts]),
        "digit_share": np.array([sum(map(str.isdigit, text)) / len(text) for text in texts]),
        "wants_description": np.full(len(quotes), selection.expected.coarse_probabilities.get("description", 0.0)),
        "question_length": np.full(len(quotes), np.log1p(len(asked))),
    }


def defines(text: str, asked: frozenset[str]) -> bool:
    """Whether it says "X is ...", where X is only what the question names."""
    subject = _SUBJECT.match(text)
    return subject is not None and set() < set(search_terms(subject[1])) <= asked


def _agreement(name: str, parts: list[frozenset], sentences: list[Sentence]) -> Features:
    """How much of each sentence the other documents repeat: what many authors say belongs in a summary."""
    documents: dict[int, frozenset] = {}
    for own, sentence in zip(parts, sentences, strict=True):
        documents[sentence.document_rank] = documents.get(sentence.document_rank, frozenset()) | own
    counts = Counter(part for own in documents.values() for part in own)
    others: list[NDArray] = [np.array([counts[part] - 1 for part in own] or [0]) for own in parts]
    share = np.array([each.mean() for each in others]) / len(documents)
    return {
        f"{name}_repeated": np.array([(each > 0).mean() for each in others]),
        f"{name}_agreement": np.array([np.log1p(each).mean() for each in others]),
        f"{name}_share": share,
        f"{name}_share_of_best": share / (share.max() + 1e-9),
    }
