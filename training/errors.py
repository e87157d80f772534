"""Refusals that several commands share."""

from app.errors import InvalidInput


def no_answers_found() -> InvalidInput:
    return InvalidInput("nothing_to_learn", "No factoid question in these files has its answer in its passages.")
