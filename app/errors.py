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


class NotFound(MedspanError):
    status = 404


class Conflict(MedspanError):
    status = 409


class TooLarge(MedspanError):
    status = 413


class InvalidInput(MedspanError):
    status = 422


class Unavailable(MedspanError):
    status = 503


class NotYet(Unavailable):
    """The same request will succeed later."""

    def __init__(self, code: str, detail: str, retry_after_seconds: int = 5) -> None:
        super().__init__(code, detail)
        self.retry_after_seconds = retry_after_seconds
