"""The doit front door. A workspace's `dodo.py` takes its tasks and settings from `graph`.

doit imports this package for its backend in any project at all, so importing it loads nothing.
"""

import atexit
import gc
from typing import Any


def graph(dodo: str) -> dict[str, Any]:
    """The names that the `dodo.py` at this path must define."""
    # Modules live as long as the process, so searching them for garbage is time lost.
    gc.disable()
    try:
        from pipeline.tasks.taskgraph import definitions

        return definitions(dodo)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.freeze)
