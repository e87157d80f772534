"""The features that a list's possible items are scored by: the reranker's, and those of their places in a list."""

import math
import re
from collections.abc import Iterable, Sequence

from app.answering.listing.mentions import SOURCES, Mention
from app.answering.records import Selection, Span
from app.answering.reranking.features import FEATURE_GROUPS, Features, answer_features
from app.answering.reranking.shortlist import Shortlist
from app.answering.subject import subject_coverage
from app.answering.term_table import TermTable

_MENTIONS_DESCRIBED = 5
_FAR_BEHIND = 16.0
_SHORT_PIECE = 35
_ASIDE_FOLLOWS = re.compile(r" [(\[]")


def item_features(
    selection: Selection, shortlist: Shortlist, mentions: Sequence[Mention], table: TermTable
) -> list[Features]:
    """`shortlist` was made of the `mentions`."""
    by_place = {_place(mention.span): mention for mention in mentions}
    coverage = subject_coverage(selection, table)
    covered = {each.span.place: coverage.get(each.document_rank, 0.0) for each in selection.sentences}
    rows = answer_features(shortlist, list(FEATURE_GROUPS))
    for row, answer, likeness in zip(rows, shortlist.answers, _likeness(shortlist), strict=True):
        own = [by_place[_place(each.span)] for each in answer.evidence]
        places = [_place_features(mention, shortlist.best_margin) for mention in own[:_MENTIONS_DESCRIBED]]
        for name in places[0]:
            values = [float(each[name]) for each in places]
            row |= {name: values[0], f"max_{name}": max(values), f"mean_{name}": sum(values) / len(values)}
        rarities = table.rarity(shortlist.terms(answer.text)).tolist() or [0.0]
        row |= likeness | _word_forms(answer.text)
        row |= {
            "margin": own[0].margin,
            "subject_coverage": max(covered.get(mention.span.place, 0.0) for mention in own),
            "relevance_share": max(each.relevance for each in answer.evidence) / (selection.sentences[0].score + 1e-9),
            "best_margin": shortlist.best_margin,
            "leader_share": shortlist.shares[0],
            "rarest": max(rarities),
            "commonest": min(rarities),
            "documents": math.log(len({mention.span.place for mention in own})),
            "read_mentions": math.log1p(sum("read" in mention.sources for mention in own)),
        }
    return rows


def _place(span: Span) -> object:
    return span.place, span.start, span.end


def _likeness(shortlist: Shortlist) -> list[Features]:
    """A list's items resemble each other: they are all drugs, or all written as symbols."""
    texts = [answer.text for answer in shortlist.answers]
    types = [{kind for concept in shortlist.terminology.lookup(text) for kind in concept.types} for text in texts]
    lower = [text[1:].islower() for text in texts]
    shares = list(enumerate(shortlist.shares))
    return [
        {
            "same_type_share": sum(share for at, share in shares if at != own and not types[at].isdisjoint(types[own])),
            "same_case_share": sum(share for at, share in shares if lower[at] == lower[own]),
        }
        for own in range(len(texts))
    ]


def _word_forms(text: str) -> Features:
    return {
        "ends_as_verb": text.endswith(("ed", "ly")),
        "holds_verb": any(word.endswith(("ed", "ing")) for word in text.split()[:-1]),
        "ends_as_adjective": text.endswith(("al", "ic", "ive", "ous", "ar", "ent")),
        "has_no_letter": not any(map(str.isalpha, text)),
        "starts_with_digit": text[0].isdigit(),
        "has_slash": "/" in text,
    }


def _place_features(mention: Mention, best_margin: float) -> Features:
    span, piece, read = mention.span, mention.piece, mention.spans_read
    opens_piece = span.start == read[0].context.start + piece.start
    closes_piece = span.end == read[0].context.start + piece.end

    def gap(margins: Iterable[float]) -> float:
        """The margins come best first."""
        return max(-_FAR_BEHIND, next(iter(margins), -math.inf) - best_margin)

    return {
        **{f"as_{source}": gap([mention.sources.get(source, -math.inf)]) for source in SOURCES},
        "exact": gap(each.margin for each in read if each.span.start == span.start and each.span.end == span.end),
        "covered": gap(each.margin for each in read if each.span.start <= span.start and span.end <= each.span.end),
        "starts": gap(each.margin for each in read if each.span.start == span.start),
        "ends": gap(each.margin for each in read if each.span.end == span.end),
        "sentence": gap([read[0].margin]),
        "in_best_span": read[0].span.start <= span.start and span.end <= read[0].span.end,
        "opens_piece": opens_piece,
        "closes_piece": closes_piece,
        "in_brackets": piece.in_brackets,
        "run_length": math.log(len(mention.run)),
        "short_in_run": math.log1p(sum(each.end - each.start < _SHORT_PIECE for each in mention.run)),
        "first_in_run": piece is mention.run[0],
        "last_in_run": piece is mention.run[-1],
        "joined_before": opens_piece and piece.before == "joins",
        "joined_after": closes_piece and piece.after == "joins",
        "introduced": mention.run[0].before == "introduces",
        "aside_follows": bool(_ASIDE_FOLLOWS.match(span.source, span.end)),
        "after_aside": piece.before == "closes",
    }
