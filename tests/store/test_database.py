import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
import sqlite_utils

from pipeline.store.crawl import fetches
from pipeline.store.db import migrations
from pipeline.store.db.database import FORMAT_VERSION, Database
from pipeline.store.ledger import deliveries
from tests.support.shop import Shop, table


def test_a_connection_serves_another_thread_only_once_it_is_released(tmp_path):
    with closing(Database(tmp_path / "db")) as db, ThreadPoolExecutor(1) as other:
        first = db.connection
        second = other.submit(lambda: db.connection).result()
        assert second is not first

        other.submit(db.release).result()
        db.release()
        assert other.submit(lambda: db.connection).result() is first
        assert db.connection is second


def test_a_transaction_keeps_its_connection_through_a_release(tmp_path):
    with closing(Database(tmp_path / "pipeline.db")) as db, ThreadPoolExecutor(1) as other:
        with db.write():
            db.insert("urls", {"url": "http://a.test/"})
            db.release()
            assert other.submit(db.value, "SELECT count(*) FROM urls").result() == 0
        assert other.submit(db.value, "SELECT count(*) FROM urls").result() == 1


def test_each_format_is_one_recorded_migration(tmp_path):
    with closing(Database(tmp_path / "db")) as db:
        assert db.value("PRAGMA user_version") == FORMAT_VERSION == len(migrations._FORMATS)
        assert db.value("SELECT count(*) FROM _sqlite_migrations") == FORMAT_VERSION


def test_a_migration_that_fails_leaves_the_format_before_it(tmp_path, monkeypatch):
    def fail_half_way(db):
        db.table("half").insert({"done": 1})
        db.execute("SELECT nonsense")

    monkeypatch.setattr(migrations, "_FORMATS", [migrations.create_tables, fail_half_way])
    with pytest.raises(Exception, match="nonsense"):
        Database(tmp_path / "db").value("SELECT 1")
    monkeypatch.undo()

    with closing(Database(tmp_path / "db")) as db:
        assert db.value("PRAGMA user_version") == FORMAT_VERSION
        assert not db.value("SELECT 1 FROM sqlite_master WHERE name = 'half'")


def test_a_write_that_fails_leaves_no_record_and_makes_no_table(tmp_path):
    with closing(Database(tmp_path / "db")) as db:
        with pytest.raises(sqlite3.OperationalError, match="no such table"), db.write():
            db.insert("misspelt", {"url_id": db.insert("urls", {"url": "http://h/"})})
        assert db.value("SELECT count(*) FROM urls") == 0


def test_a_row_that_waited_out_removed_after_is_known_to_be_missing(tmp_path):
    with closing(sqlite_utils.Database(tmp_path / "db")) as old:
        migrations.migrate(old, 1)
        row = {"spec": "a", "version_id": 1, "url_id": 1, "confirmed_run": 1}
        old.table("accepted").insert(row | {"row_key": "unread"})
        old.table("accepted").insert(row | {"row_key": "missed", "missed": 1, "missed_crawl": 2})
    with closing(Database(tmp_path / "db")) as db:
        since = dict(db.execute("SELECT row_key, missing_since FROM accepted").fetchall())
    assert since == {"unread": None, "missed": 2}


def test_a_copy_from_before_headers_were_recorded_is_one_without_headers(tmp_path):
    with closing(sqlite_utils.Database(tmp_path / "db")) as old:
        migrations.migrate(old, 2)
        old.table("urls").insert({"id": 1, "url": "http://h/"})
        old.table("responses").insert({"id": 1, "url_id": 1, "robots_decision": "", "bytes": 9})
        old.table("latest_responses").insert({"url_id": 1, "last_id": 1, "settled_id": 1})
    with closing(Database(tmp_path / "db")) as db:
        assert fetches.settled(db, "http://h/") == fetches.Answer("", bytes=9, variant=None)


@pytest.mark.parametrize("mode", ["upsert", "append", "changes"])
def test_a_second_record_of_a_delivery_is_refused(site, project, mode):
    Shop(site, project, more=f"deliver: {{to: out/shop.csv, mode: {mode}}}\n")
    project.run("shop")

    with closing(Database(project.root / "state/pipeline.db")) as db:
        assert db.value("SELECT count(*) FROM deliveries") == 24
        with pytest.raises(sqlite3.IntegrityError, match="UNIQUE"):
            deliveries.record(db, db.value("SELECT id FROM plans"), after=0)

    (project.root / "out/shop.csv").unlink()
    project.run("shop")
    assert len(table(project)) == len(project.sql("SELECT * FROM deliveries")) == 24
