"""Cases from unlabelled abstracts: a title or result that states a finding becomes a question about it."""

import random
import re
from collections.abc import Iterator, Sequence

from app.corpus.documents import Document
from app.text.terminology import Terminology
from training.answer_places import coverage, sentences
from training.judges.cases import Case, Label
from training.judges.rewriting import claim_of, has_negation, reversed_question, reworded_question

_ANNOUNCES = re.compile(
    r"\b(?:aim(?:ed)?|objective|purpose|whether|[Tt]o (?:determine|evaluate|investigate|assess|examine)|unknown|"
    r"unclear|[Ww]e (?:investigated|examined|studied|evaluated|assessed))\b"
)
_REPORTS = re.compile(r"\b(?:show\w*|found|report|demonstrate\w*|reveal\w*|suggest\w*|indicate\w*)\b")
_RESULT = re.compile(r"\b(?:did not|significantly|(?:was|were) not associated)\b")
_NAMED_GROUPS = ("CHEM", "DISO", "GENE")
_TITLES_SEARCHED = 4000
_SAME_FINDING = 0.55
_LONGEST_RESULT_CHARACTERS = 220


class Names:
    """The drugs, diseases and genes that titles mention, for swapping."""

    def __init__(self, abstracts: Sequence[Document], terminology: Terminology) -> None:
        self._terminology = terminology
        found = {each for abstract in abstracts[:_TITLES_SEARCHED] for each in self._find(abstract.title or "")}
        self.of_group = {group: sorted(name for name, own in found if own == group) for group in _NAMED_GROUPS}

    def swapped(self, question: str, text: str, generator: random.Random) -> Iterator[tuple[str, bool]]:
        """The question about another thing, which `text` doesn't mention, and whether that thing is its subject."""
        for name, group in self._find(question):
            # A near miss, such as IL-6 for IL-4, is the likelier mistake.
            near = re.sub(r"\d+", lambda number: str(int(number[0]) + generator.randint(1, 4)), name, count=1)
            other = near if near != name else generator.choice(self.of_group[group] or [name])
            if name.lower() in text.lower() and other.lower() not in text.lower():
                yield question.replace(name, other), question.partition(" ")[2].startswith(name)

    def _find(self, text: str) -> list[tuple[str, str]]:
        found = ((text[each.start : each.end], each.concepts[0].groups) for each in self._terminology.find(text))
        return [(name, groups[0]) for name, groups in found if groups and groups[0] in _NAMED_GROUPS]


def title_cases(abstracts: Sequence[Document], names: Names, generator: random.Random) -> Iterator[Case]:
    """The abstract's own wording of what its title claims is the evidence, so the two seldom match word for word."""
    for abstract in abstracts:
        if not (claim := claim_of(abstract.title or "")) or not (own := sentences(abstract.text)):
            continue
        question = claim.question
        aims = [each for each in own[:4] if _ANNOUNCES.search(each) and not _REPORTS.search(each)]
        if aims and coverage(question, aims[-1]) >= 0.5:
            yield Case(question, (aims[-1],), "silent")
        finding = max(own[-3:], key=lambda each: coverage(question, each))
        if finding in aims:
            continue
        if coverage(question, finding) >= _SAME_FINDING and has_negation(finding) != claim.holds:
            yield from _variations(question, finding, claim.holds, names, generator)


def result_cases(abstracts: Sequence[Document], names: Names, count: int, generator: random.Random) -> Iterator[Case]:
    """From at most `count` sentences that report an effect, and as many that report none."""
    left = {True: count, False: count}
    for abstract in (each for each in abstracts if _RESULT.search(each.text)):
        for sentence in sentences(abstract.text):
            is_result = len(sentence) <= _LONGEST_RESULT_CHARACTERS and _RESULT.search(sentence)
            if (
                is_result
                and (claim := claim_of(sentence))
                and left[claim.holds]
                and has_negation(sentence) != claim.holds
            ):
                left[claim.holds] -= 1
                yield from _variations(claim.question, sentence, claim.holds, names, generator)


def _variations(question: str, finding: str, holds: bool, names: Names, generator: random.Random) -> Iterator[Case]:
    label: Label = "yes" if holds else "no"
    yield Case(reworded_question(question, generator) if generator.random() < 0.4 else question, (finding,), label)
    if holds and (reverse := reversed_question(question, generator)):
        yield Case(reverse, (finding,), "no")
    if (swaps := list(names.swapped(question, finding, generator))) and generator.random() < 0.5:
        swapped, is_subject = generator.choice(swaps)
        yield Case(swapped, (finding,), "silent" if is_subject or not holds else "not_yes")
