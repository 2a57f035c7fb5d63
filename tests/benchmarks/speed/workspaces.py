"""Workspaces for the cases."""

import shutil
from pathlib import Path

from tests.benchmarks.speed.measure import run
from tests.support.project import Project

PEERS = Path(__file__).parent / "peers"
_NO_CEILINGS = "RUN_MAX_REQUESTS=1000000\nHOST_DAILY_REQUESTS=10000000\nRUN_MAX_BYTES=100GB\n"


def fresh(root, **specs):
    """With no state and no cache, pacing off, and ceilings that no case reaches."""
    shutil.rmtree(root, ignore_errors=True)
    project = Project(root)
    project.write(".env", project.read(".env") + _NO_CEILINGS)
    for name, text in specs.items():
        project.spec(name, text)
    return project


def doit(project, *arguments):
    return run("doit", *arguments, cwd=project.root)
