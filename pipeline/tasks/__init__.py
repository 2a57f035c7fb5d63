"""The doit front door. A workspace's `dodo.py` takes its tasks and settings from `graph`."""

from pipeline.tasks.taskgraph import graph

__all__ = ["graph"]
