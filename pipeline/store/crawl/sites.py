"""The `sites` table: what each origin's robots.txt last answered."""

import msgspec

from pipeline.model.clock import from_stamp
from pipeline.model.record import Record
from pipeline.store.db.database import Database


class Site(Record, frozen=True):
    origin: str
    host: str
    robots_fetched_at: str | None
    robots_body_sha256: str | None
    robots_status: int | None
    rate_per_second: float | None
    user_agent: str | None
    robots_error: str | None = None
    rules_sha256: str | None = None
    robots_changed_at: str | None = None

    def age(self, now: float) -> float | None:
        """Seconds since robots.txt was asked. None if that is unknown, or seems to lie ahead."""
        try:
            age = now - from_stamp(self.robots_fetched_at or "")
        except ValueError:
            return None
        return age if age >= 0 else None


def get(db: Database, origin: str) -> Site | None:
    return db.record(Site, "SELECT * FROM sites WHERE origin = ?", (origin,))


def every(db: Database) -> list[Site]:
    """Those asked last come last."""
    return list(db.records(Site, "SELECT * FROM sites ORDER BY robots_fetched_at"))


def save(db: Database, site: Site) -> None:
    """A failure in between neither counts as a change of the rules nor hides one."""
    with db.write():
        old = get(db, site.origin) or site
        rules = old.rules_sha256 if site.rules_sha256 is None else site.rules_sha256
        changed = old.rules_sha256 not in (None, rules)
        changed_at = site.robots_fetched_at if changed else old.robots_changed_at
        new = msgspec.structs.replace(site, rules_sha256=rules, robots_changed_at=changed_at)
        db.insert("sites", new, replace=True)


def hand_over(db: Database, spec: str, origins: list[str]) -> None:
    """Leave these origins' failures for the spec's next crawl, which may run in another process."""
    with db.write():
        db.execute("DELETE FROM robots_handovers WHERE spec = ?", (spec,))
        db.insert("robots_handovers", *({"spec": spec, "origin": origin} for origin in origins))


def take_over(db: Database, spec: str) -> list[str]:
    sql = "DELETE FROM robots_handovers WHERE spec = ? RETURNING origin"
    with db.write():
        return [origin for (origin,) in db.execute(sql, (spec,)).fetchall()]
