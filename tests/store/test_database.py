from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from pipeline.store.db.database import Database


def test_a_connection_serves_another_thread_only_once_it_is_released(tmp_path):
    with closing(Database(tmp_path / "db")) as db, ThreadPoolExecutor(1) as other:
        first = db.connection
        second = other.submit(lambda: db.connection).result()
        assert second is not first

        other.submit(db.release).result()
        db.release()
        assert other.submit(lambda: db.connection).result() is first
        assert db.connection is second
