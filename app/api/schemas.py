"""Building blocks that the request schemas share."""

from typing import Annotated

from pydantic import StringConstraints

MAX_QUESTION_CHARACTERS = 10_000
MAX_TEXT_CHARACTERS = 5_000_000

# A length constraint also makes pydantic refuse lone surrogates, which no tokenizer or database accepts.
Question = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_CHARACTERS, pattern=r"\S")
]
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARACTERS)]
