"""What the doit command line asks for. doit does not tell a task why it was selected."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Self

from doit.exceptions import InvalidCommand

from pipeline.model.record import Record

_OTHER_COMMANDS = frozenset(
    {"clean", "dumpdb", "forget", "help", "ignore", "info", "list", "reset-dep", "tabcompletion"}
)
_VARIABLES = ("offline", "refresh")
_TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class Invocation(Record, frozen=True):
    command: str
    words: tuple[str, ...]  # task names and patterns, among the values of doit's own options
    offline: bool = False
    refresh: bool = False

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> Self:
        plain = [argument for argument in arguments if not argument.startswith("-")]
        paths = {b for a, b in pairwise(arguments) if a in ("-f", "-d")}
        words = tuple(word for word in plain if "=" not in word and word not in paths)
        variables = dict(_variable(word) for word in plain if "=" in word)
        if variables.get("offline") and variables.get("refresh"):
            raise InvalidCommand("offline=1 forbids the crawl that refresh=1 asks for: drop one")
        command = next((word for word in words if word in _OTHER_COMMANDS), "run")
        return cls(command, words, **variables)

    def names(self, spec: str) -> bool:
        """Whether one of the spec's tasks is named in full."""
        return spec in self.specs()

    def specs(self) -> list[str]:
        """The specs whose tasks are named in full."""
        return [word.partition(":")[2] for word in self.words if re.fullmatch(r"\w+:[^*]+", word)]

    def selects(self, stage: str, spec: str) -> bool:
        """Whether the task is asked for by its name, its group's name or a pattern."""
        task = f"{stage}:{spec}"
        return any(w in (stage, task) or ("*" in w and fnmatchcase(task, w)) for w in self.words)


def _variable(word: str) -> tuple[str, bool]:
    name, _, value = word.partition("=")
    if name not in _VARIABLES:
        hint = ". A dry run is `winnow replay RUN --dry-run`" if "dry" in name else ""
        raise InvalidCommand(
            f"unknown variable {name!r}: there are only offline=1 and refresh=1{hint}"
        )
    if value.lower() not in _TRUTH:
        raise InvalidCommand(f"{name} takes 1 or 0, not {value!r}")
    return name, _TRUTH[value.lower()]
