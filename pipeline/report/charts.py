"""The geometry of the charts, in percent of their box. `charts.html` draws it as inline SVG."""

from collections.abc import Iterable, Sequence

from pipeline.model.quality import Spread
from pipeline.model.record import Record

# So that a narrow bin, and one with a single row, can still be seen.
_THINNEST_BAR = 1.5
_LOWEST_BAR = 4


class Scale(Record, frozen=True):
    low: float
    high: float

    def at(self, value: float) -> float:
        """A scale without extent puts everything in the middle."""
        extent = self.high / 2 - self.low / 2  # halved, as the whole may overflow
        return round((value / 2 - self.low / 2) / extent * 100, 1) if extent else 50


class Bar(Record, frozen=True):
    x: float
    width: float
    height: float


class DataPoint(Record, frozen=True):
    at: float
    value: float
    label: str
    state: str = "succeeded"


class Dot(Record, frozen=True):
    x: float
    y: float  # from the top
    point: DataPoint


def scale_of(values: Iterable[float]) -> Scale:
    every = list(values)
    return Scale(min(every, default=0), max(every, default=0))


def shared_scale(*spreads: Spread | None) -> Scale:
    """One axis for before and after, so that a shift shows as a shift."""
    return scale_of(end for s in spreads if s for end in (s.minimum, s.maximum))


def bars(spread: Spread, scale: Scale) -> list[Bar]:
    tallest = max((each.rows for each in spread.histogram), default=0)
    found = []
    for each in spread.histogram:
        if each.rows:
            left = scale.at(each.low)
            width = round(max(scale.at(each.high) - left, _THINNEST_BAR), 1)
            height = max(each.rows * 100 // tallest, _LOWEST_BAR)
            found.append(Bar(min(left, 100 - width), width, height))
    return found


def dots(points: Sequence[DataPoint], scale: Scale, time: Scale | None = None) -> list[Dot]:
    time = time or scale_of(point.at for point in points)
    return [Dot(time.at(p.at), round(100 - scale.at(p.value), 1), p) for p in points]
