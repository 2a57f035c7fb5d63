"""The URLs that a crawl starts from."""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from pipeline.model.errors import SpecError
from pipeline.model.record import digest_of
from pipeline.model.spec import Chain, Limits, Problem, Spec
from pipeline.spec import read_url_list
from pipeline.spec.dates import with_dates
from pipeline.store.rows import accepted
from pipeline.store.workspace import Workspace


def seeds_of(workspace: Workspace, spec: Spec) -> list[str]:
    """With today's dates, by the machine's time zone as schedules are."""
    today = date.fromtimestamp(workspace.clock.now())  # noqa: DTZ012
    start, listed = [with_dates(url, today) for url in spec.fetch.start], spec.fetch.urls
    if isinstance(listed, Chain):
        return [*start, *_chained(workspace, spec, listed)]
    return [*start, *(read_url_list(workspace.path(listed)) if listed else ())]


def asked(spec: Spec, seeds: Sequence[str]) -> str:
    """A digest of which pages the spec asks for. How fast, how many and when are not."""
    seeds = [*spec.fetch.start, *seeds[len(spec.fetch.start) :]]
    fetch = replace(spec.fetch, start=(), urls=None, rate=None, limits=Limits(), recheck=None)
    return digest_of(fetch, sorted(set(seeds)))


def _chained(workspace: Workspace, spec: Spec, chain: Chain) -> list[str]:
    values = (row.data.get(chain.field) for row in accepted.rows(workspace.db, chain.spec))
    urls = [
        str(url)
        for value in values
        for url in (value if isinstance(value, list) else [value])
        if url
    ]
    if not urls:
        message = f"no accepted row of {chain.spec} has a {chain.field} yet: run that spec first"
        raise SpecError(spec.locate(Problem("fetch.urls", message)))
    if not any("://" in url for url in urls):
        message = f"{chain.field} in {chain.spec} holds no full URL: give that field `as: url`"
        raise SpecError(spec.locate(Problem("fetch.urls", message)))
    return urls
