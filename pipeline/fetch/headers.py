"""The headers that a spec adds to its requests."""

from pathlib import Path

from pipeline.fetch.scope import split
from pipeline.model.record import digest_of
from pipeline.model.spec import Spec
from pipeline.parse.urls import request_url
from pipeline.spec.headers import secret_headers


class SpecHeaders:
    """A secret goes only where the spec starts, and never by http if that is written with https."""

    def __init__(self, spec: Spec | None, root: Path) -> None:
        written = spec.fetch.headers if spec else None
        self._secret = secret_headers(spec, root) if spec else {}
        self._plain = {name: v for name, v in (written or {}).items() if name not in self._secret}
        self._homes = _homes(spec) if spec and self._secret else set()
        # The page that they bring is no copy of what the URL gives with other headers.
        self.variant = digest_of(sorted(written.items()))[:16] if written else None

    def to(self, url: str) -> dict[str, str]:
        is_home = self._homes and _origin(url) in self._homes
        return self._plain | self._secret if is_home else self._plain


def _homes(spec: Spec) -> set[str]:
    fetch = spec.fetch
    written = [*fetch.start, *fetch.sitemap] or [f"http://{host}/" for host in fetch.hosts]
    origins = {_origin(url) for url in map(request_url, written) if url}
    return origins | {origin.replace("http://", "https://") for origin in origins}


def _origin(url: str) -> str:
    return split(url).origin.replace("://www.", "://", 1)
