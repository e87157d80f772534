"""A job as SQL holds it."""

from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
# These change a collection, and have a lane of their own.
IMPORT_KINDS = ("import", "pubmed-import")


@dataclass(frozen=True, slots=True)
class Job:
    id: str
    kind: str
    collection: str
    status: Status
    attempt: int
    options: dict[str, Any]
    progress: float
    report: dict[str, Any]
    error: dict[str, str] | None
    created_at: float
    updated_at: float
    holder: str | None
    lease_until: float

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED


class Superseded(Exception):
    """The job was cancelled, or another process has taken it up."""
