"""Spelling out a passage's own abbreviations, so that a question makes sense away from it."""

import re
from collections.abc import Mapping
from itertools import pairwise

from app.text.spelling import spelling_key


def abbreviations_in(text: str, long_forms: Mapping[str, str]) -> dict[str, str]:
    """Those of `long_forms` that `text` uses. A short form has one word or two."""
    words = re.findall(r"[^\s,.;:?]+", text)
    return {short: long_forms[short] for short in [*map(" ".join, pairwise(words)), *words] if short in long_forms}


def spelled_out(question: str, answer: str, long_forms: Mapping[str, str]) -> str:
    """MWS becomes "Mowat-Wilson syndrome (MWS)", unless the question has the long form or asks for it."""
    given = spelling_key(answer)
    for short, long in abbreviations_in(question, long_forms).items():
        key = spelling_key(long)
        if not (key in spelling_key(question) or key in given or given in key):
            endings = (question.find(f" {short}{ending}") for ending in " ,?")
            if start := min((place + 1 for place in endings if place >= 0), default=0):
                question = f"{question[:start]}{long} ({short}){question[start + len(short) :]}"
    return question
