"""Runs `doit` and `winnow` as real processes, forked from one that has the slow imports done."""

import multiprocessing
import os
import signal
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib import import_module
from itertools import count
from pathlib import Path
from pkgutil import resolve_name

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preload"])


@dataclass
class Result:
    code: int  # negative: killed by that signal
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def ran(self):
        """The doit tasks that did work."""
        return [line[3:].strip() for line in self.out.splitlines() if line.startswith(".  ")]


class Process:
    """`before` is Python source that the process runs first, to shift its clock or plant a kill."""

    def __init__(self, argv, cwd, env, before=""):
        self._folder = tempfile.TemporaryDirectory()
        self._out, self._err = (Path(self._folder.name, name) for name in ("out", "err"))
        self._out.touch()
        self._err.touch()
        arguments = ([str(word) for word in argv], cwd, env, before, self._out, self._err)
        self._process = _CONTEXT.Process(target=_main, args=arguments)
        self._process.start()
        self.pid = self._process.pid

    @property
    def out(self):
        return self._out.read_text("utf-8")

    @property
    def alive(self):
        return self._process.is_alive()

    def kill(self, number=signal.SIGKILL):
        if self.alive:
            os.kill(self.pid, number)
        return self.wait()

    def wait(self, timeout=120):
        self._process.join(timeout)
        hung = self.alive
        if hung:
            self._process.kill()
            self._process.join()
        result = Result(self._process.exitcode, self.out, self._err.read_text("utf-8"))
        self._process.close()
        self._folder.cleanup()
        assert not hung, f"still running after {timeout} s:\n{result.text}"
        return result


def shifted_clock(seconds):
    """Source for `before`: the wall clock runs that far ahead."""
    return f"import time; _time = time.time; time.time = lambda: _time() + {seconds}\n"


def killed_at(step, *, after=False, call=1):
    """Source for `before`: SIGKILL as the nth call of one of `steps` starts or ends."""
    return _planted(step, _kill, after, call)


def torn_at(step, extra=0):
    """Source for `before`: SIGKILL when a step has written half its block, and `extra` bytes."""
    return _planted(step, _tear, extra)


def paused_at(step, folder, *, after=False, given=None):
    """Source for `before`: a step makes the file `paused`, and waits for the file `go`.

    With `given`, only a call does whose last argument holds that.
    """
    return _planted(step, _pause, str(folder), after, given)


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)


def _planted(step, wrap, *options):
    name = f"{step.__module__}:{step.__qualname__}"
    return f"import {__name__} as p; p._plant({name!r}, p.{wrap.__name__}, *{options!r})\n"


def _plant(name, wrap, *options):
    """Replaces a function where it is defined, and wherever it is imported already."""
    original = resolve_name(name)
    wrapped = wrap(original, *options)
    holder, _, attribute = name.replace(":", ".").rpartition(".")
    for owner in (resolve_name(holder), *sys.modules.values()):
        if getattr(owner, "__dict__", {}).get(attribute) is original:
            setattr(owner, attribute, wrapped)


def _kill(original, after, call):
    calls = count(1)

    def fatal(*arguments, **keywords):
        if next(calls) != call:
            return original(*arguments, **keywords)
        if after:
            original(*arguments, **keywords)
        return os.kill(os.getpid(), signal.SIGKILL)

    return fatal


def _tear(original, extra):
    def torn(file, block):
        original(file, block[: len(block) // 2 + extra])
        os.kill(os.getpid(), signal.SIGKILL)

    return torn


def _pause(original, folder, after, given):
    def wait():
        Path(folder, "paused").touch()
        wait_until(Path(folder, "go").exists, 120)

    def paused(*arguments, **keywords):
        if given and given not in arguments[-1]:
            return original(*arguments, **keywords)
        if not after:
            wait()
        result = original(*arguments, **keywords)
        wait()
        return result

    return paused


def _main(argv, cwd, env, before, out, err):
    for descriptor, path in ((1, out), (2, err)):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND), descriptor)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = argv
    # Start afresh, as a process does that was not forked from a fork server.
    multiprocessing.set_start_method(None, force=True)
    multiprocessing.forkserver._forkserver.__init__()
    exec(before, {})
    import_module("doit.__main__" if argv[0] == "doit" else "pipeline.cli").main()
