"""Extraction's first step, begun on another core while the crawl still adds to its manifest.

The crawl never waits for it. The extract stage reads whatever it did not get to, or failed on.
"""

import os
import pickle
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from subprocess import DEVNULL, PIPE, Popen

from pipeline.extract.plan import plan_for
from pipeline.model.crawl import Page
from pipeline.model.record import to_json
from pipeline.model.spec import Spec
from pipeline.stages.extraction import workers
from pipeline.stages.extraction.workers import Batch
from pipeline.store.files.spool import Spool
from pipeline.store.workspace import Workspace

WORTH_PAGES = 200  # of all crawls together; fewer are read in the time that a worker takes to start
GATHER_SECONDS = 2  # a slow crawl's pages wait this long for others, as each batch has its cost


@contextmanager
def reading_ahead(
    workspace: Workspace, spec: Spec, spool: Spool | None
) -> Iterator[Callable[[Page], None] | None]:
    """Gives what to call with each line of the manifest. The readings go to the `spool`."""
    if spool is None or not _can_help(workspace, spec):
        yield None
        return
    with _shared.serving():
        yield _Feeder(workspace, spec, spool).offer


def _can_help(workspace: Workspace, spec: Spec) -> bool:
    return not (
        workers.cores() < 2
        or workspace.settings.extract_cluster
        or spec.extract.reads_tables  # two processes might read one large file at once
        or any(column.type == "media" for column in spec.extract.columns)  # files come last
    )


class _Feeder:
    def __init__(self, workspace: Workspace, spec: Spec, spool: Spool) -> None:
        self._snapshots, self._spec, self._spool = workspace.snapshots, spec, spool
        self._recipe = plan_for(spec, ()).recipe
        self._name_of = workers.namer(self._recipe)
        self._since = workspace.clock.stamp()
        self._waiting: deque[Page] = deque()
        self._flying: Future[Batch] | None = None
        self._next_at = 0.0
        self._has_failed = False

    def offer(self, page: Page) -> None:
        is_new = (page.first_seen or "") >= self._since  # the cache has the others
        if is_new and not self._has_failed:
            self._waiting.append(page)
            _shared.pages += 1
            try:
                self._exchange()
            except Exception:  # whatever it is, it must not end the crawl
                self._has_failed = True

    def _exchange(self) -> None:
        if self._flying and self._flying.done():
            self._spool.add((self._name_of(job), packed) for job, packed in self._flying.result())
            self._flying = None
        is_due = len(self._waiting) >= workers.BATCH_PAGES or time.monotonic() >= self._next_at
        if is_due and not self._flying and _shared.pages >= WORTH_PAGES:
            self._flying = _shared.read(to_json(self._recipe), self._batch())
            self._next_at = time.monotonic() + GATHER_SECONDS

    def _batch(self) -> Batch:
        batch: Batch = []
        while self._waiting and not workers.is_full(batch):
            jobs = plan_for(self._spec, [self._waiting.popleft()]).jobs
            batch += ((job, self._snapshots.compressed(job.snapshot)) for job in jobs)
        return batch


class _Worker:
    """A pool would take a second process to track its semaphores, which warns after Ctrl-C."""

    def __init__(self) -> None:
        self._process = Popen(
            [sys.executable, "-P", "-c", f"from {workers.__name__} import serve; serve()"],
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,  # the extract stage will meet the same error, and report it
        )
        self._queue = ThreadPoolExecutor(1)

    def read(self, recipe: bytes, batch: Batch) -> Future[Batch]:
        return self._queue.submit(self._ask, recipe, batch)

    def close(self) -> None:
        with suppress(BrokenPipeError), self._process:
            self._process.kill()
            self._queue.shutdown(cancel_futures=True)

    def _ask(self, recipe: bytes, batch: Batch) -> Batch:
        assert self._process.stdin
        assert self._process.stdout
        pickle.dump((recipe, batch), self._process.stdin)
        self._process.stdin.flush()
        readings: Batch = pickle.load(self._process.stdout)
        return readings


class _Shared:
    """One worker for all the crawls that are under way."""

    def __init__(self) -> None:
        self.pages = 0
        self._crawls = 0
        self._worker: _Worker | None = None
        self._lock = threading.Lock()

    @contextmanager
    def serving(self) -> Iterator[None]:
        with self._lock:
            self._crawls += 1
        try:
            yield
        finally:
            with self._lock:
                self._crawls -= 1
                if not self._crawls:
                    worker, self._worker, self.pages = self._worker, None, 0
                    if worker:
                        worker.close()

    def read(self, recipe: bytes, batch: Batch) -> Future[Batch]:
        with self._lock:
            self._worker = self._worker or _Worker()
            return self._worker.read(recipe, batch)


_shared = _Shared()
