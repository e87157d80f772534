"""The base of whatever a user sends as JSON. It takes what its JSON schema allows, and nothing else."""

from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator

_MOST_FIELDS = 100


class RequestModel(BaseModel):
    # A misspelt field, or `false` for a number, is an error: a guess would answer another request than the one meant.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, strict=True)

    @model_validator(mode="before")
    @classmethod
    def _as_json_schema_reads_it(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        if len(fields) > _MOST_FIELDS:  # Each unknown field would cost an error of a kilobyte.
            raise ValueError(f"it has {len(fields):,} fields; those of your own belong in `metadata`")
        return {
            name: list(map(_whole_if_it_can_be, value)) if isinstance(value, list) else _whole_if_it_can_be(value)
            for name, value in fields.items()
        }


def _whole_if_it_can_be(value: Any) -> Any:
    """JSON does not tell 5.0 from 5."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
