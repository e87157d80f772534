"""Where in its passages a labelled question's answer stands: what the tagger and the generator both learn from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from app.errors import InvalidInput
from app.evaluation.datasets import LabelledQuestion
from app.text.sentences import split_sentences
from app.text.terms import search_terms
from training.annotation import exact_spans

Example = TypeVar("Example")

sentences_in = lru_cache(maxsize=1024)(split_sentences)


@dataclass(frozen=True, slots=True)
class Place:
    """`sentence` is the range of the answer's, and `support` the share of the question's search terms that it holds."""

    text: str
    start: int
    end: int
    sentence: tuple[int, int]
    support: float


@dataclass(frozen=True)
class Questions:
    """An epoch shows the `general` ones once and the `domain`'s `repeats` times. `sources` names their files."""

    domain: Sequence[LabelledQuestion]
    sources: list[str]
    general: Sequence[LabelledQuestion] = ()
    repeats: int = 1

    def examples(self, make: Callable[[Sequence[LabelledQuestion]], list[Example]]) -> list[Example]:
        if not (own := make(self.domain)):
            raise InvalidInput(
                "nothing_to_learn", "No question shares enough words with a sentence that holds its answer."
            )
        return make(self.general) + own * self.repeats


def coverage(question: str, sentence: str) -> float:
    asked = set(search_terms(question))
    return len(asked.intersection(search_terms(sentence))) / max(len(asked), 1)


def sentences(text: str) -> tuple[str, ...]:
    return tuple(text[start:end] for start, end in sentences_in(text))


def no_answers_found() -> InvalidInput:
    return InvalidInput("nothing_to_learn", "No factoid question in these files has its answer in its passages.")


def answer_places(question: LabelledQuestion) -> list[Place]:
    """For each passage that has the answer, the mention whose sentence best matches the question. Best first."""
    answers = [answer.lower().rstrip(".") for answer in question.synonyms]
    best = []
    for text in dict.fromkeys(passage.text for passage in question.passages):
        places = []
        for start, end in sentences_in(text):
            sentence = text[start:end]
            if any(answer in sentence.lower() for answer in answers):
                spans = sorted(exact_spans(question.synonyms, sentence))
                places += [
                    Place(text, start + first, start + last, (start, end), coverage(question.text, sentence))
                    for first, last in spans
                ]
        if places:
            best.append(max(places, key=lambda place: (place.support, place.end - place.start)))
    return sorted(best, key=lambda place: -place.support)


def factoids_apart_from(questions: Iterable[LabelledQuestion], held_out: Iterable[str]) -> list[LabelledQuestion]:
    """The answerable factoid questions, without any passage from the articles whose PMIDs are `held_out`."""
    pmids = frozenset(held_out)
    return [
        replace(question, passages=tuple(each for each in question.passages if each.metadata.get("pmid") not in pmids))
        for question in questions
        if question.kind == "factoid" and question.answers
    ]


def cited_pmids(questions: Iterable[LabelledQuestion]) -> set[str]:
    cited: set[str] = set()
    for question in questions:
        cited.update(question.pmids, (each.metadata["pmid"] for each in question.passages if "pmid" in each.metadata))
    return cited
