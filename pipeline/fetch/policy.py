"""The one way to a site: scope, robots.txt, pace, budget, ceilings, User-Agent and the log."""

from collections import Counter
from collections.abc import Iterable
from typing import Self

from msgspec.structs import replace

from pipeline.fetch.answers import REFUSALS
from pipeline.fetch.ceilings import Ceilings
from pipeline.fetch.headers import SpecHeaders
from pipeline.fetch.robots import Decision
from pipeline.fetch.robots_cache import RobotsCache, Rules
from pipeline.fetch.scope import Scope, split
from pipeline.fetch.sender import Reply, RequestOptions, Sender
from pipeline.fetch.stops import BarredError, StopError
from pipeline.model.spec import Fetch, Spec
from pipeline.net.client import Client
from pipeline.store.crawl import hosts
from pipeline.store.crawl.fetches import Answer
from pipeline.store.workspace import Workspace

MAX_REFUSALS = 3


class Policy:
    """Serves one crawl, on one thread. `urls` add their hosts to those that the spec names."""

    def __init__(
        self,
        workspace: Workspace,
        spec: Spec | None,
        urls: Iterable[str],
        run_id: int | None = None,
        client: Client | None = None,
    ) -> None:
        self.fetch = fetch = spec.fetch if spec else Fetch()
        self.headers = SpecHeaders(spec, workspace.root)
        rate = fetch.rate or workspace.settings.default_rate_per_second
        self.workspace = workspace
        self._client = client or Client(root=workspace.root)
        self.ceilings = Ceilings(workspace.settings, fetch.limits)
        self.scope = Scope(workspace, spec, urls, self._client.resolver)
        self._sender = Sender(workspace, self._client, self.ceilings, run_id)
        self.robots_cache = RobotsCache(workspace, self.scope, self._sender, rate)
        self._refusals: Counter[str] = Counter()

    @property
    def rulebook(self) -> RobotsCache:
        """An alias of `robots_cache`."""
        return self.robots_cache

    def request(self, url: str, source: str | None, order: RequestOptions) -> Reply:
        """One request, with no retry and no redirect followed. Raises BarredError or StopError.

        `url` comes from `request_url`, and `source` is the URL whose answer named it.
        """
        decision = self.admit(url, source)
        self.ceilings.check()
        parts = split(url)
        if self._sender.pacer.sit_out_pause(parts.host):  # the rules may have aged meanwhile
            decision = self.admit(url, source)
        if self.headers.variant:
            order = replace(order, extra=self.headers.to(url), variant=self.headers.variant)
        reply = self._sender.send(url, self.robots_cache.gap(parts.origin), str(decision), order)
        self.ceilings.requests += 1
        self.ceilings.bytes += reply.answer.bytes
        self._count_refusal(parts.host, url, reply.answer.status)
        return reply

    def admit(self, url: str, source: str | None) -> Decision:
        """The rule that allows the URL. A refusal by robots.txt is logged, and a BarredError."""
        rules = self.rules(url, source)
        decision = rules.decide(split(url).target)
        if decision.allowed:
            return decision
        self._sender.record(url, self.workspace.clock.now(), Answer(str(decision)))
        if rules.failure:
            raise BarredError("failed", rules.failure.cause, decision.rule)
        raise BarredError("forbidden", "refused", f"robots.txt forbids it: {decision.rule}")

    def allows(self, url: str, source: str | None) -> bool:
        """Whether `admit` would, with nothing logged."""
        try:
            return self.rules(url, source).decide(split(url).target).allowed
        except (BarredError, StopError):
            return False

    def rules(self, url: str, source: str | None = None) -> Rules:
        """The current rules for a URL's origin, if that may be contacted at all."""
        self.scope.check(url, source)
        parts = split(url)
        self._sender.check_welcome(parts.host)
        return self.robots_cache.rules(parts.origin)

    def close(self) -> None:
        self._sender.close()
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _count_refusal(self, host: str, url: str, status: int | None) -> None:
        self._refusals[host] = self._refusals[host] + 1 if status in REFUSALS else 0
        if self._refusals[host] >= MAX_REFUSALS:
            reason = f"HTTP {status} to {MAX_REFUSALS} requests in a row, the last for {url}"
            refusal = hosts.Refusal(host, self.workspace.clock.stamp(), reason)
            hosts.block(self.workspace.db, refusal)
            raise StopError("refused", refusal.advice)
