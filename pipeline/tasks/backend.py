"""doit's own state, saved as it changes: doit's backends lose it to a kill or a second process."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from doit.globals import Globals
from doit.task import Task

_PREPARE = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = TRUNCATE;
    CREATE TABLE IF NOT EXISTS state (task, key, value, PRIMARY KEY (task, key));
"""
_LAST_KEYS = ("deps:", "ignore:")  # what doit sets last for a success, and for `doit ignore`


class TaskState:
    """A `doit.BACKEND`. It is only a cache, so a file that cannot be read is replaced."""

    desc = "Winnow's autocommit task state"

    def __init__(self, name: str, **doit_options: object) -> None:
        self.name = name
        self._path = Path(name)
        self._tasks: dict[str, dict[str, Any]] = {}
        self._serves_a_run = False
        self._unsaved: set[str] = set()
        self._connection: sqlite3.Connection | None = None
        try:
            sql = "SELECT task, key, value FROM state"
            for task, key, value in self._execute(sql) if self._path.exists() else ():
                self._tasks.setdefault(task, {})[key] = json.loads(value)
        except (sqlite3.Error, OSError, ValueError):
            self._tasks.clear()
            self.dump()
            with suppress(OSError):
                self._path.unlink()

    def get(self, task_id: str, key: str) -> Any:
        self._serves_a_run = True
        return self._tasks.get(task_id, {}).get(key)

    def set(self, task_id: str, key: str, value: Any) -> None:
        """A task's state is saved whole, so that no kill pairs new results with old inputs."""
        known = self._tasks.setdefault(task_id, {})
        if key not in known or json.dumps(known[key]) != json.dumps(value):
            known[key] = value
            self._unsaved.add(task_id)
        if key in _LAST_KEYS and task_id in self._unsaved:
            self._save(task_id)

    def in_(self, task_id: str) -> bool:
        return task_id in self._tasks

    def remove(self, task_id: str) -> None:
        """Forgetting any task of a spec forgets its extraction, or its matches.

        A run removes the state of a task that fails too, which is no reason to extract again.
        Only a run ever reads state, and that tells the two apart.
        """
        if self._serves_a_run:
            with suppress(sqlite3.Error, OSError):  # the task's own error is the one to report
                self._delete(task_id)
        else:
            self._delete(task_id)
            for stage in ("extract", "compare"):
                self._delete(f"{stage}:{task_id.partition(':')[2]}")

    def remove_all(self) -> None:
        self._tasks.clear()
        self._execute("DELETE FROM state")

    def dump(self) -> None:
        """Each change is saved already, so this only closes the file."""
        if self._connection:
            self._connection.close()
            self._connection = None

    def _save(self, task_id: str) -> None:
        self._unsaved.discard(task_id)
        with suppress(sqlite3.Error, OSError):
            self._execute("BEGIN IMMEDIATE")
            assert self._connection
            with self._connection:
                self._execute("DELETE FROM state WHERE task = ?", task_id)
                for key, value in self._tasks[task_id].items():
                    self._execute(
                        "INSERT INTO state VALUES (?, ?, ?)", task_id, key, json.dumps(value)
                    )

    def _delete(self, task_id: str) -> None:
        if self._tasks.pop(task_id, None) is not None:
            self._execute("DELETE FROM state WHERE task = ?", task_id)

    def _execute(self, sql: str, *parameters: str) -> list[Any]:
        if self._connection is None:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=30, isolation_level=None)
            self._connection.executescript(_PREPARE)
        return self._connection.execute(sql, parameters).fetchall()


def pass_over(task: Task) -> None:
    """Make doit find the task up to date for now, without touching what is saved of it."""
    task.file_dep, task.targets = set(), []
    if state := _current():
        state._tasks.pop(task.name, None)


def ignore_for_now(names: Iterable[str]) -> None:
    """As `doit ignore`, until this process ends."""
    if state := _current():
        for name in names:
            state._tasks.setdefault(name, {})["ignore:"] = "1"


def watch(left_out: Callable[[Task, list[str]], None], ended: Callable[[], None]) -> None:
    """Hear of a run in doit's main process, as a reporter would until `doit -r` replaced it.

    A task that is `left_out` for the failure of others keeps its state, which doit would remove.
    """
    manager, failed = Globals.dep_manager, set()
    remove, close = manager.remove_success, manager.close

    def on_failure(task: Task) -> None:
        failed.add(task.name)
        if culprits := [name for name in dict.fromkeys(task.task_dep) if name in failed]:
            left_out(task, culprits)
        else:
            remove(task)

    def on_end() -> None:
        close()
        ended()

    manager.remove_success, manager.close = on_failure, on_end


def _current() -> TaskState | None:
    backend = Globals.dep_manager.backend
    return backend if isinstance(backend, TaskState) else None
