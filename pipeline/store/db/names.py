"""A spec's name in the database, and the first name that it keeps in the world outside."""

from pipeline.store.db.database import Database


def first_name(db: Database, spec: str) -> str:
    """What marks its sinks, makes its event ids and names its media folder."""
    return spec


def current_name(db: Database, first: str) -> str:
    return first
