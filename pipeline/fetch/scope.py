"""Which hosts may be asked at all."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from pipeline.fetch.stops import BarredError
from pipeline.model.addresses import post_fragment, route_in, without_fragment
from pipeline.model.spec import Chain, Fetch, Spec
from pipeline.net.addresses import Resolver, is_loopback
from pipeline.parse.urls import request_url, resolve
from pipeline.spec import is_example_agent
from pipeline.spec.addresses import MAX_URL_LENGTH
from pipeline.store.rows import accepted
from pipeline.store.workspace import Workspace

_PARTS = re.compile(r"(https?)://(?:[^/]*@)?(\[[^\]]*\]|[^/:]*)(:[0-9]+)?([^#]*)")
_PORT = re.compile(r":[0-9]+$")
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@")


class Parts(NamedTuple):
    origin: str
    host: str  # the name, and the port unless it is the default
    name: str
    target: str  # path and query


@lru_cache(maxsize=256)  # each step of a request asks again
def split(url: str) -> Parts:
    """`url` must have come from `request_url`."""
    found = _PARTS.match(url)
    if found is None:
        raise ValueError(f"{url!r} is not an http(s) URL")
    scheme, name, port, target = found.groups("")
    return Parts(f"{scheme}://{name}{port}", name + port, name.strip("[]"), target)


def page_url(written: str, fetch: Fetch) -> str | None:
    """`request_url`, with the body or the route that makes it a page of its own for this spec."""
    url = request_url(written)
    if url and fetch.post:
        return url + post_fragment(written)
    return url + route_in(resolve(written, written) or "") if url and fetch.render else url


def without_credentials(url: str) -> str:
    return _CREDENTIALS.sub("", url, count=1)


def has_credentials(url: str) -> bool:
    return "@" in url.split("/", 3)[2]


class Scope:
    def __init__(
        self, workspace: Workspace, spec: Spec | None, urls: Iterable[str], resolver: Resolver
    ) -> None:
        self._resolver = resolver
        self._timeout = workspace.settings.request_timeout_seconds
        self._lacking = _lacking(workspace.settings.user_agent, spec)
        fetch = spec.fetch if spec else Fetch()
        further = [f"{scheme}://{host}/" for host in fetch.hosts for scheme in ("http", "https")]
        self._any_port = {host for host in _hosts_of(further) if not _PORT.search(host)}
        self._written = _hosts_of((*fetch.start, *fetch.sitemap, *further))
        self._hosts = self._written | _hosts_of(urls)
        self._chained_from = _chained_from(workspace, fetch)

    def check(self, url: str, source: str | None) -> None:
        """`source` is the URL whose answer named this one."""
        host = split(url).host
        twin = host.removeprefix("www.")
        if twin not in self._hosts and _PORT.sub("", twin) not in self._any_port:
            raise BarredError("skipped", "spec", f"{host} is not in fetch.hosts")
        self.check_address(url, source or (None if twin in self._written else self._chained_from))

    def check_address(self, url: str, source: str | None) -> None:
        """The part of `check` that also holds where robots.txt redirects, which may be any host."""
        name = split(url).name
        if has_credentials(url):
            raise BarredError("skipped", "spec", "the URL holds credentials, and we never log in")
        if len(without_fragment(url)) > MAX_URL_LENGTH:
            raise BarredError("skipped", "spec", f"the URL is over {MAX_URL_LENGTH:,} characters")
        if self._lacking and not is_loopback(name):
            raise BarredError("failed", "spec", f"{name} is not loopback, and {self._lacking}")
        if source and self._leads_inward(split(source).name, name):
            reason = f"a public host may not lead us to {name}, a private or loopback address"
            raise BarredError("skipped", "refused", reason)

    def _leads_inward(self, source: str, name: str) -> bool:
        public = self._resolver.is_public
        return source != name and public(source, self._timeout) and not public(name, self._timeout)


def _hosts_of(urls: Iterable[str]) -> set[str]:
    return {split(url).host.removeprefix("www.") for url in map(request_url, urls) if url}


def _chained_from(workspace: Workspace, fetch: Fetch) -> str | None:
    """A page that chained URLs came from: a site wrote them, and not the spec's author."""
    if not isinstance(fetch.urls, Chain):
        return None
    row = next(accepted.rows(workspace.db, fetch.urls.spec), None)
    return request_url(row.url) if row else None


def _lacking(user_agent: str, spec: Spec | None) -> str | None:
    """What keeps requests on loopback hosts."""
    lacks = []
    if spec and spec.permission is None:
        lacks.append(
            f"{spec.file} has no permission: read the site's terms, then add "
            "`permission: {checked: DATE, note: WHY}`"
        )
    if is_example_agent(user_agent):
        lacks.append("USER_AGENT still has an example contact: put your own address in .env")
    return "; and ".join(lacks) or None
