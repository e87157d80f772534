"""A document's rule-made questions. They keep their clause's words, so they cannot invent a relation as a model may."""

import re
from collections.abc import Iterator
from itertools import chain

from app.answering.records import Span
from app.synthesis.rules.clauses import Asked, Clause, clauses_of
from app.synthesis.rules.findings import about_a_finding
from app.synthesis.rules.names import Names
from app.synthesis.rules.phrases import capitalised
from app.synthesis.rules.predicates import about_meaning, about_means, about_object
from app.synthesis.rules.subjects import about_a_name, about_subject
from app.synthesis.rules.titles import population_of
from app.synthesis.sections import Outline
from app.text.abbreviations import Abbreviation
from app.text.terminology import Terminology
from app.text.terms import search_terms

_TRIAL_ARM = re.compile(r"in the (?!control|treatment|study|first|second|two|other)([\w/-]+) (?:group|arm)\b")
_NAMES_A_POPULATION = re.compile(r"\b(?:in|for) (?:\S+ ){0,2}(?:patients|rats|mice|humans|subjects)\b|which disorder")
_NOT_WORTH_DEFINING = re.compile(r"(?i)\b(?:interval|ratio|risk|deviation|group|placebo|control)s?\b")


def ask_by_rule(outline: Outline, terminology: Terminology) -> Iterator[Asked]:
    if not outline.spans:
        return
    document = outline.spans[0].document
    names, population = Names(terminology, outline.long_forms), population_of(document, terminology)
    studied = set(search_terms(population)) - {"patient"}
    for clause in chain.from_iterable(map(clauses_of, outline.spans)):
        is_finding = clause.tense == "past" or clause.subject.start > len(document.text) / 2
        for kind, asked, answer in _about(clause, names):
            question = _TRIAL_ARM.sub(r"with \1", " ".join(f"{asked} {clause.setting}".split()))
            # A finding holds for those who were studied, so a question that doesn't name them takes the title's words.
            said = search_terms(names.expanded(f"{question} {answer.quote}"))
            if is_finding and kind != "definition" and studied and studied.isdisjoint(said):
                question = _anchored(question, population)
            if answer.quote:
                yield kind, f"{question}?", answer
    # One is enough: they are easy, and would crowd out the rest.
    for each in outline.defined if population else ():
        start = document.text.find(each.long, each.start, each.end)
        if start >= 0 and _is_spelt_by_initials(each) and studied.isdisjoint(search_terms(f"{each.long} {each.short}")):
            question = f"What does {each.short} stand for in research on {population.partition(' ')[2]}?"
            yield "abbreviation", question, Span(document, "text", start, start + len(each.long))
            return


def _about(clause: Clause, names: Names) -> Iterator[Asked]:
    meanings = list(about_meaning(clause))
    yield from meanings
    # "The commonest cause is X" has one question, and it is not "What is X?".
    if all(kind != "attribute" for kind, _, _ in meanings):
        yield from about_subject(clause, names)
    yield from about_a_name(clause, names)
    for rule in (about_a_finding, about_object, about_means):
        yield from rule(clause)


def _anchored(question: str, population: str) -> str:
    if _NAMES_A_POPULATION.search(question):
        return question
    if re.match(r"(?:What|Which|How|Why) ", question):
        return f"{capitalised(population)}, {question[0].lower()}{question[1:]}"
    return f"{question} {population}"


def _is_spelt_by_initials(abbreviation: Abbreviation) -> bool:
    """One coined from a single word, as SU for sumatriptan, means nothing outside its paper."""
    letters, parts = sum(map(str.isupper, abbreviation.short)), re.findall(r"\w+", abbreviation.long)
    return 2 <= len(parts) <= letters + 2 and letters >= 2 and not _NOT_WORTH_DEFINING.search(abbreviation.long)
