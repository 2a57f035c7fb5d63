"""The store keeps rows once by content. A plain model of daily copies must agree with it."""

import random
from decimal import Decimal

import pytest

from pipeline.model.clock import to_stamp
from pipeline.model.record import digest_of, to_json
from pipeline.model.row import DetailPage, FieldError, Row
from pipeline.store.db import runs
from pipeline.store.db.database import Database
from pipeline.store.rows import acceptance, accepted, history, row_sets

ERRORS = (FieldError("price", "not a price", "Call us"),)


@pytest.fixture
def db(tmp_path):
    database = Database(tmp_path / "test.db")
    database.execute("INSERT INTO specs VALUES (1, 'a', 1, '', '{}', NULL, '', '', '')")
    yield database
    database.close()


def random_rows(chance):
    snapshots = {f"/{page}": f"{page}-{chance.randrange(2)}" for page in "abcd"}
    rows = []
    for key in chance.sample([*"klmnopq", None, None], chance.randrange(9)):
        url, detail = chance.choice(["/a", "/b"]), chance.choice([None, "/c", "/d"])
        valid = key is not None and chance.random() < 0.8
        data = {"price": Decimal(f"{chance.randrange(2)}.50")}
        detail_page = detail and DetailPage(detail, snapshots[detail])
        rows.append(
            Row(key, data, valid, () if valid else ERRORS, url, snapshots[url], detail_page)
        )
    return rows


def add_run(db, spec, rows, complete):
    run = runs.open_run(db, spec, 1, to_stamp(runs.total(db)), "gate", None)
    edition = row_sets.store(db, spec, digest_of(rows), rows)
    return runs.update(db, run.id, edition=edition, complete=complete, state="succeeded")


@pytest.mark.parametrize("seed", range(12))
def test_runs_the_accepted_table_and_changes_agree_with_plain_copies(db, seed):
    chance = random.Random(seed)
    copies, tables, seen = {}, {"a": {}, "b": {}}, {}
    for _ in range(25):
        spec, rows, complete = chance.choice("ab"), random_rows(chance), chance.random() < 0.7
        run = add_run(db, spec, rows, complete)
        acceptance.apply(db, run, [], ["sku"], 1)
        copies[run] = rows

        before, present = tables[spec], {row.key for row in rows}
        after = {key: row for key, row in before.items() if key in present or not complete}
        after |= {row.key: row for row in rows if row.valid}
        tables[spec] = after
        assert {row.key: row for row in accepted.rows(db, spec)} == after
        seen |= {(spec, row.key): run.observed_at for row in rows if row.valid}
        assert dict(accepted.seen_at(db, spec)) == {key: seen[spec, key] for key in after}
        old, new = ({key: row.data for key, row in t.items()} for t in (before, after))
        assert {change.key: (change.old, change.new) for change in accepted.changes(db, run)} == {
            key: (old.get(key), new.get(key)) for key in old | new if old.get(key) != new.get(key)
        }

    for run, rows in copies.items():
        assert sorted(map(to_json, row_sets.rows(db, run))) == sorted(map(to_json, rows))
        view = db.execute("SELECT row_key, snapshot_sha256 FROM rows WHERE run_id = ?", (run.id,))
        assert sorted(map(repr, view)) == sorted(repr((row.key, row.snapshot)) for row in rows)


@pytest.mark.parametrize("seed", range(4))
def test_the_difference_of_any_two_runs_agrees_with_plain_copies(db, seed):
    chance = random.Random(seed)
    copies = {}
    for _ in range(8):
        rows = random_rows(chance)
        copies[add_run(db, "a", rows, chance.random() < 0.7)] = rows
    for first, old_rows in copies.items():
        for second, new_rows in copies.items():
            old, new = ({r.key: r.data for r in rows if r.valid} for rows in (old_rows, new_rows))
            gone = set(old) - {row.key for row in new_rows} if second.complete else set()
            keys = gone | {key for key in new if old.get(key) != new[key]}
            found = history.difference(db, first, second)
            assert {c.key: (c.old, c.new) for c in found} == {
                key: (old.get(key), new.get(key)) for key in keys
            }
