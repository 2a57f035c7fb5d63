"""What a doit run prints: a progress bar on a terminal, and plain lines anywhere else."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from doit.exceptions import BaseFail, UnmetDependency
from doit.reporter import ConsoleReporter
from doit.task import Task

from pipeline.model.crawl import Progress
from pipeline.model.wording import printable

if TYPE_CHECKING:
    from rich.progress import Progress as Bars

SECONDS_BETWEEN_LINES = 30

_LATER_STAGES = ("fetch", "extract", "compare", "stats", "gate", "deliver")

_lock = threading.RLock()
_bars: "Bars | None" = None


class Reporter(ConsoleReporter):  # type: ignore[misc]
    """doit's own lines, each written whole, and above the progress bars."""

    def write(self, text: str) -> None:
        with _lock:
            stream = sys.stdout if _bars else self.outstream
            stream.write(text)
            stream.flush()

    def add_failure(self, task: Task, fail: BaseFail) -> None:
        if not isinstance(fail, UnmetDependency):  # see `left_out`
            super().add_failure(task, fail)


def left_out(task: Task, failed: list[str]) -> None:
    """What failed has said why. Only a task that waited for it has more to say."""
    if task.subtask_of in ("robots", "spec"):
        name, source = (text.partition(":")[2] for text in (task.name, failed[0]))
        say([f"{name}: not run, as it takes its URLs from {source}, which failed"], error=True)
    elif task.actions and task.subtask_of not in _LATER_STAGES:
        say([f"{task.name}: not run, as {' '.join(failed)} failed"], error=True)


def say(lines: Iterable[str], *, error: bool = False) -> None:
    text = "".join(f"{printable(part)}\n" for line in lines for part in line.split("\n"))
    with _lock:
        stream = sys.stderr if error else sys.stdout
        encoding = stream.encoding or "utf-8"
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()


def end_quietly_on_interrupt() -> None:
    """Ctrl-C ends the process at once. That is as safe as a kill, which every stage survives."""

    def end(number: int, frame: object) -> None:
        show_cursor = b"\x1b[?25h\n" if _bars else b""
        os.write(2, show_cursor + b"Interrupted. The next run goes on from what is stored.\n")
        os._exit(128 + number)

    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, end)
        signal.signal(signal.SIGTERM, end)


@contextmanager
def progress(name: str, doing: str = "crawling") -> Iterator[Callable[[Progress], None]]:
    if sys.stdout.isatty():
        with _bar(name) as update:
            yield update
    else:
        say([f"{name}: {doing}"])
        yield _lines(name)


def _describe(state: Progress) -> str:
    if state.unit == "files":
        return f"{state.done:,} of {state.known:,} files"
    failed = f", {state.failed:,} failed" if state.failed else ""
    return f"{state.done:,} of {state.known:,} pages, {state.from_cache:,} unchanged{failed}"


def _lines(name: str) -> Callable[[Progress], None]:
    last = time.monotonic()

    def update(state: Progress) -> None:
        nonlocal last
        if time.monotonic() - last >= SECONDS_BETWEEN_LINES:
            last = time.monotonic()
            say([f"{name}: {_describe(state)}"])

    return update


@contextmanager
def _bar(name: str) -> Iterator[Callable[[Progress], None]]:
    from rich.progress import BarColumn, TimeElapsedColumn
    from rich.progress import Progress as Bars

    global _bars
    with _lock:
        if _bars is None:
            columns = (
                "{task.description}",
                BarColumn(),
                "{task.fields[text]}",
                TimeElapsedColumn(),
            )
            _bars = Bars(*columns, transient=True, redirect_stderr=sys.stderr.isatty())
            _bars.start()
        bars, task = _bars, _bars.add_task(name, total=None, text="starting")
    try:
        yield lambda now: bars.update(
            task, completed=now.done, total=now.known, text=_describe(now)
        )
    finally:
        with _lock:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()
                _bars = None
