"""The fetcher of a spec with `fetch.render`: each HTML page's snapshot is its rendered DOM."""

from collections.abc import Sequence

from msgspec.structs import replace

from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.policy import Policy
from pipeline.fetch.render.chromium import Chromium
from pipeline.fetch.render.interception import Interceptor
from pipeline.fetch.render.resource_cache import ResourceCache, document
from pipeline.fetch.render.tab import Tab
from pipeline.fetch.render.viewing import View, Viewing, telling
from pipeline.fetch.stops import RenderError
from pipeline.model.errors import PageError
from pipeline.model.record import digest_of
from pipeline.model.spec import Render
from pipeline.model.wording import printable
from pipeline.parse.document import read_document
from pipeline.parse.markup.needs_scripts import is_script_shell
from pipeline.store.crawl import fetches, renderings
from pipeline.store.crawl.renderings import CONTENT_TYPE, Rendering

_NO_SANDBOX = "Chromium could not start its sandbox, and ran the site's scripts without"


class Renderer(Fetcher):
    def __init__(
        self,
        policy: Policy,
        program: str,
        spec: str,
        options: Render,
        run_id: int | None,
        resume: Sequence[int],
    ) -> None:
        super().__init__(policy, fetches.settled_in(policy.workspace.db, resume))
        self._spec = spec
        self._options = options
        self._digest = digest_of(options)
        self._run_id = run_id
        self._resume = resume
        self._resources = ResourceCache(self)
        self._noted: set[str] = set()
        self._no_button = f"fetch.render.click, {options.click}, found no button on any page"
        self._chromium = Chromium(program, policy.workspace.settings.user_agent)

    def finish(self, got: PageResult, *, cached: bool) -> PageResult:
        """HTML that is unchanged is rendered all the same, since its data may not be."""
        body = self.body(got)
        if not _is_html(body, got):
            return super().finish(got, cached=cached)
        before = self._latest(got.address)
        if before and before.run_id in self._resume and self._still_serves(before):
            rendering = before
        else:
            try:
                rendering = self._keep(got.address, self._view(body, got), before)
            except RenderError as error:
                return PageResult(error.outcome, got.address, reason=str(error), cause=error.cause)
        if rendering.gap:
            self.gaps.append(f"{printable(got.address, 200)}: {rendering.gap}")
        same = before is not None and before.snapshot == rendering.snapshot
        result = replace(_rendered(got, rendering), partial=bool(rendering.gap))
        return super().finish(result, cached=cached and same)

    def stored(self, url: str) -> PageResult | None:
        result = super().stored(url)
        if result is None or not _is_html(self.body(result), result):
            return result
        rendering = self._latest(result.address)
        return _rendered(result, rendering) if rendering and self._still_serves(rendering) else None

    def close(self) -> None:
        self._chromium.close()

    def _view(self, body: bytes, result: PageResult) -> View:
        settings = self._workspace.settings
        interceptor = Interceptor(
            self._resources, self._options, result.address, document(body, result.content_type)
        )
        seconds = settings.request_timeout_seconds
        with Tab(self._chromium, interceptor, self.policy.ceilings, seconds) as tab:
            view = Viewing(tab, interceptor, self._options, settings.page_max_bytes).view()
        if view.misses and self._options.wait_for is None and _is_empty(view):
            clues = "; ".join(map(str, telling(view.misses)))
            raise RenderError(f"its scripts left it empty: {clues}")
        self._take_notes(view)
        return view

    def _take_notes(self, view: View) -> None:
        for miss in view.misses:
            self._note(miss.why, f"{printable(view.address, 200)}: {miss}")
        if self._chromium.lost_sandbox:
            self._note(_NO_SANDBOX, _NO_SANDBOX)
        if self._options.click:
            self._note(self._no_button, self._no_button)
            if view.clicked and self._no_button in self.notes:
                self.notes.remove(self._no_button)

    def _note(self, topic: str, note: str) -> None:
        if topic not in self._noted:
            self._noted.add(topic)
            self.notes.append(note)

    def _latest(self, url: str) -> Rendering | None:
        return renderings.latest(self._workspace.db, self._spec, url)

    def _still_serves(self, rendering: Rendering) -> bool:
        intact = self._workspace.snapshots.intact
        return rendering.options == self._digest and intact(rendering.snapshot)

    def _keep(self, url: str, view: View, before: Rendering | None) -> Rendering:
        snapshot, now = self._workspace.snapshots.put(view.body), self._workspace.clock.stamp()
        first_seen = before.first_seen if before and before.snapshot == snapshot else now
        rendering = Rendering(
            self._spec,
            url,
            self._digest,
            self._run_id,
            view.address,
            snapshot,
            first_seen,
            view.gap,
        )
        if self._run_id is not None:  # a look from outside a crawl leaves the stored one alone
            renderings.save(self._workspace.db, rendering)
        return rendering


def _rendered(result: PageResult, rendering: Rendering) -> PageResult:
    address, snapshot = rendering.address, rendering.snapshot
    return PageResult("ok", address, snapshot, CONTENT_TYPE, rendering.first_seen, result.link)


def _is_html(body: bytes, result: PageResult) -> bool:
    """JSON, feeds and sitemaps are read as they came."""
    try:
        return (
            b"<" in body and read_document(body, result.content_type, result.address).kind == "html"
        )
    except PageError:
        return False


def _is_empty(view: View) -> bool:
    try:
        return is_script_shell(read_document(view.body, CONTENT_TYPE, view.address))
    except PageError:  # which extraction reports
        return False
