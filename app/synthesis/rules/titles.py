"""Whom a paper's findings are about, going by its title."""

import re

from app.answering.records import Span
from app.corpus.documents import Document
from app.synthesis.rules.phrases import worded
from app.text.terminology import Terminology

_CLOSING_PHRASE = re.compile(
    r"""(?x)\b(?:in|among|after|during|following)
    \ (?!(?:the\ )?(?:\S+\ )?(?:treatment|management|prevention|combination|comparison|etiology|order|\w+ing)\b|\d)
    (?:(?!\ (?:in|on|by|is|are|versus|compared|using|who)\ |--)[^:.;?,\]])+(?=[:.;?,\]]|--|$)"""
)
_PEOPLE = re.compile(r"\b(?:patients|children|adults|women|men|infants|volunteers|subjects|rats?|mice|elderly$)")
_DISEASE_TYPES = {"T019", "T037", "T047", "T048", "T191"}
_LONGEST_POPULATION = 11
LONGEST_TITLE = 500


def population_of(document: Document, terminology: Terminology) -> str:
    """Such as "in children with asthma", or empty."""

    def diseases(text: str) -> list[str]:
        found = terminology.find(text)
        return [text[each.start : each.end] for each in found if _DISEASE_TYPES & set(each.concepts[0].types)]

    title = _in_sentence_case((document.title or "")[:LONGEST_TITLE], document.text)
    title = worded(Span(Document(document.id, document.text, title), "title", 0, len(title)))
    for phrase in _CLOSING_PHRASE.findall(title):
        if len(phrase.split()) <= _LONGEST_POPULATION and (_PEOPLE.search(phrase) or diseases(phrase)):
            return phrase.strip()
    named = diseases(title)
    return f"in {named[0]}" if len(named) == 1 else ""


def _in_sentence_case(title: str, text: str) -> str:
    """A word keeps its capital only if the text gives it one inside a sentence, and never goes without."""
    names = set(re.findall(r"(?<=[a-z,] )[A-Z]\w+", text)) - {word.title() for word in re.findall(r"\b[a-z]+", text)}
    return re.sub(r"\b[A-Z][a-z]+\b", lambda word: word[0] if word[0] in names else word[0].lower(), title.strip("["))
