"""The features that a selector scores a sentence by. Training and serving share them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from app.answering.analysis import ExpectedAnswerType
from app.answering.lexical import Matches, match
from app.answering.records import Sentence
from app.answering.term_table import CAPITALISED, GROUP_BITS, NUMBER, SYMBOL, TermTable, term_key
from app.text.terms import search_terms

Features = dict[str, NDArray]

_KIND_OF_CLASS = {"numeric": NUMBER, "human": CAPITALISED, "location": CAPITALISED}
_TINY = 1e-9
_LOGIT_TEMPERATURE = 1.5


def sentence_features(
    question: str,
    expected: ExpectedAnswerType,
    sentences: Sequence[Sentence],
    table: TermTable,
    logits: NDArray | None = None,
) -> Features:
    """A column for each name. `logits` are a cross-encoder's, where the selector has one."""
    matches = match(question, sentences)
    documents = np.unique([sentence.document_rank for sentence in sentences], return_inverse=True)[1]
    features = _match_features(matches, table, documents) | _place_features(sentences, documents)
    lexical = np.isin(matches.terms, search_terms(expected.lexical or ""))
    features["type_named"] = matches.found[:, lexical].sum(axis=1) / max(1, lexical.sum())
    relevance = _share_of_best(features["coverage_rare"] + features["document_coverage"] / 2) ** 3
    if logits is not None:
        features |= {"logit": logits, "logit_gap": logits - logits.max()}
        relevance = np.exp(features["logit_gap"] / _LOGIT_TEMPERATURE)
    rows, terms = table.read([sentence.text for sentence in sentences])
    asked = np.isin(terms["key"], [term_key(term) for term in matches.terms])
    features["length"] = np.log1p(np.bincount(rows, minlength=len(sentences)))
    return features | _new_term_features(rows[~asked], terms[~asked], expected, relevance, documents)


def _share_of_best(values: NDArray) -> NDArray:
    return values / (values.max(initial=0) + _TINY)


def _match_features(matches: Matches, table: TermTable, documents: NDArray) -> Features:
    """Coverage weighs the question's terms by their rarity, either among these sentences or in the literature."""
    found, rarity = matches.found, table.rarity(matches.terms) ** 2
    weights = rarity / (rarity.sum() + _TINY)
    in_document = np.zeros((documents.max() + 1, len(weights)), bool)
    rows, columns = np.nonzero(found)
    in_document[documents[rows], columns] = True
    follows = np.diff(documents, prepend=-1) == 0
    coverage, document_coverage = found @ weights, (in_document @ weights)[documents]
    return {
        "bm25": _share_of_best(matches.bm25),
        "coverage_idf": found @ matches.idf / (matches.idf.sum() + _TINY),
        "coverage_rare": coverage,
        "coverage_gap": coverage - coverage.max(),
        "coverage_rarest": (found * _share_of_best(rarity)).max(axis=1, initial=0),
        "coverage_with_previous": (found | (np.roll(found, 1, axis=0) & follows[:, None])) @ weights,
        "document_coverage": document_coverage,
        "document_gap": document_coverage - document_coverage.max(),
    }


def _place_features(sentences: Sequence[Sentence], documents: NDArray) -> Features:
    position = np.array([sentence.position for sentence in sentences])
    return {
        "document_rank": np.minimum(documents, 10),
        "place": np.log1p(np.minimum(position, 20)),
        "place_title": np.array([sentence.span.field == "title" for sentence in sentences]),
        "place_lead_in": np.array([sentence.lead_in is not None for sentence in sentences]),
        "place_document_size": np.log(np.minimum(np.bincount(documents)[documents], 50)),
    }


def _new_term_features(
    rows: NDArray, terms: NDArray, expected: ExpectedAnswerType, relevance: NDArray, documents: NDArray
) -> Features:
    """The answer is a term that the question lacks: a rare one, of the expected kind, that other relevant text has."""

    def best(values: NDArray) -> NDArray:
        result = np.zeros(len(relevance))
        np.maximum.at(result, rows, values.astype(float))
        return result

    wanted = _KIND_OF_CLASS.get(expected.coarse, 0) | GROUP_BITS.get(expected.semantic_group or "", 0)
    rarity, is_typed = terms["rarity"], terms["kinds"] & wanted != 0
    numbers = np.unique(terms["key"], return_inverse=True)[1]
    document_relevance = np.zeros(documents.max() + 1)
    np.maximum.at(document_relevance, documents, relevance)
    in_sentences = _support(numbers, rows, relevance) * rarity
    in_documents = _support(numbers, documents[rows], document_relevance) * rarity
    recurrence, typed = best(in_sentences), best(in_sentences * is_typed)
    across = best(in_documents)
    return {
        "new_rarest": best(rarity),
        "new_symbol": best(rarity * (terms["kinds"] & SYMBOL != 0)),
        "recurrence": recurrence,
        "recurrence_share": _share_of_best(recurrence),
        "recurrence_documents": across,
        "recurrence_documents_share": _share_of_best(across),
        "type_held": best(rarity * is_typed),
        "type_number": best(terms["kinds"] & wanted & NUMBER) - bool(wanted & NUMBER),
        "type_recurrence": typed,
        "type_recurrence_share": _share_of_best(typed),
    }


def _support(numbers: NDArray, units: NDArray, relevance: NDArray) -> NDArray:
    """For each use of a term, the share of all relevance that lies in the other units that hold the term."""
    # Asked for counts, NumPy sorts, which is many times faster here than its hashing.
    pairs, _ = np.unique(units * len(numbers) + numbers, return_counts=True)
    holders, held = np.divmod(pairs, max(1, len(numbers)))
    total = np.bincount(held, relevance[holders])
    others = total[numbers] - relevance[units]
    # Adding 1 keeps a single neighbour in a short list from looking like a consensus.
    return others / (relevance.sum() - relevance[units] + 1)
