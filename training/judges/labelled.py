"""Cases from sets that people labelled: BioASQ, PubMedQA and SciFact."""

import random
from collections.abc import Callable, Iterator, Sequence

from sklearn.feature_extraction.text import TfidfVectorizer

from app.answering.records import Selection
from app.corpus.documents import Document
from app.evaluation.datasets import LabelledQuestion
from training.answer_places import answer_places, coverage, sentences
from training.judges.cases import Case, Label
from training.judges.data import SciFactClaim, label_of
from training.judges.rewriting import claim_of, has_negation, reversed_question, with_answer

Select = Callable[[str, Sequence[Document]], Selection]

# A "no" is rarer, and more often rests on one sentence among several that only introduce the subject.
_SENTENCES = {"yes": 2, "no": 3}
_REPEATS = {"yes": 1, "no": 2}
_LONGEST_ANSWER_WORDS = 5


def yes_no_cases(questions: Sequence[LabelledQuestion], select: Select, generator: random.Random) -> Iterator[Case]:
    for question, neighbours in zip(questions, most_alike([each.text for each in questions]), strict=True):
        label, best = label_of(question), _best(question.text, question.passages, select)
        yield from [Case(question.text, best[: _SENTENCES[label]], label)] * _REPEATS[label]
        if label == "yes" and (reverse := reversed_question(question.text, generator)):
            yield Case(reverse, best[:2], "no")
        if generator.random() < 0.4:
            foreign = _best(question.text, questions[generator.choice(neighbours)].passages, select)[:1]
            if foreign and coverage(question.text, foreign[0]) <= 0.5:
                yield Case(question.text, foreign, "silent")


def conclusion_cases(questions: Sequence[LabelledQuestion], generator: random.Random) -> Iterator[Case]:
    """Each question has two passages: a study, and its conclusion."""
    for question in questions:
        study, conclusion = (sentences(passage.text) for passage in question.passages)
        label = label_of(question)
        yield from [Case(question.text, conclusion[:2], label)] * _REPEATS[label]
        if label == "yes" and (reverse := reversed_question(question.text, generator)):
            yield Case(reverse, conclusion[:2], "no")
        yield Case(question.text, (generator.choice(study[: len(study) // 2 + 1]),), "silent")


def claim_cases(claims: Sequence[SciFactClaim]) -> Iterator[Case]:
    for claim in claims:
        own = sentences(claim.abstract.text)
        # The rationale counts sentences as SciFact split them, so one that shares too little has been missed.
        chosen = [own[at] for at in claim.rationale if at < len(own) and coverage(claim.text, own[at]) >= 0.2]
        ranked = sorted(own if claim.label == "silent" else chosen, key=lambda each: -coverage(claim.text, each))
        yield Case(question_of(claim), tuple(ranked[: 1 if claim.label == "silent" else 2]), claim.label)


def question_of(claim: SciFactClaim) -> str:
    asked = claim_of(claim.text, whole=True)
    return asked.question if asked and asked.holds else f"Is it true that {claim.text.rstrip('. ')}?"


def factoid_cases(questions: Sequence[LabelledQuestion], generator: random.Random) -> Iterator[Case]:
    """The right answer makes a "yes", and the answer to a similar question does not."""
    short = [each for each in questions if each.answers and len(each.synonyms[0].split()) <= _LONGEST_ANSWER_WORDS]
    for question, neighbours in zip(short, most_alike([each.text for each in short]), strict=True):
        places = answer_places(question)
        if not places:
            continue
        place, seen = places[0], " ".join(passage.text for passage in question.passages).lower()
        right = place.text[place.start : place.end]
        sentence = place.text[slice(*place.sentence)]
        rivals = [short[at].synonyms[0].rstrip(".") for at in neighbours]
        rivals = [each for each in rivals if each.lower() not in seen and coverage(right, each) < 1]
        stated = (claim_of(each) for ideal in question.ideal_answers for each in sentences(ideal)[:1])
        forms = [each.question for each in stated if each and each.holds and f" {right}" in each.question][:1]
        for form in filter(None, [with_answer(question.text, right), *forms]):
            if rivals and not has_negation(form):
                # That one thing does something doesn't rule out that another does too.
                label: Label = "not_yes" if form.partition(" ")[2].startswith(right) else "no"
                yield Case(form, (sentence,), "yes")
                yield Case(form.replace(right, generator.choice(rivals[:2])), (sentence,), label)


def most_alike(texts: Sequence[str], count: int = 4) -> list[list[int]]:
    if not texts:
        return []
    vectors = TfidfVectorizer().fit_transform(texts)
    orders = ((-(vectors @ row.T).toarray()[:, 0]).argsort(kind="stable")[: count + 1] for row in vectors)
    return [[at for at in order.tolist() if at != own] or [own] for own, order in enumerate(orders)]


def _best(question: str, passages: Sequence[Document], select: Select) -> tuple[str, ...]:
    return tuple(dict.fromkeys(sentence.text for sentence in select(question, passages).sentences))
