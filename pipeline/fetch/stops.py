"""Why a request is not made, or a page has no rendering."""

from pipeline.model.crawl import Cause, Failure, Outcome
from pipeline.model.errors import PageError, WinnowError


class BarredError(WinnowError):
    """This URL may not be requested. Others may."""

    def __init__(self, outcome: Outcome, cause: Cause, reason: str) -> None:
        super().__init__(reason)
        self.outcome = outcome
        self.cause = cause


class StopError(WinnowError):
    """No further request may be made: a ceiling is reached, or else the crawl has failed."""

    def __init__(self, cause: Cause, reason: str, ceiling: str | None = None) -> None:
        super().__init__(reason)
        self.failure = Failure(cause, reason)
        self.ceiling = ceiling


class RenderError(PageError):
    def __init__(self, reason: str, cause: Cause = "spec", outcome: Outcome = "failed") -> None:
        super().__init__(reason)
        self.cause = cause
        self.outcome = outcome


class OverdueError(RenderError):
    """The page used up its time."""
