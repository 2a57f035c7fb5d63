"""Whose turn it is, for a spec whose crawls stop at a ceiling."""

from collections.abc import Iterable

from pipeline.store.db.database import Database


def taken(db: Database, spec: str) -> dict[str, int]:
    """Each page's last turn; a higher one is later. Empty if the last crawl got to its end."""
    return dict(db.execute("SELECT page, turn FROM turns WHERE spec = ?", (spec,)))


def record(db: Database, spec: str, pages: Iterable[str]) -> None:
    with db.write():
        last = db.value("SELECT coalesce(max(turn), 0) FROM turns WHERE spec = ?", (spec,))
        taken = enumerate(pages, last + 1)
        db.insert("turns", *({"spec": spec, "page": p, "turn": n} for n, p in taken), replace=True)


def clear(db: Database, spec: str) -> None:
    with db.write():
        db.execute("DELETE FROM turns WHERE spec = ?", (spec,))
