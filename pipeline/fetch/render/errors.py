"""Why a page has no rendering."""

from pipeline.model.crawl import Cause, Outcome
from pipeline.model.errors import PageError


class RenderError(PageError):
    def __init__(self, reason: str, cause: Cause = "spec", outcome: Outcome = "failed") -> None:
        super().__init__(reason)
        self.cause = cause
        self.outcome = outcome


class OverdueError(RenderError):
    """The page used up its time."""
