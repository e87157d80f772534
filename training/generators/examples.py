"""Labelled questions as prompts and the tokens to write for them."""

import random
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from app.evaluation.datasets import LabelledQuestion
from app.synthesis.decoding import MAX_QUESTION_TOKENS
from app.synthesis.prompts import Cue, Prompt, PromptEncoder, cue_at
from training.answer_places import Place, answer_places, sentences_in

_PASSAGES_PER_QUESTION = 4
# A question that its sentence says little about would teach the model to make things up.
_LEAST_SUPPORT = 0.5
_SHARE_GIVEN_RARE_CHARACTERS = 0.12
_RARE_PIECES = ("{}-β", "{}α", "γ-{}", "{}-κB", "{}-1δ", "Δ{}", "{}ε4")
_NAME = re.compile(r"(?<= )(?:[A-Z]\w+|\w{8,})\b")


@dataclass(frozen=True, slots=True)
class Example:
    prompt: Prompt
    question_ids: list[int]


def make_examples(
    questions: Iterable[LabelledQuestion], tokenizer_json: str, config: Mapping[str, Any], seed: int
) -> list[Example]:
    encoder, generator = PromptEncoder(tokenizer_json, config), random.Random(seed)
    examples = []
    for question in questions:
        for place in _supporting_places(question):
            cue = cue_at(place.text, sentences_in(place.text), place.start, place.end, config["context"])
            text = question.text.rstrip(".? ") + "?"
            if generator.random() < _SHARE_GIVEN_RARE_CHARACTERS:
                cue, text = _with_rare_characters(cue, text, generator)
            prompt = encoder.prompt(cue)
            ids = encoder.question_ids(text, prompt)
            if len(ids) <= MAX_QUESTION_TOKENS:
                examples.append(Example(prompt, ids))
    return examples


def _supporting_places(question: LabelledQuestion) -> Iterator[Place]:
    """A question with one passage was written from it. Snippets were found afterwards, and some barely fit."""
    for place in answer_places(question)[:_PASSAGES_PER_QUESTION]:
        if len(question.passages) == 1 or place.support >= _LEAST_SUPPORT:
            yield place


def _with_rare_characters(cue: Cue, question: str, generator: random.Random) -> tuple[Cue, str]:
    """Respells a name in both, since real examples of copying a stand-in are few."""
    context = f"{cue.before} {cue.after}"
    shared = [name for name in _NAME.findall(question) if name in context and name not in cue.answer]
    for name in generator.sample(shared, min(len(shared), generator.randint(1, 2))):
        pattern, respelt = re.compile(rf"\b{name}\b"), generator.choice(_RARE_PIECES).format(name)
        cue = Cue(pattern.sub(respelt, cue.before), cue.answer, pattern.sub(respelt, cue.after))
        question = pattern.sub(respelt, question)
    return cue, question
