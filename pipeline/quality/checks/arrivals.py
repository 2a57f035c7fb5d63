"""The check for a feed, whose rows have no earlier self: do the new ones look like the old?"""

import re
from collections.abc import Callable, Iterator

from pipeline.quality import signs
from pipeline.quality.reading import Limit, Reading, declare, quoted
from pipeline.quality.statistics import quantile
from pipeline.quality.views import FieldView

_LEAST_ROWS = 8
_RARE = 0.1
_MOST = Limit(0.7, exact=True)
_LABELLED = re.compile(r"\w[\w ]{0,20}: ")


def unlike_the_old(field: FieldView) -> Reading | None:
    """Most new rows have a trait that next to no accepted row had."""
    fresh, old = [cell for cell in field.added if cell.new], list(field.old_counts)
    if min(len(fresh), len(old)) < _LEAST_ROWS or 4 * len(fresh) < len(field.cells):
        return None
    if not field.table.candidate.complete:
        return None
    readings = (
        Reading(
            hits,
            len(fresh),
            _MOST,
            f"is {trait} than it was, counting new rows only,",
            declare(field.name, "volatile"),
            before=f"like {quoted(old[0])}",
            detail=f": {quoted(hits[0].new)} where values were like {quoted(old[0])}",
        )
        for trait, test in _traits(old)
        if sum(map(test, old)) <= _RARE * len(old)
        if (hits := [cell for cell in fresh if test(cell.new)])
    )
    return max(readings, key=lambda reading: reading.count, default=None)


def _traits(old: list[str]) -> Iterator[tuple[str, Callable[[str], bool]]]:
    lengths = sorted(map(len, old))
    short, long = quantile(lengths, _RARE) / 1.5, quantile(lengths, 1 - _RARE) * 1.5
    yield "more often cut short", signs.trails_off
    yield "more often labelled", lambda text: bool(_LABELLED.match(text))
    yield "more often a number", lambda text: signs.number_in(text) is not None
    yield "far shorter", lambda text: len(text) < short
    yield "far longer", lambda text: len(text) > long
