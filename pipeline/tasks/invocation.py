"""What the doit command line asks for. doit does not tell a task why it was selected."""

import re
import sys
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from doit.exceptions import InvalidCommand
from doit.task import Task

from pipeline.tasks.comparison import ALL_RULES

_OTHER_COMMANDS = frozenset(
    {"clean", "dumpdb", "forget", "help", "ignore", "info", "list", "reset-dep", "tabcompletion"}
)
_STAGES = (*(rule.name for rule in ALL_RULES), "spec")
_OF_SPEC = re.compile(rf"({'|'.join(_STAGES)}):[^*]+")
_VARIABLES = ("offline", "refresh")
_TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class Invocation:
    def __init__(self, arguments: Sequence[str], own_variables: Sequence[str], dodo: str) -> None:
        plain = [argument for argument in arguments if not argument.startswith("-")]
        paths = {b for a, b in pairwise(arguments) if a in ("-f", "-d")}
        # Task names, patterns and files, among the values of doit's own options.
        self.words = [word for word in plain if "=" not in word and word not in paths]
        self.command = next((word for word in self.words if word in _OTHER_COMMANDS), "run")
        given = [w for w in plain if "=" in w and w.partition("=")[0] not in own_variables]
        variables = dict(_variable(word, own_variables) for word in given)
        self.offline = variables.get("offline", False)
        self.refresh = variables.get("refresh", False)
        if self.offline and self.refresh:
            raise InvalidCommand("offline=1 forbids the crawl that refresh=1 asks for: drop one")
        self.default_tasks: list[str] = []
        self.wants_file_of: set[str] = set()  # the specs that have a file named
        self.tasks: set[str] = set()  # asked for, by the command line or by a user's task
        self.awaited: dict[str, list[str]] = {}  # by task, the user's tasks that depend on it
        self._dodo = dodo

    def resolve(self, graph: Mapping[str, Task]) -> set[str]:
        """Work out `tasks` and `awaited`, once. Only a task's check is shown the whole graph."""
        if self.tasks:
            return self.tasks
        config = getattr(sys.modules.get(self._dodo), "DOIT_CONFIG", {})  # its owner may edit it
        defaults = config.get("default_tasks", self.default_tasks)
        pending = _matching(graph, self.words) or _matching(graph, defaults)
        while pending:
            task = graph[pending.pop()]
            if task.name in self.tasks:
                continue
            self.tasks.add(task.name)
            needs = [name for name in (*task.task_dep, *task.setup_tasks) if name in graph]
            if task.subtask_of in _STAGES:
                pending += (name for name in needs if name.startswith("spec:"))  # a chain
                continue
            pending += needs
            for name in needs if task.name not in _STAGES else ():
                for awaited in graph[name].task_dep if name in _STAGES else [name]:
                    self.awaited.setdefault(awaited, []).append(task.name)
        return self.tasks

    def waiting_for(self, spec: str) -> list[str]:
        """The user's tasks that depend on one of the spec's."""
        return [name for stage in _STAGES for name in self.awaited.get(f"{stage}:{spec}", ())]

    def names(self, spec: str) -> bool:
        """Whether one of the spec's tasks is named in full."""
        return spec in self.specs()

    def specs(self) -> list[str]:
        """The specs whose tasks are named in full."""
        return [word.partition(":")[2] for word in self.words if _OF_SPEC.fullmatch(word)]

    def selects(self, stage: str, spec: str) -> bool:
        """Whether the task is asked for by its name, its group's name or a pattern."""
        task = f"{stage}:{spec}"
        return any(w in (stage, task) or ("*" in w and fnmatchcase(task, w)) for w in self.words)


def _matching(graph: Mapping[str, Task], words: Sequence[str]) -> list[str]:
    names = {target: name for name, task in graph.items() for target in task.targets}
    names |= {name: name for name in graph}
    patterns = [word for word in words if "*" in word]
    found = [names[word] for word in words if word in names]
    return found + [name for word in patterns for name in graph if fnmatchcase(name, word)]


def _variable(word: str, own: Sequence[str]) -> tuple[str, bool]:
    name, _, value = word.partition("=")
    if name not in _VARIABLES:
        hint = ". A dry run is `winnow replay RUN --dry-run`" if "dry" in name else ""
        known = ", ".join([*(f"{each}=" for each in own), "offline=1 and refresh=1"])
        raise InvalidCommand(f"unknown variable {name!r}: there are only {known}{hint}")
    if value.lower() not in _TRUTH:
        raise InvalidCommand(f"{name} takes 1 or 0, not {value!r}")
    return name, _TRUTH[value.lower()]
