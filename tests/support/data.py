"""The public data sets, read in place."""

import json
import os
from pathlib import Path

import pytest

REPOSITORY = Path(__file__).resolve().parents[2]
ROOT = Path(os.environ.get("WINNOW_TEST_DATA", REPOSITORY.parent / "shared" / "data"))


def file(name):
    """A file of a data set. Skips the test where it is absent."""
    path = ROOT / name
    if not path.exists():
        pytest.skip(f"no data set at {path}: point WINNOW_TEST_DATA at the public data")
    return path


def cases(name):
    with file(f"{name}/cases.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
