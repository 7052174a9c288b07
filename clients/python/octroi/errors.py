from typing import Literal

Remedy = Literal["retry", "mend", "stop"]


class ServiceError(Exception):
    """A call that failed.

    `code` is the service's own, or `unavailable` when no usable answer came. `remedy` is what a caller
    can do: `retry` later or elsewhere, `mend` (correct the invalid request), or `stop`.
    """

    def __init__(self, code: str, message: str, remedy: Remedy) -> None:
        super().__init__(message)
        self.code = code
        self.remedy = remedy


def unavailable(message: str) -> ServiceError:
    return ServiceError("unavailable", message, "retry")
