"""The dates in a comparison's rows. They move every day, so they are no part of a row's version.

An edition has them by ranges of keys, and a shop that was read in one crawl is one range.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import TypeAlias

from msgspec.structs import replace

from pipeline.model.comparison import DATES
from pipeline.model.row import Data, Row
from pipeline.store.db.database import Database

Dates: TypeAlias = dict[str, Data]  # by the row's key


def dated(edition: str) -> str:
    """The data of the version `v` as that edition has it, which for most specs is as stored."""
    dates = ", ".join(f"'$.{name}', d.{name}" for name in DATES)
    return f"""coalesce((
        SELECT json_set(v.data_json, {dates}) FROM row_dates AS d
        WHERE d.edition = {edition} AND d.first_key <= v.row_key
        ORDER BY d.first_key DESC LIMIT 1), v.data_json)"""


# The data of the accepted row `a` of :spec, whose version is `v`.
ACCEPTED_DATA = dated("""(
    SELECT edition FROM runs WHERE id = coalesce(
        a.confirmed_run, (SELECT max(id) FROM runs WHERE spec = :spec AND applied)))""")


def undated(rows: Iterable[Row], taken: Dates) -> Iterator[Row]:
    """The rows without their dates, which are put in `taken`."""
    for row in rows:
        taken[row.key or ""] = {name: row.data[name] for name in DATES}
        yield replace(row, data={n: value for n, value in row.data.items() if n not in DATES})


def save(db: Database, edition: int, taken: Mapping[str, Data]) -> None:
    ranges = groupby(sorted(taken), taken.__getitem__)
    rows = [{"edition": edition, "first_key": next(keys), **dates} for dates, keys in ranges]
    if rows:
        db.insert("row_dates", *rows)


def exist(db: Database, edition: int | None) -> bool:
    return bool(db.value("SELECT 1 FROM row_dates WHERE edition = ? LIMIT 1", (edition,)))
