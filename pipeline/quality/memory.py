"""What the gate carries from one accepted run to the next."""

from typing import Any

import msgspec

from pipeline.model.record import Record, from_json, to_json

RECENT_RUNS = 8
SETTLED_RUNS = 3
_SCALE = 1000


class Habits(Record, frozen=True, omit_defaults=True):
    """The history of one field, or of the table as a whole."""

    runs: int = 0  # comparisons so far
    quiet: int = 0  # the latest of them in which next to nothing changed
    recent: dict[str, tuple[int, ...]] = {}  # noqa: RUF012 - by check: rows hit per 1,000, newest first
    anchors: dict[str, float] = {}  # noqa: RUF012 - by gauge: where it stood before any decay
    tallies: dict[str, float] = {}  # noqa: RUF012 - by check: what has added up over the runs
    level: float = 0  # the logarithm of how far the numbers have moved
    marked_down: float = 0  # how far below their peak the prices are, as a mean logarithm
    wordings: tuple[str, ...] = ()  # those that its rows have been seen to switch between

    def usual(self, check: str, at_once: bool = False) -> float:
        """The share of rows that a check hits as a habit: twice lately, or else just last time."""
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
    table: Habits = Habits()
    fields: dict[str, Habits] = {}  # noqa: RUF012 - msgspec copies an empty default


def recall(stored: dict[str, Any]) -> Memory:
    """Memory that cannot be read is forgotten: the gate then judges as on a second run."""
    try:
        return from_json(to_json(stored), Memory)
    except msgspec.ValidationError:
        return Memory()


def store(memory: Memory) -> dict[str, Any]:
    return from_json(to_json(memory), dict[str, Any])
