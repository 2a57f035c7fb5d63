"""`write_rows` gives the bytes of `extract_rows`, whatever the cache holds and whoever works."""

import io
import multiprocessing
import select
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest

from pipeline.extract import duplicates
from pipeline.model.errors import SnapshotError, WinnowError
from pipeline.model.record import to_json
from pipeline.stages.extraction import workers, write_rows
from pipeline.store.files.snapshots import Snapshots
from tests.support.data import REPOSITORY
from tests.support.pages import Crawled, spec_of

EXTRACT = "{rows: li, key: k, fields: {k: b, p: {css: i, as: money}}, schema: {required: [p]}}"
LISTS = spec_of(EXTRACT)
DETAILS = spec_of(EXTRACT[:-1] + ", detail: {fields: {d: {css: h1, as: money}}}}", follow="a")


class Shop(Snapshots):
    """Pages with repeated, conflicting and invalid rows. It notes which snapshots are read."""

    def __init__(self, folder, pages=40, changed=None):
        super().__init__(folder / "snapshots")
        self.cache = folder / "cache"
        self.asked = []
        self.on_read = lambda count: None
        self.crawled = Crawled().add("/pdf", b"%PDF-")
        for n in range(pages):
            rows = [(n, 9 if n == changed else 1), ("same", 2), (f"c{n % 3}", n), (f"x{n}", "?")]
            items = "".join(f"<li><a href=/d{n}><b>{k}</b></a><i>{p}</i>" for k, p in rows)
            self.crawled.add(f"/{n}", items).add(f"/d{n}", f"<h1>{n}.5</h1>", level=1)
        for body in self.crawled.bodies.values():
            self.put(body)
        self.asked.clear()

    def compressed(self, sha256):
        self.asked.append(sha256)
        self.on_read(len(self.asked))
        return super().compressed(sha256)

    def check(self, spec=LISTS, **options):
        """Extracts, compares with `extract_rows`, and says how many pages were read."""
        self.asked.clear()
        out = io.BytesIO()
        unreadable = write_rows(spec, self.crawled.pages, self, out, cache=self.cache, **options)
        expected = self.crawled.extract(spec)
        assert out.getvalue() == b"".join(to_json(row) + b"\n" for row in expected.rows)
        assert unreadable == expected.unreadable != []
        return len(self.asked)


@pytest.mark.parametrize("spec", [LISTS, DETAILS], ids=["lists", "details"])
def test_only_changed_pages_are_read_again(tmp_path, spec):
    assert Shop(tmp_path).check(spec) > 40
    assert Shop(tmp_path).check(spec) == 0
    assert 0 < Shop(tmp_path, changed=7).check(spec) <= 2


def test_an_edit_a_new_extractor_or_a_forget_reads_every_page(tmp_path, monkeypatch):
    shop, edited = Shop(tmp_path), spec_of(EXTRACT.replace("money", "number"))
    assert [shop.check(), shop.check(edited), shop.check(edited, reuse=False)] == [41] * 3
    for module in ("pipeline.extract.plan", workers.__name__):
        monkeypatch.setattr(f"{module}.EXTRACTOR_VERSION", 0)
    assert [shop.check(edited), shop.check(edited)] == [41, 0]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data: b"\xff" * len(data),
    ],
)
def test_a_damaged_cache_costs_only_time(tmp_path, damage):
    shop = Shop(tmp_path)
    shop.check()
    shop.cache.write_bytes(damage(shop.cache.read_bytes()))
    assert shop.check() > 0
    assert shop.check() == 0


def test_the_cache_holds_only_the_latest_crawl(tmp_path):
    Shop(tmp_path, pages=200).check()
    full = (tmp_path / "cache").stat().st_size
    Shop(tmp_path, pages=4).check()
    assert (tmp_path / "cache").stat().st_size < full / 4
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "snapshots"]


def test_duplicates_are_settled_across_chunks_and_without_a_cache(tmp_path, monkeypatch):
    shop = Shop(tmp_path)
    expected = shop.crawled.extract(LISTS).rows
    monkeypatch.setattr(duplicates, "_CHUNK", 100)
    with (tmp_path / "rows").open("w+b") as out:
        write_rows(LISTS, shop.crawled.pages, shop, out)
    assert (tmp_path / "rows").read_bytes().splitlines() == list(map(to_json, expected))


def test_a_damaged_snapshot_stops_the_extraction(tmp_path):
    shop = Shop(tmp_path)
    shop.path(shop.crawled.pages[1].snapshot).write_bytes(b"damaged")
    with pytest.raises(SnapshotError):
        shop.check()


@pytest.fixture
def pooled(monkeypatch):
    monkeypatch.setattr(workers, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(workers, "POOL_WORTH_SECONDS", 0)
    monkeypatch.setattr(workers, "BATCH_PAGES", 2)
    monkeypatch.setattr(workers, "cores", lambda: 3)


@pytest.mark.usefixtures("pooled")
def test_a_pool_gives_the_same_bytes(tmp_path):
    shop, seen = Shop(tmp_path), set()
    shop.on_read = lambda count: seen.update(multiprocessing.active_children())
    shop.check(DETAILS)
    assert len(seen) == 2
    assert not any(worker.is_alive() for worker in seen)


@pytest.mark.usefixtures("pooled")
def test_a_dead_worker_is_a_clear_error(tmp_path):
    shop = Shop(tmp_path)
    shop.on_read = lambda count: count == 12 and multiprocessing.active_children()[0].kill()
    with pytest.raises(WinnowError, match="worker died"):
        shop.check()


def test_workers_do_not_outlive_a_killed_parent():
    code = """if True:
        import os, time
        from pipeline.stages.extraction.workers import _pool
        with _pool(1) as pool:
            print(pool.submit(os.getpid).result(), flush=True)
            time.sleep(60)"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", code], cwd=REPOSITORY, **pipes) as parent:
        worker = int(parent.stdout.readline())
        parent.send_signal(signal.SIGKILL)
        assert worker != parent.pid
        assert select.select([parent.stdout], [], [], 30)[0], "a worker still holds the pipe"
        assert parent.stdout.read() == b""


# A scheduler and a worker; or, given the scheduler's address, one more worker.
DASK = """if True:
    import asyncio, sys
    from distributed import Scheduler, Worker

    async def main():
        local = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
        address = sys.argv[1] if sys.argv[1:] else (await Scheduler(**local)).address
        await Worker(address, nthreads=1, **local)
        print(address, flush=True)
        await asyncio.to_thread(sys.stdin.read)

    asyncio.run(main())"""


@contextmanager
def dask(*arguments):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", DASK, *arguments], cwd=REPOSITORY, **pipes
    ) as node:
        try:
            yield node, node.stdout.readline().decode().strip()
        finally:
            node.kill()


def test_a_cluster_that_loses_a_worker_midway_gives_the_same_bytes(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "BATCH_PAGES", 2)
    shop = Shop(tmp_path)
    with dask() as (_, address), dask(address) as (victim, _):
        shop.on_read = lambda count: count == 25 and victim.kill()
        assert shop.check(cluster=address) == 41
        assert victim.wait(5) == -signal.SIGKILL


def test_a_cluster_that_does_not_answer_is_a_clear_error(tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CLUSTER_CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(WinnowError, match="unset EXTRACT_CLUSTER"):
            Shop(tmp_path).check(cluster=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
