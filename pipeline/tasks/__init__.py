"""The doit front door. A workspace's `dodo.py` takes its tasks and settings from `graph`.

doit imports this package for its backend in any project at all, so importing it loads nothing.
"""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import Any


def graph(dodo: str, default: Sequence[str] = (), variables: Sequence[str] = ()) -> dict[str, Any]:
    """The names that the `dodo.py` at this path must define.

    `default` adds tasks to bare `doit`, and `variables` allows further `name=value` arguments.
    """
    # httpx would load its own command line, and with it rich, click and Pygments. It does without
    # where they are not installed. No library may say so for a process, but this one is doit's.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    # Modules live as long as the process, so searching them for garbage is time lost.
    gc.disable()
    try:
        from pipeline.tasks.taskgraph import definitions

        return definitions(dodo, _listed(default), _listed(variables))
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)


def _listed(names: Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)
