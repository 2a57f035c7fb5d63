"""Fetching given pages through the gate, without following their links."""

from collections.abc import Sequence

from pipeline.fetch.fetcher import Fetcher, Got
from pipeline.fetch.gate import Gate
from pipeline.fetch.leads import MALFORMED, Visit
from pipeline.fetch.render import fetcher_for
from pipeline.fetch.tally import entry
from pipeline.model.crawl import Page
from pipeline.model.spec import Spec
from pipeline.parse.urls import identity, request_url
from pipeline.store.workspace import Workspace


def fetch_pages(
    workspace: Workspace, spec: Spec | None, urls: Sequence[str], run_id: int | None = None
) -> list[Page]:
    """One entry for each URL, in order. The caller vouches for their hosts."""
    with Gate(workspace, spec, urls, run_id) as gate, fetcher_for(gate, spec, run_id) as fetcher:
        return [page_at(fetcher, url) for url in urls]


def page_at(fetcher: Fetcher, written: str, source: str | None = None) -> Page:
    """`source` is the page that named it, if one did."""
    url = request_url(written)
    if url is None:
        return entry(Visit(written, "start"), Got("skipped", written, reason=MALFORMED))
    got = fetcher.get(url, identity(url), source)
    if got.outcome == "unreached":
        got = Got("unreached", url, reason=str(fetcher.stop))
    return entry(Visit(url, "start"), got)
