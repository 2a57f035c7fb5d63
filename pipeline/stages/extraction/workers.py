"""Where pages are read: in this process, in a pool of processes, or on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Any

import msgspec
import zstandard

from pipeline.extract import EXTRACTOR_VERSION
from pipeline.extract.plan import PageJob, PageRows, Recipe
from pipeline.model.errors import SettingsError, WinnowError
from pipeline.model.record import from_json, to_json
from pipeline.store.files.snapshots import Snapshots, pack, unpack

if TYPE_CHECKING:
    from pipeline.extract.reader import PageReader

MAX_CORES = 4
TRIAL_SECONDS = 0.4  # of work done, from which the rest is estimated
POOL_WORTH_SECONDS = 2.0  # of work left; a worker takes a part of that to start
BATCH_PAGES = 32
BATCH_BYTES = 256_000  # compressed
BATCHES_A_WORKER = 3  # in flight, so that memory does not grow with the crawl
CLUSTER_CONNECT_SECONDS = 15
CLUSTER_STALL_SECONDS = 600

Batch = list[tuple[PageJob, bytes]]  # each job with its compressed snapshot, or its packed reading

_one_pool = threading.Lock()  # specs run in threads, and a pool takes every core


def read_batch(recipe: bytes, batch: Batch) -> Batch:
    """The one function that every kind of worker runs. It is given bytes, and opens no file."""
    reader = _reader(recipe)
    readings = ((job, reader.read(job, unpack(job.snapshot, packed))) for job, packed in batch)
    return [(job, pack(msgspec.msgpack.encode(reading))) for job, reading in readings]


def serve() -> None:
    """`read_batch` as a program. It ends with an error once its input does."""
    while True:
        pickle.dump(read_batch(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()


def namer(recipe: Recipe) -> Callable[[PageJob], bytes]:
    """A reading's name in the cache stands for all that it depends on."""
    start = blake2b(to_json(recipe), digest_size=16)

    def name_of(job: PageJob) -> bytes:
        digest = start.copy()
        digest.update(to_json(job))
        return digest.digest()

    return name_of


def unpack_reading(packed: bytes) -> PageRows:
    return msgspec.msgpack.decode(zstandard.decompress(packed), type=PageRows)


@lru_cache(maxsize=4)
def _reader(encoded: bytes) -> "PageReader":
    from pipeline.extract.reader import PageReader

    recipe = from_json(encoded, Recipe)
    if recipe.version != EXTRACTOR_VERSION:
        raise SettingsError("an extraction worker has another version of Winnow: install this one")
    return PageReader(recipe)


def read_pages(
    recipe: Recipe, jobs: Sequence[PageJob], snapshots: Snapshots, cluster: str | None
) -> Generator[tuple[PageJob, bytes], None, None]:
    """Each job with its packed reading, in any order. If the work proves long, a pool helps."""
    if not jobs:
        return
    encoded = to_json(recipe)
    batches = _batches(jobs, snapshots)
    if cluster:
        with _cluster(cluster) as (executor, workers):
            yield from _hand_out(executor, workers, encoded, batches)
        return
    _reader(encoded)  # its imports are no measure of the pages
    helpers, done, started = cores() - 1, 0, time.thread_time()
    for batch in batches:
        yield from read_batch(encoded, batch)
        done += len(batch)
        spent = time.thread_time() - started
        long = spent >= TRIAL_SECONDS and spent / done * (len(jobs) - done) > POOL_WORTH_SECONDS
        if long and helpers and not _one_pool.locked():
            with _pool(helpers) as executor:
                yield from _share(executor, helpers, encoded, batches)


def _batches(jobs: Sequence[PageJob], snapshots: Snapshots) -> Iterator[Batch]:
    batch: Batch = []
    for job in jobs:
        batch.append((job, snapshots.compressed(job.snapshot)))
        if is_full(batch):
            yield batch
            batch = []
    if batch:
        yield batch


def is_full(batch: Batch) -> bool:
    return len(batch) >= BATCH_PAGES or sum(len(packed) for _, packed in batch) > BATCH_BYTES


def _share(
    executor: Executor, workers: int, recipe: bytes, batches: Iterator[Batch]
) -> Iterator[tuple[PageJob, bytes]]:
    """This process reads each batch that the workers have no room for, as while they start."""
    flying: deque[Future[Batch]] = deque()
    for batch in batches:
        while flying and flying[0].done():
            yield from flying.popleft().result()
        if len(flying) < BATCHES_A_WORKER * workers:
            flying.append(executor.submit(read_batch, recipe, batch))
        else:
            yield from read_batch(recipe, batch)
    for future in flying:
        yield from future.result()


def _hand_out(
    executor: Executor, workers: int, recipe: bytes, batches: Iterator[Batch]
) -> Iterator[tuple[PageJob, bytes]]:
    flying: deque[Future[Batch]] = deque()
    for batch in batches:
        flying.append(executor.submit(read_batch, recipe, batch))
        if len(flying) >= BATCHES_A_WORKER * workers:
            yield from flying.popleft().result(CLUSTER_STALL_SECONDS)
    for future in flying:
        yield from future.result(CLUSTER_STALL_SECONDS)


def cores() -> int:
    if multiprocessing.current_process().daemon:  # which may have no children
        return 1
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MAX_CORES)


@contextmanager
def _pool(workers: int) -> Iterator[Executor]:
    """Spawned, because a forked worker would inherit other threads' state and the spec's lock."""
    with _one_pool:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        try:
            yield pool
        except BrokenExecutor:
            raise WinnowError(
                "an extraction worker died, perhaps for lack of memory. The pages are stored, "
                "so running again costs no request"
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    def die_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=die_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[tuple[Executor, int]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise SettingsError("EXTRACT_CLUSTER needs Dask: pip install 'winnow[dask]'") from None
    try:
        connect: Any = Client  # it has no annotations
        with connect(address, timeout=CLUSTER_CONNECT_SECONDS, set_as_default=False) as client:
            client.wait_for_workers(1, timeout=CLUSTER_CONNECT_SECONDS)
            yield client.get_executor(pure=False), sum(client.nthreads().values())
    except (OSError, ValueError, ImportError, CancelledError, KilledWorker) as error:
        raise WinnowError(
            f"the Dask cluster at {address} did not do the work ({error or 'no answer'}). Check "
            "that it has workers with Winnow installed, or unset EXTRACT_CLUSTER"
        ) from None
