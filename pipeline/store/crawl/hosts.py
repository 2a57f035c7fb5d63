"""How each host stands towards us, and which have refused us."""

from pipeline.model.clock import to_stamp
from pipeline.model.record import Record
from pipeline.store.crawl import sites, traffic
from pipeline.store.db.database import Database
from pipeline.store.workspace import Workspace


class Refusal(Record, frozen=True):
    host: str
    since: str
    reason: str

    @property
    def advice(self) -> str:
        return (
            f"{self.host} is refusing us ({self.reason}). "
            f"Once its owner agrees, run `winnow unblock {self.host}`"
        )


class HostState(Record, frozen=True):
    host: str
    refusing_since: str | None
    refusing_reason: str | None
    paused_until: str | None
    requests_today: int
    daily_budget: int
    robots_fetched_at: str | None
    robots_age_seconds: int | None
    robots_status: int | None
    robots_error: str | None  # why its last answer gave no rules
    robots_sha256: str | None  # of the last rules that it gave; empty for no file
    robots_changed_at: str | None  # None until they first change


def refusal(db: Database, host: str) -> Refusal | None:
    return db.record(Refusal, "SELECT * FROM refusals WHERE host = ?", (host,))


def refusals(db: Database) -> list[Refusal]:
    return list(db.records(Refusal, "SELECT * FROM refusals ORDER BY host"))


def block(db: Database, refused: Refusal) -> None:
    with db.write():
        if not refusal(db, refused.host):
            db.insert("refusals", refused)


def unblock(db: Database, host: str) -> None:
    db.execute("DELETE FROM refusals WHERE host = ?", (host,))


def states(workspace: Workspace) -> list[HostState]:
    now = workspace.clock.now()
    refused = {each.host: each for each in refusals(workspace.db)}
    asked = {each.host: each for each in sites.every(workspace.db)}
    sent = {each.host: each.at(now) for each in traffic.every(workspace.state)}

    def state(host: str) -> HostState:
        site = asked.get(host) or sites.Site("", host, None, None, None, None, None)
        recent = sent.get(host) or traffic.Traffic(host)
        resumes, age = recent.last + recent.pause, site.age(now)
        return HostState(
            host=host,
            refusing_since=refused[host].since if host in refused else None,
            refusing_reason=refused[host].reason if host in refused else None,
            paused_until=to_stamp(resumes) if resumes > now else None,
            requests_today=recent.requests,
            daily_budget=workspace.settings.host_daily_requests,
            robots_fetched_at=site.robots_fetched_at,
            robots_age_seconds=None if age is None else int(age),
            robots_status=site.robots_status,
            robots_error=site.robots_error,
            robots_sha256=site.rules_sha256,
            robots_changed_at=site.robots_changed_at,
        )

    return [state(host) for host in sorted({*refused, *asked, *sent})]
