"""What the gate carries from one accepted run to the next."""

from typing import Any

import msgspec
from msgspec import field

from pipeline.model.quality import Lesson
from pipeline.model.record import Record, from_json, to_json

RECENT_RUNS = 8  # a week of daily runs, so that a weekly pattern shows twice
_SCALE = 1000  # shares are stored as whole numbers


class History(Record, frozen=True, omit_defaults=True):
    """Of one field, or of the table as a whole. Stored memory keeps its released names."""

    runs: int = 0  # comparisons so far
    quiet: int = 0  # the latest of them in which next to nothing changed
    recent: dict[str, tuple[int, ...]] = {}  # noqa: RUF012 - by check: rows hit per 1,000, newest first
    references: dict[str, float] = field(default={}, name="anchors")  # before any decay
    sums: dict[str, float] = field(default={}, name="tallies")  # by check, over the runs
    marked_down: float = 0  # how far below their peak the prices are, as a mean logarithm
    templates: tuple[str, ...] = field(default=(), name="wordings")  # that rows switch between
    losses: tuple[float, ...] = ()  # the share by which each run shrank the table, newest first
    sizes: tuple[int, ...] = ()  # the rows that it had before each
    drops_rows: bool = False  # a loss beyond the tolerance has turned out to be a fault

    def usual(self, check: str, at_once: bool = False) -> float:
        """The share of rows that a check hits as a rule: twice lately, or else just last time."""
        shares = self.recent.get(check, (0,))
        second = sorted((*shares, 0))[-2]
        return max(second, shares[0] if at_once else 0) / _SCALE

    def after(self, shares: dict[str, float]) -> dict[str, tuple[int, ...]]:
        """`recent`, one run later. A check that has hit nothing lately takes no room."""
        found = {
            check: (round(shares.get(check, 0) * _SCALE), *self.recent.get(check, ()))[:RECENT_RUNS]
            for check in sorted({*shares, *self.recent})
        }
        return {check: recent for check, recent in found.items() if any(recent)}


class Memory(Record, frozen=True, omit_defaults=True):
    table: History = History()
    fields: dict[str, History] = {}  # noqa: RUF012 - msgspec copies an empty default
    lessons: tuple[Lesson, ...] = ()


def recall(stored: dict[str, Any]) -> Memory:
    """Memory that cannot be read is forgotten: the gate then judges as on a second run."""
    try:
        return from_json(to_json(stored), Memory)
    except msgspec.ValidationError:
        return Memory()


def store(memory: Memory) -> dict[str, Any]:
    return from_json(to_json(memory), dict[str, Any])
