"""What can go wrong with one request."""

from typing import Literal

from pipeline.model.errors import WinnowError

Fault = Literal[
    "connect",
    "timeout",
    "broken",  # the answer broke off, or was not HTTP
    "size",
    "unusable",  # the URL, the certificate or the encoding: asking again would change nothing
]


class NetworkError(WinnowError):
    """No whole answer came. The text never holds a URL's path, query or credentials."""

    def __init__(self, message: str, fault: Fault = "broken") -> None:
        super().__init__(message)
        self.fault = fault

    @property
    def transient(self) -> bool:
        return self.fault in ("connect", "timeout", "broken")
