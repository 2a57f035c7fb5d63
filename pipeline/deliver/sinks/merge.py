"""Applying a plan to a mirror table by key, at a cost that follows the plan and not the table.

Rows are updated in place, so columns that a user added keep their values.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pipeline.deliver.sinks.dialect import Dialect, quoted
from pipeline.model.delivery import Entry

_STAGE = "_winnow_stage"


def merge(
    sql: Dialect, table: str, kinds: dict[str, str], key: Sequence[str], entries: Iterable[Entry]
) -> None:
    staged = {name: f"c{number}" for number, name in enumerate(kinds)}

    patterns: set[tuple[str, ...]] = set()

    def rows() -> Iterator[list[Any]]:
        for position, entry in enumerate(entries):
            gone = entry.change == "removed"
            data = {name: entry.data.get(name) for name in key} if gone else entry.data
            patterns.add(tuple(name for name in key if data.get(name) is not None))
            yield [position, int(gone), *sql.cells(data, kinds)]

    listed = ", ".join(f"{staged[name]} {kind}" for name, kind in kinds.items())
    sql.execute(f"CREATE TEMP TABLE {_STAGE} (n bigint, gone integer, {listed})")
    sql.load(_STAGE, ["n", "gone", *staged.values()], rows())
    sql.execute(f"ANALYZE {_STAGE}")
    # `=` misses a null and `IS NOT DISTINCT FROM` misses the index: hence a pass for each way in
    # which parts of the key are null.
    for filled in patterns:
        for statement in _statements(quoted(table), staged, key, filled):
            sql.execute(statement)
    sql.execute(f"DROP TABLE {_STAGE}")


def _statements(
    table: str, staged: dict[str, str], key: Sequence[str], filled: Sequence[str]
) -> Iterator[str]:
    ours = " AND ".join(f"s.{staged[n]} IS {'NOT ' * (n in filled)}NULL" for n in key)
    nulls = "".join(f" AND t.{quoted(name)} IS NULL" for name in key if name not in filled)
    match = " AND ".join(f"t.{quoted(name)} = s.{staged[name]}" for name in filled) + nulls
    among = (
        f"({', '.join(f't.{quoted(name)}' for name in filled)}) IN "
        f"(SELECT {', '.join(staged[name] for name in filled)} FROM {_STAGE} AS s WHERE {ours}"
    )
    yield f"DELETE FROM {table} AS t WHERE {among} AND s.gone = 1){nulls}"
    if values := ", ".join(f"{quoted(n)} = s.{staged[n]}" for n in staged if n not in key):
        yield (
            f"UPDATE {table} AS t SET {values} FROM {_STAGE} AS s"
            f" WHERE s.gone = 0 AND {ours} AND {match}"
        )
    yield (
        f"INSERT INTO {table} ({', '.join(map(quoted, staged))})"
        f" SELECT {', '.join(staged.values())} FROM {_STAGE} AS s WHERE s.gone = 0 AND {ours}"
        f" AND NOT EXISTS (SELECT 1 FROM {table} AS t WHERE {match}) ORDER BY s.n"
    )
