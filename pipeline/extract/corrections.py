"""Which row is which, where two versions of the extractor read the same pages differently."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from pipeline.model.record import to_json
from pipeline.model.row import Row

# A value or a word that more rows of a page share tells none of them apart, and comparing each
# with each would take minutes.
_TELLING_ROWS = 100


def corrected(old: Callable[[], Iterable[Row]], new: Iterable[Row]) -> Iterator[tuple[Row, Row]]:
    """Each old row that now has another key or other values, with what it has become."""
    waiting = {row.key: hash(to_json(row.data)) for row in old()}
    differing: dict[str, list[Row]] = defaultdict(list)
    for row in new:
        if waiting.get(row.key) == hash(to_json(row.data)):
            del waiting[row.key]
        elif not row.pending:
            differing[row.url].append(row)
    by_key = {row.key: row for rows in differing.values() for row in rows}
    renamed: dict[str, list[Row]] = defaultdict(list)
    for row in (row for row in old() if row.key in waiting):
        if row.key in by_key:
            yield row, by_key[row.key]
        else:
            renamed[row.url].append(row)
    for url, rows in renamed.items():
        yield from _most_alike(rows, [row for row in differing[url] if row.key not in waiting])


def _most_alike(old: list[Row], new: list[Row]) -> Iterator[tuple[Row, Row]]:
    """Rows of one page, paired by the values and words that they share. The surest pair first."""
    traits = [_traits(row) for row in new]
    having: dict[object, list[int]] = defaultdict(list)
    for number, own in enumerate(traits):
        for trait in own:
            having[trait].append(number)
    pairs = []
    for number, own in enumerate(map(_traits, old)):
        telling = (having[trait] for trait in own if len(having[trait]) <= _TELLING_ROWS)
        for other in set().union(*telling) or ({0} if len(old) == len(new) == 1 else ()):
            pairs.append((-len(own & traits[other]) / len(own | traits[other]), number, other))
    taken: set[int] = set()
    matched: set[int] = set()
    for _, number, other in sorted(pairs):
        if number not in matched and other not in taken:
            matched.add(number)
            taken.add(other)
            yield old[number], new[other]


def _traits(row: Row) -> set[object]:
    traits: set[object] = set()
    for name, value in row.data.items():
        text = to_json(value).decode()
        traits |= {(name, text), *((name, word) for word in re.findall(r"[^\W\d]+|\d+", text))}
    return traits
