"""`fetch.recheck`: which pages need no request, and whether the signals that say so are true.

A page's signals are its `lastmod` in each sitemap, or its row in each listing. While they stand
still, the page is kept: its stored copy is in the manifest as if a 304 had confirmed it.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from msgspec.structs import replace

from pipeline.fetch.discovery import Visit
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.frontier import key_of
from pipeline.fetch.manifest import entry
from pipeline.fetch.scope import split
from pipeline.fetch.sitemap import latest_meant
from pipeline.model.clock import from_stamp
from pipeline.model.crawl import CrawlResult, Page, Rechecked
from pipeline.model.errors import PageError, SnapshotError
from pipeline.model.record import digest_of
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.model.wording import count, printable, span
from pipeline.parse.urls import identity
from pipeline.store.crawl import crawls, rechecks
from pipeline.store.crawl.rechecks import LastAsked
from pipeline.store.workspace import Workspace

NEW, CHANGED, ROUTINE = range(3)  # the order of asking
_DIGEST_LENGTH = 16


class Reader(Protocol):
    """`extract.glance.Glance`."""

    def listed(self, page: Page, body: bytes) -> dict[str, str]: ...

    def values(self, page: Page, body: bytes) -> str | None: ...


class Recheck:
    """Serves one crawl. None of its answers is older than `since`, when it or the crawl that it
    resumes began. With `everything`, it keeps no page.
    """

    def __init__(
        self,
        workspace: Workspace,
        spec: Spec,
        run: Run,
        since: str,
        reader: Reader,
        *,
        everything: bool,
    ) -> None:
        db, name = workspace.db, spec.name
        self._workspace, self._spec, self._run, self._reader = workspace, spec, run, reader
        self._period, self._now = spec.fetch.recheck or 0, from_stamp(run.started_at)
        self._since = since
        self._before = rechecks.last_asked(db, name)
        self._accepted = rechecks.accepted_crawls(db, name)
        self._in_doubt = rechecks.in_doubt(db, name)
        last = crawls.latest(db, name, fetched=True)
        state = (last and last.result and last.result.recheck) or Rechecked()
        recent = state.missed_at and self._now - from_stamp(state.missed_at) < self._period
        self._state = replace(state, kept=0, oldest=None) if recent else Rechecked()
        self._everything = everything or bool(recent)
        self._listings: set[tuple[str, int, bool]] = set()
        self._signals: defaultdict[str, set[str]] = defaultdict(set)
        self._stored_signals: dict[str, set[str]] = {}
        self._visited: set[str] = set()
        self._asked: dict[str, LastAsked] = {}
        self._kept: dict[str, LastAsked] = {}
        self._tested = 0
        self._dropped: list[str] = []

    def read_signals(
        self, fetcher: Fetcher, visit: Visit, result: PageResult, links: Sequence[Visit]
    ) -> None:
        """From a sitemap or listing. A stored one tells what to ask for, but not what to keep."""
        is_fresh = fetcher.results.get(key_of(visit)) is result
        if (listing := (visit.url, visit.level, is_fresh)) in self._listings:
            return
        self._listings.add(listing)
        # A copy that was asked for in another way is no copy of this page.
        manner = digest_of(fetcher.policy.headers.variant, self._spec.fetch.render)
        for key, said in self._said(fetcher, visit, result, links):
            signal = digest_of(manner, said)[:_DIGEST_LENGTH]
            if is_fresh:
                self._signals[key].add(signal)
            else:
                self._stored_signals[key] = {signal}

    def rank(self, key: str) -> int | None:
        """Why a page that leads to no other must be asked for, if it must."""
        last = self._before.get(key)
        if last is None:
            return NEW
        if not (_covers(last, self._signals_of(key)) and last.crawl_id in self._accepted):
            return CHANGED
        is_due = self._everything or last.address in self._in_doubt or self._is_due(last)
        return ROUTINE if is_due or last.snapshot is None else None

    def get(self, fetcher: Fetcher, visit: Visit, key: str) -> PageResult:
        """A page that leads to no other: kept, or else asked for."""
        self._visited.add(key)
        if self._can_keep(fetcher, visit, key):
            last = self._kept[key] = self._before[key]
            return PageResult("ok", last.address, last.snapshot, last.content_type, last.first_seen)
        result = fetcher.get(visit.url, key, visit.source)
        if result.outcome in ("ok", "gone") and key not in self._asked:
            self._asked[key] = self._record(key, entry(visit, result))
        return result

    def judge_signals(self) -> None:
        """Have every page asked for, if some changed while their signals stood still.

        A page may change just after its sitemap was read or written. That explains no larger a
        share of the pages than the signals announced, and only until the next crawl.
        """
        proven, suspected = self._unannounced(self._before), self._unannounced(self._asked)
        known = [last for key, last in self._before.items() if key in self._signals]
        announced = sum(not _covers(last, self._signals[last.page]) for last in known)
        if proven:
            self._state = Rechecked(missed_at=self._run.started_at, missed=self._missed(proven))
        elif len(suspected) * len(known) > announced * self._tested:
            self._state = replace(self._state, missed=self._missed(suspected))
        self._everything |= self._state.missed is not None

    def result(self, fetcher: Fetcher, result: CrawlResult) -> CrawlResult:
        """The crawl's result with what came of all this."""
        if not self._kept:  # a `refresh=1` tests them all
            self.judge_signals()
        unvisited = self._before.keys() - self._visited
        self._dropped = [key for key in unvisited if not result.gaps or key in fetcher.results]
        oldest = min((last.asked_at for last in self._kept.values()), default=None)
        state = replace(self._state, kept=len(self._kept), oldest=oldest)
        return replace(
            result,
            recheck=state,
            notes=(*self._notes(), *result.notes),
            warnings=(*result.warnings, *filter(None, [state.missed])),
        )

    def save(self) -> None:
        """Once the crawl has succeeded, in the transaction that records it."""
        db, name = self._workspace.db, self._spec.name
        rechecks.update(db, name, self._asked.values(), self._dropped)
        kept = {last.address: last.asked_at for last in self._kept.values()}
        rechecks.record_kept(db, name, self._run.id, kept)

    def _said(
        self, fetcher: Fetcher, visit: Visit, result: PageResult, links: Sequence[Visit]
    ) -> Iterator[tuple[str, object]]:
        if visit.is_sitemap:
            since = from_stamp(self._since)
            for link in links:
                if link.lastmod and (latest := latest_meant(link.lastmod)) is not None:
                    # Until that time has passed, the page can change again under the same lastmod.
                    yield key_of(link), latest if latest <= since else self._run.id
        elif visit.level == len(self._spec.fetch.follow) - 1:
            with suppress(PageError):
                yield from self._reader.listed(entry(visit, result), fetcher.body(result)).items()

    def _signals_of(self, key: str) -> set[str]:
        return self._signals.get(key) or self._stored_signals.get(key, set())

    def _is_due(self, last: LastAsked) -> bool:
        """Each page has a moment of its own in every period, which spreads the requests."""
        asked = from_stamp(last.asked_at)
        moment = int(digest_of(split(last.page).target)[:8], 16) / 16**8 * self._period
        if asked > self._now or (moment - asked) % self._period <= self._now - asked:
            return True
        # A page without a row may be a passing fault, so it waits only as long as that has lasted.
        since = last.no_row_since
        return since is not None and self._now - asked >= asked - from_stamp(since)

    def _can_keep(self, fetcher: Fetcher, visit: Visit, key: str) -> bool:
        if key in fetcher.results or key not in self._signals or self.rank(key) is not None:
            return False
        last = self._before[key]
        return (
            identity(last.address) not in fetcher.results
            and all(fetcher.policy.allows(url, visit.source) for url in {visit.url, last.address})
            and self._workspace.snapshots.intact(last.snapshot or "")
        )

    def _record(self, key: str, page: Page) -> LastAsked:
        """How the page is now. If its signals stood still, that is a test of them."""
        signals, last = set() if page.partial else self._signals_of(key), self._before.get(key)
        copy = page.address, page.snapshot, page.content_type, page.first_seen
        new = LastAsked(key, " ".join(sorted(signals)), self._since, self._run.id, *copy)
        last = last if last and _covers(last, signals) and last.crawl_id in self._accepted else None
        had_rows = last and last.snapshot and not last.no_row_since
        if last and had_rows and (last.address, last.snapshot) == (new.address, new.snapshot):
            self._tested += 1
            return replace(new, crawl_id=last.crawl_id)
        values = self._values(new)
        if new.snapshot and values is None:
            return replace(new, no_row_since=(last and last.no_row_since) or self._since)
        if not (last and had_rows and (before := self._values(last))):
            return new
        self._tested += 1
        is_same = values == before
        return replace(new, crawl_id=last.crawl_id) if is_same else replace(new, unannounced=True)

    def _values(self, copy: LastAsked) -> str | None:
        """Bytes would not do, as most pages hold a token or the time."""
        page = Page(copy.address, 0, "ok", copy.snapshot, copy.content_type, copy.first_seen)
        try:
            body = self._workspace.snapshots.get(copy.snapshot) if copy.snapshot else None
        except SnapshotError:
            return None
        return None if body is None else self._reader.values(page, body)

    def _unannounced(self, records: dict[str, LastAsked]) -> list[LastAsked]:
        """The changes that this crawl's sitemaps and listings still do not tell of."""
        changed = (record for record in records.values() if record.unannounced)
        return [record for record in changed if _covers(record, self._signals.get(record.page))]

    def _missed(self, pages: Sequence[LastAsked]) -> str:
        return (
            f"{count(len(pages), 'page')} changed with no change of {self._signal_name}, such as "
            f"{printable(pages[0].address, 200)}. So fetch.recheck is set aside, and every page is "
            f"asked for until that has not happened for {span(self._period)}"
        )

    def _notes(self) -> Iterator[str]:
        """Why fewer requests were spared than the spec's author may expect."""
        name, known = self._signal_name, self._before.keys() & self._signals.keys()
        if not self._visited:
            yield "fetch.recheck spares nothing, as every page must be read for its links"
        elif bare := sum(not record.signals for record in self._asked.values()):
            yield f"fetch.recheck: with no {name}, {count(bare, 'page')} must always be asked for"
        if len(known) > 1 and not any(_covers(self._before[k], self._signals[k]) for k in known):
            yield f"fetch.recheck spared nothing, as each page's {name} was new or too recent"

    @property
    def _signal_name(self) -> str:
        return "listing row" if self._spec.fetch.follow else "lastmod"


def _covers(record: LastAsked, signals: set[str] | None) -> bool:
    """Whether the page had these signals already when it was asked for."""
    return bool(signals and signals.issubset(record.signals.split()))
