"""Open-domain examples from questions about one paragraph, whose sentences stand in for retrieved passages."""

import random
from collections.abc import Iterable

from app.evaluation.datasets import LabelledQuestion
from app.inference.pairs import PairEncoder
from training.annotation import exact_mentions
from training.answer_places import answer_places, sentences
from training.readers.examples import Example, label_window

ROWS_PER_OPEN_EXAMPLE = 4


def open_examples(questions: Iterable[LabelledQuestion], encoder: PairEncoder) -> list[Example]:
    """The answer's sentence and a few others of the question's passages, with or without the answer, a row each."""
    examples = []
    for question in (each for each in questions if each.kind == "factoid"):
        for place in answer_places(question)[:1]:
            own = place.text[slice(*place.sentence)]
            others = [text for each in question.passages for text in sentences(each.text) if text != own]
            chosen = [own, *random.Random(question.id).sample(others, min(len(others), ROWS_PER_OPEN_EXAMPLE - 1))]
            rows = []
            for text, windows in zip(chosen, encoder.windows(question.text, chosen), strict=True):
                rows += [label_window(window, exact_mentions(question.synonyms, text)) for window in windows]
            examples.append(Example(tuple(rows), unanswerable=False))
    return [example for example in examples if example.labelled]
