"""Each origin's robots.txt: asked for, stored, and asked for again once it is too old."""

from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.fetch import answers
from pipeline.fetch.robots import MAX_ROBOTS_BYTES, Decision, Robots
from pipeline.fetch.scope import Scope, split
from pipeline.fetch.sender import Reply, RequestOptions, Sender
from pipeline.fetch.stops import BarredError
from pipeline.model.crawl import Failure
from pipeline.model.errors import WinnowError
from pipeline.spec import product_token
from pipeline.store.crawl import sites
from pipeline.store.crawl.fetches import Answer
from pipeline.store.crawl.sites import Site
from pipeline.store.workspace import Workspace

MAX_ROBOTS_HOPS = 5
MAX_RULES_SECONDS = 86400
_HANDOVER_SECONDS = 900
_OPTIONS = RequestOptions(MAX_ROBOTS_BYTES, cut=True, conditional=False)


@dataclass(frozen=True)
class Rules:
    site: Site
    robots: Robots
    failure: Failure | None  # why there are no rules, which forbids everything

    def decide(self, target: str) -> Decision:
        if self.failure:
            return Decision(False, self.failure.detail)
        if not self.site.rules_sha256:
            return Decision(True, f"no robots.txt (HTTP {self.site.robots_status})")
        return self.robots.decide(target)


class RobotsCache:
    def __init__(self, workspace: Workspace, scope: Scope, sender: Sender, rate: float) -> None:
        self._workspace = workspace
        self._scope = scope
        self._sender = sender
        self._rate = rate
        self._known: dict[str, Rules] = {}
        self.agent = product_token(workspace.settings.user_agent)

    def rules(self, origin: str) -> Rules:
        """A failure stands for as long as this cache does."""
        rules = self._known.get(origin)
        if rules is None or not (rules.failure or self._is_fresh(rules.site)):
            rules = self._known[origin] = self._stored(origin) or self._ask(origin)
        return rules

    def gap(self, origin: str) -> float:
        rules = self._known.get(origin)
        return max(1 / self._rate, rules.robots.crawl_delay if rules else 0)

    def hand_over(self, spec: str) -> None:
        """Only what the site's own record explains. A certificate or a proxy is tried again."""
        failed = [
            origin
            for origin, rules in self._known.items()
            if rules.failure and rules.failure == self._failure(rules.site)
        ]
        sites.hand_over(self._workspace.db, spec, failed)

    def take_over(self, spec: str) -> None:
        for origin in sites.take_over(self._workspace.db, spec):
            site = sites.get(self._workspace.db, origin)
            age = site.age(self._workspace.clock.now()) if site else None
            recent = age is not None and age < _HANDOVER_SECONDS
            if site and recent and self._failure(site):
                self._known[origin] = self._read(site, b"")

    def _is_fresh(self, site: Site) -> bool:
        age = site.age(self._workspace.clock.now())
        limit = min(self._workspace.settings.robots_cache_seconds, MAX_RULES_SECONDS)
        return age is not None and age < limit

    def _stored(self, origin: str) -> Rules | None:
        site = sites.get(self._workspace.db, origin)
        if site is None or self._failure(site) or not self._is_fresh(site):
            return None
        snapshots, sha256 = self._workspace.snapshots, site.rules_sha256
        if not sha256:
            return self._read(site, b"")
        return self._read(site, snapshots.get(sha256)) if snapshots.intact(sha256) else None

    def _ask(self, origin: str) -> Rules:
        url = f"{origin}/robots.txt"
        reply = self._follow(url)
        answer, status = reply.answer, reply.answer.status or 0
        absent = 400 <= status < 500 and not answers.is_transient(status)
        error = None if answer.ok or absent else answer.error or f"HTTP {status}"
        site = Site(
            origin=origin,
            host=split(url).host,
            robots_fetched_at=self._workspace.clock.stamp(),
            robots_body_sha256=answer.snapshot,
            robots_status=answer.status,
            rate_per_second=self._rate,
            user_agent=self._workspace.settings.user_agent,
            robots_error=error,
            rules_sha256=None if error else "" if absent else answer.snapshot,
        )
        rules = self._read(site, reply.body if answer.ok else b"")
        if rules.failure and reply.fault:
            rules = Rules(site, rules.robots, Failure(reply.cause, rules.failure.detail))
        if rules.robots.crawl_delay > 1 / self._rate:
            site = replace(site, rate_per_second=1 / rules.robots.crawl_delay)
        sites.save(self._workspace.db, site)
        return rules

    def _follow(self, url: str) -> Reply:
        decision = "allow robots.txt itself is always allowed"
        reply = self._sender.send(url, self.gap(split(url).origin), decision, _OPTIONS)
        for _ in range(MAX_ROBOTS_HOPS):
            if reply.answer.location is None:
                return reply
            source, url = url, reply.answer.location
            try:
                self._scope.check_address(url, source)
                reply = self._sender.send(url, self.gap(split(url).origin), decision, _OPTIONS)
            except BarredError as barred:
                return _unusable(reply, barred)
        if reply.answer.location:
            return _unusable(reply, f"more than {MAX_ROBOTS_HOPS} redirects")
        return reply

    def _read(self, site: Site, body: bytes) -> Rules:
        return Rules(site, Robots(body, self.agent), self._failure(site))

    def _failure(self, site: Site) -> Failure | None:
        status, error = site.robots_status, site.robots_error
        if status in answers.REFUSALS and self._workspace.settings.robots_forbidden == "refuse":
            error = f"HTTP {status}, and ROBOTS_FORBIDDEN=refuse"
        if error is None:
            return None
        detail = f"robots.txt of {site.host} could not be read ({error}), so nothing is allowed"
        return Failure(answers.cause_of(status), detail)


def _unusable(reply: Reply, why: str | WinnowError) -> Reply:
    return Reply(Answer(reply.answer.robots_decision, reply.answer.status, str(why)))
