"""What the client raises, and how it passes the service's warnings on."""

import sys
import warnings
from collections.abc import Iterable


class CoppiceError(Exception):
    """The service refused a call. `code` is stable, and `message` says what to change."""

    def __init__(self, code: str, message: str, status: int | None = None) -> None:
        super().__init__(code, message, status)
        self.code = code
        self.message = message
        self.status = status

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class JobError(CoppiceError):
    """A job failed or was cancelled. `client.job(error.job_id).logs()` has its log."""

    def __init__(self, code: str, message: str, status: int | None = None, job_id: str = "") -> None:
        super().__init__(code, message, status)
        self.job_id = job_id

    def __str__(self) -> str:
        return f"{self.code}: {self.message} (job {self.job_id})"


class ServiceUnreachableError(CoppiceError):
    """No whole answer came, so the call may or may not have had its effect. Its `code` is `unreachable`."""


class CoppiceWarning(UserWarning):
    """Something that the service changed, guessed or left out."""


def warn(messages: Iterable[str]) -> None:
    """Issues each message as a warning of the line that called this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, CoppiceWarning, stacklevel=level)
