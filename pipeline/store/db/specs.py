"""Every version of every spec that has run."""

from typing import Any

import msgspec

from pipeline.model.record import Record, digest_of, from_json, to_json
from pipeline.model.spec import Chain, Extract, Spec
from pipeline.store.db.database import Database


class SpecVersion(Record, frozen=True):
    id: int
    name: str
    version: int
    created_at: str
    text: str
    selectors_json: str
    schema_json: str | None

    @property
    def extract(self) -> Extract:
        schema = from_json(self.schema_json, dict[str, Any]) if self.schema_json else None
        return msgspec.structs.replace(from_json(self.selectors_json, Extract), schema=schema)


def register(db: Database, spec: Spec, now: str) -> int:
    """The id of this text of the spec, which gets the next version if it is new."""
    schema = spec.extract.schema
    digest = digest_of(spec.text, schema)
    lookup = "SELECT id FROM specs WHERE name = ? AND digest = ?"
    if known := db.value(lookup, (spec.name, digest)):
        return int(known)
    with db.write():
        last = db.value("SELECT max(version) FROM specs WHERE name = ?", (spec.name,)) or 0
        columns = {
            "version": last + 1,
            "url_pattern": _url_pattern(spec),
            "selectors_json": to_json(msgspec.structs.replace(spec.extract, schema=None)).decode(),
            "schema_json": None if schema is None else to_json(schema).decode(),
            "created_at": now,
            "text": spec.text,
        }
        identity = {"name": spec.name, "digest": digest}
        return int(db.value(lookup, (spec.name, digest)) or db.insert("specs", identity | columns))


def get(db: Database, spec_id: int) -> SpecVersion:
    (version,) = db.records(SpecVersion, "SELECT * FROM specs WHERE id = ?", (spec_id,))
    return version


def names(db: Database) -> list[str]:
    """Every spec that has ever run, whether or not its file is still there."""
    return [name for (name,) in db.execute("SELECT DISTINCT name FROM specs ORDER BY name")]


def _url_pattern(spec: Spec) -> str:
    fetch = spec.fetch
    listed = f"spec:{fetch.urls.spec}" if isinstance(fetch.urls, Chain) else fetch.urls
    return next(filter(None, (fetch.match, *fetch.start[:1], *fetch.sitemap[:1], listed)), "")
