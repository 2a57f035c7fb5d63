"""The errors that a front door explains in a sentence. Any other is a bug, and keeps its trace."""

import sqlite3

from pipeline.model.errors import WinnowError

EXPECTED = (WinnowError, OSError, sqlite3.Error)


def explain(error: BaseException) -> str:
    if isinstance(error, WinnowError):
        return str(error)
    if isinstance(error, OSError):
        cause = error.strerror or str(error)
        return f"{error.filename}: {cause}" if error.filename else cause
    if isinstance(error, sqlite3.Error):
        return f"the workspace's database: {error}"
    return f"unexpected {type(error).__name__}: {error}"
