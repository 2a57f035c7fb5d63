"""What a value's meaning depends on besides its own text."""

from collections.abc import Callable

from pipeline.model.record import Record


class Context(Record, frozen=True):
    base_url: str = ""
    locale: str | None = None
    seen_at: str | None = None  # when the page's bytes were first seen: "now" for relative dates
    media: Callable[[str], str | None] | None = None  # from a file's URL to its stored path
    machine: bool = False  # text written for programs: `.` is the decimal mark in any locale
    unit: str = "g"  # that a quantity is given in
