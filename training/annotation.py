"""Every mention of a gold answer in a passage, so that a synonym is never trained as a wrong answer."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from app.answering.variants import Namer
from app.evaluation.datasets import LabelledQuestion
from app.text.abbreviations import Abbreviation, find_abbreviations
from app.text.spelling import is_word_edge, phrase_end, spelling_tokens
from app.text.terminology import Terminology


@dataclass(frozen=True, slots=True, order=True)
class AnswerMention:
    """`exact` where the text is a gold string but for letter case; otherwise it is a variant of one."""

    start: int
    end: int
    exact: bool


def find_mentions(
    answers: Sequence[str],
    text: str,
    terminology: Terminology | None = None,
    abbreviations: Iterable[Abbreviation] | None = None,
) -> list[AnswerMention]:
    """Mentions in order of position. They may overlap, as "BRCA1" and "BRCA1 gene" do, but a variant never holds an
    exact mention. `abbreviations` defaults to those of `text`: pass those of all the question's passages."""
    defined = find_abbreviations(text) if abbreviations is None else list(abbreviations)
    exact = exact_spans(answers, text)
    namer = Namer(defined, terminology)
    gold = [namer.name(answer) for answer in answers]
    keys = frozenset[str]().union(*(name.keys for name in gold))
    candidates = set(_spans_spelled(keys, text))
    for short in {abbreviation.short.removesuffix("s") for abbreviation in defined}:
        if not keys.isdisjoint(namer.name(short).keys) or any(map(namer.name(short).is_synonym_of, gold)):
            candidates.update(span for form in (short, short + "s") for span in _literal_spans(form, text))
    if terminology and any(name.concepts for name in gold):
        candidates.update((mention.start, mention.end) for mention in terminology.find(text))
    symbols = [*answers, *(abbreviation.short for abbreviation in defined)]
    mentions = [AnswerMention(start, end, True) for start, end in exact]
    for start, end in candidates - exact:
        name = namer.name(text[start:end])
        is_variant = not keys.isdisjoint(name.keys) or any(map(name.is_synonym_of, gold))
        if (
            is_variant
            and not _is_word_for_symbol(text[start:end], symbols)
            and not any(start <= inner and inner_end <= end for inner, inner_end in exact)
        ):
            mentions.append(AnswerMention(start, end, False))
    return sorted(mentions)


def exact_spans(answers: Sequence[str], text: str) -> set[tuple[int, int]]:
    return {span for answer in answers for span in _literal_spans(answer.strip().rstrip("."), text)}


def exact_mentions(answers: Sequence[str], text: str) -> list[AnswerMention]:
    return [AnswerMention(start, end, True) for start, end in sorted(exact_spans(answers, text))]


def annotate(questions: Iterable[LabelledQuestion], terminology: Terminology | None) -> dict[str, Any]:
    """SQuAD JSON with a paragraph for each passage that mentions an answer of a factoid or list question."""
    articles = []
    for question in questions:
        if question.kind not in ("factoid", "list"):
            continue
        defined = [found for passage in question.passages for found in find_abbreviations(passage.text)]
        paragraphs = []
        for number, passage in enumerate(question.passages):
            answers = [
                {"text": passage.text[found.start : found.end], "answer_start": found.start, "exact": found.exact}
                for found in find_mentions(question.synonyms, passage.text, terminology, defined)
            ]
            if answers:
                id_ = question.id if len(question.passages) == 1 else f"{question.id}_{number:03}"
                answers.sort(key=lambda answer: not answer["exact"])
                qas = [{"id": id_, "question": question.text, "answers": answers}]
                paragraphs.append({"context": passage.text, "qas": qas})
        if paragraphs:
            articles.append({"title": question.id, "paragraphs": paragraphs})
    return {"version": "1.1", "data": articles}


def _literal_spans(answer: str, text: str) -> Iterator[tuple[int, int]]:
    if not answer.strip():
        return
    pattern = r"\s+".join(map(re.escape, answer.split()))
    for match in re.finditer(f"(?=({pattern}))", text, re.IGNORECASE):
        if _is_word_for_symbol(match[1], [answer]):
            continue
        if is_word_edge(text, match.start(1)) and is_word_edge(text, match.end(1)):
            yield match.span(1)


def _is_word_for_symbol(quote: str, symbols: Iterable[str]) -> bool:
    """The verb "was" is no mention of the gene WAS, nor "a" of vitamin A."""
    letters = quote.replace(" ", "")
    is_short_word = letters.isalpha() and letters.islower() and len(letters) <= 4
    return is_short_word and any(letters.upper() in symbol.split() for symbol in symbols)


def _spans_spelled(keys: frozenset[str], text: str) -> Iterator[tuple[int, int]]:
    tokens = spelling_tokens(text)
    for index, first in enumerate(tokens):
        spelled = ""
        for position in range(index, len(tokens)):
            last = tokens[position]
            spelled += last.joint + last.key if spelled else last.key
            if not any(key.startswith(spelled) for key in keys):
                break
            if spelled in keys and is_word_edge(text, first.start) and (end := phrase_end(text, first.start, last.end)):
                yield first.start, end
