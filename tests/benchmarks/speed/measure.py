"""Whole processes, timed from outside, and the lines that compare them."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from threading import Event, Thread

import psutil

PROGRAMS = Path(sys.executable).parent
SAMPLE_SECONDS = 0.02
SAMPLES_A_CENSUS = 10  # finding a process's children costs more than reading its memory


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    megabytes: float


def run(program, *arguments, cwd):
    """Runs a program of this environment, which must succeed."""
    env = {name: os.environ[name] for name in ("PATH", "HOME", "TMPDIR") if name in os.environ}
    argv, ended, sizes = [PROGRAMS / program, *map(str, arguments)], Event(), [0]
    os.sync()  # or its first fsync would wait for what the last run wrote
    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(argv, cwd=cwd, env=env, stdout=output, stderr=output)
        sampler = Thread(target=_sample, args=(psutil.Process(process.pid), ended, sizes))
        sampler.start()
        _, status, used = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        ended.set()
        sampler.join()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        require(process.returncode == 0, f"{program} failed:\n{output.read()[-3000:]}")
    return Usage(seconds, used.ru_utime + used.ru_stime, max(sizes) / 1e6)


def _sample(root, ended, sizes):
    """The resident sets of the whole tree, added up, so a shared library counts in each process."""
    while not ended.is_set():
        with suppress(psutil.Error):
            tree = [root, *root.children(recursive=True)]
            for _ in range(SAMPLES_A_CENSUS):
                sizes.append(sum(process.memory_info().rss for process in tree))
                ended.wait(SAMPLE_SECONDS)


def side_by_side(runs, sides):
    """Each side's median usage. The sides take turns, so that a slow minute falls on all."""
    usages = {name: [] for name in sides}
    for _ in range(runs):
        for name, side in sides.items():
            usages[name].append(side())
    return [_show(name, found) for name, found in usages.items()]


def _show(name, usages):
    seconds = [usage.seconds for usage in usages]
    middle = Usage(
        median(seconds),
        median(usage.cpu_seconds for usage in usages),
        median(usage.megabytes for usage in usages),
    )
    print(
        f"  {name:34}{middle.seconds:8.3f} s ({min(seconds):.3f} to {max(seconds):.3f}), "
        f"{middle.cpu_seconds:.2f} s of CPU, {middle.megabytes:.0f} MB"
    )
    return middle


def target(what, value, *, at_most=None, at_least=None):
    met = value <= at_most if at_least is None else value >= at_least
    bound = f"at most {at_most:g}" if at_least is None else f"at least {at_least:g}"
    print(f"  {what:34}{value:8.3f}   {bound}: {'met' if met else 'MISSED'}")


def require(condition, problem):
    if not condition:
        sys.exit(f"The comparison is void: {problem}")
