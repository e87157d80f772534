"""Spelling out a passage's own abbreviations, so that a question makes sense away from it."""

import re
from collections.abc import Sequence

from app.text.abbreviations import Abbreviation
from app.text.spelling import spelling_key


def spelled_out(question: str, answer: str, abbreviations: Sequence[Abbreviation]) -> str:
    """MWS becomes "Mowat-Wilson syndrome (MWS)", unless the question has the long form or asks for it."""
    given = spelling_key(answer)
    for each in abbreviations:
        if each.short not in question:
            continue
        long = " ".join(each.long.split())
        key = spelling_key(long)
        if key in spelling_key(question) or key in given or given in key:
            continue
        if found := re.search(rf"(?<= ){re.escape(each.short)}(?=[ ?,])", question):
            question = f"{question[: found.start()]}{long} ({each.short}){question[found.end() :]}"
    return question
