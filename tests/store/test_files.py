import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pipeline.model.errors import SnapshotError, StoreError
from pipeline.store.db.database import FORMAT_VERSION, Database
from pipeline.store.files import disk
from pipeline.store.files.snapshots import (
    Snapshots,
    name_of,
    pack,
    pack_lines,
    unpack,
    unpack_lines,
)
from tests.support.nginx import require

BODY = b"<p>Blue mug</p>" * 500


def test_a_snapshot_is_stored_once_and_zstd_opens_it(tmp_path):
    require(shutil.which("zstd"), "zstd")
    snapshots = Snapshots(tmp_path)
    digest = snapshots.put(BODY)
    inode = snapshots.path(digest).stat().st_ino

    assert snapshots.put(BODY) == digest
    assert snapshots.path(digest).stat().st_ino == inode
    assert subprocess.check_output(["zstd", "-dc", snapshots.path(digest)]) == BODY
    assert snapshots.get(snapshots.put(b"")) == b""


@pytest.mark.parametrize("damage", [b"", b"rubbish", pack(BODY)[:-9], pack(b"another page")])
def test_a_damaged_snapshot_is_never_returned_and_is_replaced_when_stored_again(tmp_path, damage):
    snapshots = Snapshots(tmp_path)
    digest = snapshots.put(BODY)
    snapshots.path(digest).write_bytes(damage)
    with pytest.raises(SnapshotError, match="damaged"):
        snapshots.get(digest)
    assert snapshots.get(snapshots.put(BODY)) == BODY


@pytest.mark.parametrize("lines", [[], [b"%d\n" % n for n in range(50_000)]])
def test_lines_are_packed_like_any_body(lines):
    digest, packed = pack_lines(lines)
    assert unpack(digest, packed) == b"".join(lines)
    assert list(unpack_lines(digest, packed)) == lines


@pytest.mark.parametrize("damage", [b"", b"rubbish", pack(BODY)[:-9], pack(b"another page")])
def test_damage_shows_before_the_first_line(damage):
    with pytest.raises(SnapshotError, match="damaged"):
        unpack_lines(name_of(BODY), damage)


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "rows.jsonl"
    disk.write(path, b"old")
    with pytest.raises(ZeroDivisionError), disk.replacing(path) as file:
        file.writelines(b"%d" % (1 // n) for n in (1, 0))
    assert [(p.name, p.read_bytes()) for p in tmp_path.iterdir()] == [("rows.jsonl", b"old")]


def test_many_first_users_of_a_database_migrate_it_once(tmp_path):
    def version(_):
        with closing(Database(tmp_path / "new.db")) as db:
            return db.value("PRAGMA user_version")

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(version, range(8))) == {FORMAT_VERSION}


@pytest.mark.parametrize(
    ("statement", "message"),
    [("PRAGMA user_version = 99", "upgrade Winnow"), ("CREATE TABLE mine (x)", "not Winnow's")],
)
def test_a_newer_or_foreign_database_is_refused_untouched(tmp_path, statement, message):
    path = tmp_path / "other.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute(statement)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        Database(path).value("SELECT 1")
    assert path.read_bytes() == before


def test_an_error_rolls_back_the_whole_transaction_with_its_nested_ones(tmp_path):
    def add(db, url):
        with db.write():
            db.execute("INSERT INTO urls (url) VALUES (?)", (url,))

    with closing(Database(tmp_path / "new.db")) as db:
        with pytest.raises(sqlite3.IntegrityError), db.write(durable=True):
            list(map(add, [db] * 3, "aba"))
        assert db.value("SELECT count(*) FROM urls") == 0
