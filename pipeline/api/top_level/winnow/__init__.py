"""Winnow from Python: run specs, read their tables, and extract rows from a page."""

from pipeline.api.extraction import extract
from pipeline.api.values import Row, Run
from pipeline.api.workspace import Workspace, open
from pipeline.model.errors import (
    BadValueError,
    BusyError,
    DeliveryError,
    NotFoundError,
    PageError,
    QuarantinedError,
    RunError,
    SettingsError,
    SpecError,
    StoreError,
    WinnowError,
)

__all__ = [
    "BadValueError",
    "BusyError",
    "DeliveryError",
    "NotFoundError",
    "PageError",
    "QuarantinedError",
    "Row",
    "Run",
    "RunError",
    "SettingsError",
    "SpecError",
    "StoreError",
    "WinnowError",
    "Workspace",
    "extract",
    "open",
]
