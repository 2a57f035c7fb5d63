"""Fetching given pages through the policy, without following their links."""

from pipeline.fetch.discovery import MALFORMED, Visit
from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.manifest import entry
from pipeline.fetch.policy import Policy
from pipeline.fetch.scope import page_url
from pipeline.model.crawl import Page
from pipeline.parse.urls import identity
from pipeline.store.workspace import Workspace


def fetch_page(workspace: Workspace, url: str) -> Page:
    """A page that no spec asks for. The caller vouches for its host."""
    with Policy(workspace, None, [url]) as policy, Fetcher(policy) as fetcher:
        return page_at(fetcher, url)


def page_at(fetcher: Fetcher, written: str, source: str | None = None) -> Page:
    """`source` is the page that named it, if one did."""
    url = page_url(written, fetcher.policy.fetch)
    if url is None:
        return entry(Visit(written, "start"), PageResult("skipped", written, reason=MALFORMED))
    result = fetcher.get(url, identity(url), source)
    if result.outcome == "unreached":
        result = PageResult("unreached", url, reason=str(fetcher.stop))
    return entry(Visit(url, "start"), result)
