"""Failures a user can act on. The API turns them into problem documents and the commands into one line."""


class MedspanError(Exception):
    """`code` is stable for programs; `detail` names the cause and what to do."""

    status = 500

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return self.detail


class Unauthorized(MedspanError):
    status = 401


class Forbidden(MedspanError):
    status = 403


class NotFound(MedspanError):
    status = 404


class MethodNotAllowed(MedspanError):
    status = 405

    def __init__(self, allowed: frozenset[str]) -> None:
        self.allowed = ", ".join(sorted(allowed))
        super().__init__("method_not_allowed", f"This path takes only {self.allowed}. /docs describes the calls.")


class TooSlow(MedspanError):
    status = 408


class Conflict(MedspanError):
    status = 409


class TooLarge(MedspanError):
    status = 413


class InvalidInput(MedspanError):
    status = 422


class Overloaded(MedspanError):
    status = 429

    def __init__(self, code: str, detail: str, retry_after_seconds: int = 1) -> None:
        super().__init__(code, detail)
        self.retry_after_seconds = retry_after_seconds


class TimedOut(MedspanError):
    status = 504


class Unavailable(MedspanError):
    status = 503
    retry_after_seconds = 5


class NotYet(Unavailable):
    """The same request will succeed later."""

    def __init__(self, code: str, detail: str, retry_after_seconds: int = 5) -> None:
        super().__init__(code, detail)
        self.retry_after_seconds = retry_after_seconds


class Outage(Unavailable):
    """The store or the search engine cannot be used for now. A job waits for it rather than failing."""


class DiskFull(Outage):
    status = 507
