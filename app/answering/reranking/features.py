"""The reranker's features, in groups. They are mostly relative to the leading answer, so they suit any reader."""

import math
import re
from collections.abc import Callable, Sequence

from app.answering.answer_class import answer_class
from app.answering.reranking.shortlist import Shortlist
from app.text.terms import STOP_WORDS

Features = dict[str, float]

_WORD = re.compile(r"\w[\w-]*|\S")
_ADVERB = re.compile(r"approximately|about|around|nearly|mainly|mostly|primarily|highly|novel|new|potent|selective")


def _reader(shortlist: Shortlist, index: int) -> Features:
    answer, leader = shortlist.answers[index], shortlist.answers[0]
    probabilities = [shortlist.probability(each) for each in answer.evidence]
    relevances = [each.relevance for each in answer.evidence]
    return {
        "rank": math.log1p(index),
        "pooled_share": shortlist.shares[index],
        "pooled_gap": math.log(answer.score / leader.score),
        "margin_gap": answer.evidence[0].margin - shortlist.best_margin,
        "answer_probability": probabilities[0],
        "max_answer_probability": max(probabilities),
        "summed_answer_probability": math.log1p(sum(probabilities)),
        "paragraph_probability": relevances[0],
        "max_paragraph_probability": max(relevances),
    }


def _presence(shortlist: Shortlist, index: int) -> Features:
    answer = shortlist.answers[index]
    lower = answer.text.lower()
    count = sum(lower in sentence for sentence in shortlist.lower_sentences)
    return {
        "presence_ratio": count / max(1, len(shortlist.sentences)),
        "presence_count": math.log1p(count),
        "evidence_count": math.log(len(answer.evidence)),
        "sentence_count": math.log1p(len(shortlist.sentences)),
    }


def _agreement(shortlist: Shortlist, index: int) -> Features:
    """How the answer fares inside each sentence, and how much it shares with the other answers."""
    answer, own = shortlist.answers[index], shortlist.answer_terms[index]
    behind = [each.margin - shortlist.best_margin_beside(each) for each in answer.evidence]
    words = shortlist.words[index]
    others = zip(shortlist.answer_terms, shortlist.shares, strict=True)
    similar = [share * 2 * len(both) / (len(own) + len(terms)) for terms, share in others if (both := own & terms)]
    return {
        "sentences_won": math.log1p(behind.count(0)),
        "behind_in_sentence": behind[0],
        "broad_support": math.log(sum(math.exp((each.margin - shortlist.best_margin) / 4) for each in answer.evidence)),
        "similar_share": sum(similar),
        "same_start_share": shortlist.share_by_start[words[:1]],
        "same_end_share": shortlist.share_by_end[words[-1:]],
    }


def _length_and_overlap(shortlist: Shortlist, index: int) -> Features:
    answer = shortlist.answers[index]
    context = answer.evidence[0].context.quote
    own, around, asked = shortlist.terms(answer.text), shortlist.terms(context), shortlist.question_terms
    return {
        "answer_length": math.log(len(answer.text.split())),
        "answer_characters": math.log(len(answer.text)),
        "paragraph_length": math.log(len(context)),
        "answer_paragraph_overlap": len(own & around) / max(1, len(around)),
        "answer_question_overlap": len(own & asked) / max(1, len(own)),
        "paragraph_question_overlap": len(around & asked) / max(1, len(asked)),
    }


def _answer_types(shortlist: Shortlist, index: int) -> Features:
    text, expected = shortlist.answers[index].text, shortlist.expected
    return {
        "answer_type_match": expected.coarse_probabilities.get(answer_class(text, shortlist.terminology), 0.0),
        "lexical_type_cosine": shortlist.lexical_cosines[index],
        "holds_lexical_type": not shortlist.terms(expected.lexical or "").isdisjoint(shortlist.terms(text)),
        "expects_description": expected.coarse_probabilities.get("description", 0.0),
        "expects_number": expected.coarse_probabilities.get("numeric", 0.0),
    }


def _semantics(shortlist: Shortlist, index: int) -> Features:
    concepts, expected = shortlist.terminology.lookup(shortlist.answers[index].text), shortlist.expected
    types = {kind for concept in concepts for kind in concept.types}
    groups = sorted({group for concept in concepts for group in concept.groups})
    return {
        "is_concept": bool(concepts),
        "semantic_type_match": any(types.intersection(concept.types) for concept in expected.concepts),
        "semantic_group_match": sum(expected.group_probabilities.get(group, 0.0) for group in groups),
        "concept_match": any(concept in expected.concepts for concept in concepts),
    }


def _variants(shortlist: Shortlist, index: int) -> Features:
    answer, group = shortlist.answers[index], shortlist.group_of[index]
    together = sum(shortlist.answers[member].score for member in group)
    return {
        "variants_gap": math.log(together / shortlist.answers[0].score),
        "share_of_variants": answer.score / together,
        "variant_count": math.log(len(group)),
        "beside_longest_variant": math.log(len(answer.text) / max(len(shortlist.answers[at].text) for at in group)),
        "is_short_form": answer.text in shortlist.short_forms,
        "is_long_form": answer.text.lower() in shortlist.long_forms,
    }


def _boundaries(shortlist: Shortlist, index: int) -> Features:
    answer, own = shortlist.answers[index], shortlist.padded[index]
    span, context = answer.evidence[0].span, answer.evidence[0].context
    before = _WORD.findall(span.source[max(context.start, span.start - 30) : span.start].lower())[-1:] or ["."]
    after = _WORD.findall(span.source[span.end : min(context.end, span.end + 30)].lower())[:1] or ["."]
    others = [(share, text) for share, text in zip(shortlist.shares, shortlist.padded, strict=True) if text != own]
    return {
        "containing_share": sum(share for share, text in others if own in text),
        "contained_share": sum(share for share, text in others if text in own),
        "punctuation_before": not before[0][0].isalnum(),
        "punctuation_after": not after[0][0].isalnum(),
        "stop_word_before": before[0] in STOP_WORDS,
        "stop_word_after": after[0] in STOP_WORDS,
        "hyphen_beside": "-" in (span.source[span.start - 1 : span.start], span.source[span.end : span.end + 1]),
        "question_term_after": not shortlist.terms(after[0]).isdisjoint(shortlist.question_terms),
    }


def _form(shortlist: Shortlist, index: int) -> Features:
    text = shortlist.answers[index].text
    words = text.lower().split()
    return {
        "has_digit": any(map(str.isdigit, text)),
        "capital_share": sum(map(str.isupper, text)) / len(text),
        "has_bracket": "(" in text,
        "is_enumeration": ", " in text or "and" in words or "or" in words,
        "stop_word_share": sum(word in STOP_WORDS for word in words) / len(words),
        "loose_first_word": words[0] in STOP_WORDS or bool(_ADVERB.fullmatch(words[0])),
        "loose_last_word": words[-1] in STOP_WORDS,
    }


FEATURE_GROUPS: dict[str, Callable[[Shortlist, int], Features]] = {
    "reader and selector scores": _reader,
    "presence": _presence,
    "agreement": _agreement,
    "length and overlap": _length_and_overlap,
    "answer types": _answer_types,
    "semantic types": _semantics,
    "variants": _variants,
    "boundaries": _boundaries,
    "form": _form,
}


def answer_features(shortlist: Shortlist, groups: Sequence[str]) -> list[Features]:
    rows: list[Features] = [{} for _ in shortlist.answers]
    for group in groups:
        for index, row in enumerate(rows):
            row |= FEATURE_GROUPS[group](shortlist, index)
    return rows
