"""Fetching given pages through the gate, without following their links."""

from pipeline.fetch.fetcher import Fetcher, Got
from pipeline.fetch.gate import Gate
from pipeline.fetch.leads import MALFORMED, Visit
from pipeline.fetch.tally import entry
from pipeline.model.crawl import Page
from pipeline.parse.urls import identity, request_url
from pipeline.store.workspace import Workspace


def fetch_page(workspace: Workspace, url: str) -> Page:
    """A page that no spec asks for. The caller vouches for its host."""
    with Gate(workspace, None, [url]) as gate, Fetcher(gate) as fetcher:
        return page_at(fetcher, url)


def page_at(fetcher: Fetcher, written: str, source: str | None = None) -> Page:
    """`source` is the page that named it, if one did."""
    url = request_url(written)
    if url is None:
        return entry(Visit(written, "start"), Got("skipped", written, reason=MALFORMED))
    got = fetcher.get(url, identity(url), source)
    if got.outcome == "unreached":
        got = Got("unreached", url, reason=str(fetcher.stop))
    return entry(Visit(url, "start"), got)
