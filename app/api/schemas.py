"""Building blocks that the request schemas share."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

MAX_QUESTION_CHARACTERS = 10_000
MAX_TEXT_CHARACTERS = 5_000_000

# A length constraint also makes pydantic refuse lone surrogates, which no tokenizer or database accepts.
Question = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_QUESTION_CHARACTERS)]
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARACTERS)]


class RequestModel(BaseModel):
    """A misspelt field is an error: ignoring it would answer a different request from the one meant."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
