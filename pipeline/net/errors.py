"""What can go wrong with one request."""

import errno
from typing import Literal

from pipeline.model.errors import WinnowError

Fault = Literal[
    "connect",
    "timeout",
    "broken",  # the answer broke off, or was not HTTP
    "size",
    "certificate",
    "local",  # this machine, its network or its proxy
    "unusable",  # the URL or the encoding: asking again would change nothing
]

_OUR_OWN = (errno.EMFILE, errno.ENFILE, errno.ENOBUFS, errno.ENETDOWN, errno.ENETUNREACH)


class NetworkError(WinnowError):
    """No whole answer came. The text never holds a URL's path, query or credentials."""

    def __init__(self, message: str, fault: Fault = "broken") -> None:
        super().__init__(message)
        self.fault = fault

    @property
    def transient(self) -> bool:
        return self.fault in ("connect", "timeout", "broken", "local")


def fault_of(error: BaseException | None) -> Fault:
    """Whose fault it is that no connection was made."""
    return "local" if isinstance(error, OSError) and error.errno in _OUR_OWN else "connect"
