"""Looking for a delivered row: on its own page, and then on the listing pages around that."""

from collections import deque
from functools import cached_property

from pipeline.commands.verify.comparison import Found
from pipeline.commands.verify.reading import Rereader
from pipeline.fetch.revisit import Revisit
from pipeline.model.crawl import Page
from pipeline.model.errors import PageError
from pipeline.model.row import Row
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.store.crawl import crawls, renderings
from pipeline.store.workspace import Workspace

MAX_OTHER_PAGES = 10

_KEYLESS = "the spec has no key, so a row that changed looks like one that is gone"
_KEYED_BELOW = "its key is on its detail page, which was only looked for at the old address"


class Search:
    def __init__(self, workspace: Workspace, spec: Spec, revisit: Revisit) -> None:
        self._db = workspace.db
        self._spec = spec
        self._revisit = revisit
        self._reader = Rereader(workspace, spec, revisit)
        self._level = len(spec.fetch.follow) - bool(spec.extract.detail)

    def find(self, old: Row) -> Found:
        home = self._revisit.page(self._way_to(old.url), self._level)
        try:
            row = self._row_on(home, old)
        except PageError as error:
            return Found(None, f"its page was not read: {error}", unread=True)
        moved = home.final_url not in (None, old.url)
        redirect = f"its page now redirects to {home.final_url}" if moved else None
        if row:
            return Found(row, redirect)
        if home.url in self._revisit.partial:
            return Found(None, "not in the part of its page that was rendered", unread=True)
        why = f"its page answers {home.reason}" if home.outcome == "gone" else "not on its page"
        why = "; ".join(filter(None, [redirect, why]))
        return self._elsewhere(home, old, why) if self._spec.extract.rows else Found(None, why)

    def _elsewhere(self, home: Page, old: Row, why: str) -> Found:
        """New pages come first, then the known ones by their distance from the row's own."""
        waiting = deque(self._around(old.url))
        seen = {old.url, home.url, *waiting, *self._listings.values()}
        page, read, failed = home, 0, 0
        while True:
            further = self._revisit.further(page) if page.outcome == "ok" else []
            new = [url for url in dict.fromkeys(further) if url not in seen]
            seen.update(new)
            waiting.extendleft(reversed(new))
            if not waiting or read + failed >= MAX_OTHER_PAGES:
                return Found(None, why + self._extent(read, failed + len(waiting)))
            page = self._revisit.page(self._way_to(waiting.popleft()), self._level, home.address)
            try:
                if row := self._row_on(page, old):
                    return Found(row, f"it moved here from {old.url}")
                read += 1
            except PageError:
                failed += 1

    def _row_on(self, page: Page, old: Row) -> Row | None:
        if page.outcome not in ("ok", "gone"):
            raise PageError(page.reason or page.outcome)
        return self._reader.row_on(page, old) if page.outcome == "ok" else None

    def _extent(self, read: int, unread: int) -> str:
        """What the search covered, to follow the reason why it began."""
        text = f", and not on {count(read, 'other listing page')}" if read else ""
        if unread:
            text += f"; it may have moved to a page that was not read ({unread:,} known)"
        else:
            text += "; no further listing page is known"
        extract = self._spec.extract
        if any(field.name in extract.key_fields for field in extract.detail):
            return f"{text}; {_KEYED_BELOW}"
        return text if extract.key_fields else f"{text}; {_KEYLESS}"

    def _around(self, address: str) -> list[str]:
        places = {listing: place for place, listing in enumerate(self._listings)}
        own = places.pop(address, 0)
        return sorted(places, key=lambda listing: abs(places[listing] - own))

    def _way_to(self, address: str) -> str:
        """What a crawl asks for. Where a redirect or a script took it may not last, or exist."""
        known = self._listings.get(address)
        return known or renderings.url_behind(self._db, self._spec.name, address) or address

    @cached_property
    def _listings(self) -> dict[str, str]:
        """The pages that the last good crawl had for rows: each address, and the URL behind it."""
        crawl = crawls.latest(self._db, self._spec.name, fetched=True)
        listings: dict[str, str] = {}
        for page in crawls.pages(self._db, crawl) if crawl else ():
            had_rows = page.kind == "page" and page.level == self._level
            if had_rows and page.outcome in ("ok", "failed", "unreached"):
                listings.setdefault(page.address, page.url)
        return listings
