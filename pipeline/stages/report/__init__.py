"""The report stage, and the gathering of everything that a page shows."""

from pipeline.stages.report.publishing import publish, refresh
from pipeline.stages.report.standing import load

__all__ = ["load", "publish", "refresh"]
