"""More training questions from the ones given."""

import random
from collections.abc import Sequence
from dataclasses import replace

from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from app.evaluation.unanswerable import swap_entities, swap_snippets
from app.text.terminology import Terminology

_IDEAL_ANSWERS_USED = 3
_FACTOIDS_COMPARED = 2000


def from_ideal_answers(questions: Sequence[LabelledQuestion]) -> list[LabelledQuestion]:
    """BioASQ's written answers as passages. They often hold the exact answer where no snippet does."""
    return [
        replace(question, passages=tuple(Document("ideal", text) for text in written))
        for question in questions
        if question.kind == "factoid" and (written := question.ideal_answers[:_IDEAL_ANSWERS_USED])
    ]


def refusals(
    questions: Sequence[LabelledQuestion], terminology: Terminology, count: int, seed: int
) -> list[LabelledQuestion]:
    """On-topic questions with no answer: two thirds about another drug, gene or disease, the rest on other text."""
    factoids = [question for question in questions if question.kind == "factoid" and question.answers]
    generator = random.Random(seed)
    if len(factoids) > (enough := max(_FACTOIDS_COMPARED, 4 * count)):
        factoids = generator.sample(factoids, enough)  # Swapping compares each with every other.
    kinds = [(swap_entities(factoids, terminology, seed), count - count // 3), (swap_snippets(factoids), count // 3)]
    return [question for made, wanted in kinds for question in generator.sample(made, min(wanted, len(made)))]
