"""Labelled questions as prompts and the tokens to write for them."""

import random
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from app.evaluation.datasets import LabelledQuestion
from app.synthesis.decoding import MAX_QUESTION_TOKENS
from app.synthesis.prompts import Cue, Prompt, PromptEncoder, cue_at
from app.text.terms import search_terms
from training.answer_places import Place, answer_places, sentences_in

_PASSAGES_PER_QUESTION = 4
# The fewest search terms in a question, and the least share of them in the answer's sentence.
_WRITTEN_FROM_PASSAGE, _FOUND_AFTERWARDS = (4, 0.7), (2, 0.6)
_SHARE_GIVEN_RARE_CHARACTERS = 0.12
_RARE_PIECES = ("{}-β", "{}α", "γ-{}", "{}-κB", "{}-1δ", "Δ{}", "{}ε4")
_NAME = re.compile(r"(?<= )(?:[A-Z]\w+|\w{8,})\b")


@dataclass(frozen=True, slots=True)
class Example:
    prompt: Prompt
    question_ids: list[int]


def make_examples(
    questions: Iterable[LabelledQuestion],
    tokenizer_json: str,
    config: Mapping[str, Any],
    seed: int,
    places: Callable[[LabelledQuestion], list[Place]],
) -> list[Example]:
    encoder, generator = PromptEncoder(tokenizer_json, config), random.Random(seed)
    examples = []
    for question in questions:
        for place in places(question):
            cue = cue_at(place.text, sentences_in(place.text), place.start, place.end, config["context"])
            text = question.text.rstrip(".? ") + "?"
            if generator.random() < _SHARE_GIVEN_RARE_CHARACTERS:
                cue, text = _with_rare_characters(cue, text, generator)
            prompt = encoder.prompt(cue)
            ids = encoder.question_ids(text, prompt)
            if len(ids) <= MAX_QUESTION_TOKENS:
                examples.append(Example(prompt, ids))
    return examples


def supporting_places(question: LabelledQuestion) -> list[Place]:
    """A model that learns from terse questions writes vague ones, and from loosely related ones, false ones.

    A question that was asked before its snippets were found is let off lightly: such questions are scarce.
    """
    fewest_terms, least_support = _FOUND_AFTERWARDS if len(question.passages) > 1 else _WRITTEN_FROM_PASSAGE
    if len(set(search_terms(question.text))) < fewest_terms:
        return []
    return [place for place in answer_places(question)[:_PASSAGES_PER_QUESTION] if place.support >= least_support]


def _with_rare_characters(cue: Cue, question: str, generator: random.Random) -> tuple[Cue, str]:
    """Respells a name in both, since real examples of copying a stand-in are few."""
    context = f"{cue.before} {cue.after}"
    shared = [name for name in _NAME.findall(question) if name in context and name not in cue.answer]
    for name in generator.sample(shared, min(len(shared), generator.randint(1, 2))):
        pattern, respelt = re.compile(rf"\b{name}\b"), generator.choice(_RARE_PIECES).format(name)
        cue = Cue(pattern.sub(respelt, cue.before), cue.answer, pattern.sub(respelt, cue.after))
        question = pattern.sub(respelt, question)
    return cue, question
