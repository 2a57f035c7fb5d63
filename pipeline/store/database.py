"""An alias of `pipeline.store.db.database`."""

from pipeline.store.db.database import FORMAT_VERSION, Database

__all__ = ["FORMAT_VERSION", "Database"]
