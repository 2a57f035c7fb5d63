"""The stored pages in the archivists' format, by warcio."""

from collections.abc import Iterator
from contextlib import suppress
from http.client import responses as phrases
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import Any

from pipeline.model.clock import to_stamp
from pipeline.model.errors import SettingsError, SnapshotError
from pipeline.store.crawl import fetches
from pipeline.store.crawl.fetches import StoredResponse
from pipeline.store.files import disk
from pipeline.store.workspace import Workspace

_ABOUT = {
    "software": "Winnow",
    "format": "WARC File Format 1.1",
    "description": "Bodies are exact, after content decoding. Headers are those that were kept.",
}


def require() -> None:
    if find_spec("warcio") is None:
        raise SettingsError("a WARC file needs warcio: pip install 'winnow[warc]'")


def write(workspace: Workspace, path: Path) -> int:
    """A response for each body that a URL gave. Returns how many distinct bodies there were."""
    from warcio.warcwriter import WARCWriter

    written = set()
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=True, warc_version="1.1")
        writer.write_record(writer.create_warcinfo_record(path.name, _ABOUT))
        for response in fetches.stored_responses(workspace.db):
            with suppress(SnapshotError):  # pruned
                _response(writer, response, workspace.snapshots.get(response.snapshot))
                written.add(response.snapshot)
        for sha256 in sorted(set(workspace.snapshots) - written):  # such as a rendered page
            with suppress(SnapshotError):
                body = workspace.snapshots.get(sha256)
                kind = {"warc_content_type": "application/octet-stream"}
                _record(writer, f"urn:sha256:{sha256}", "resource", body, **kind)
                written.add(sha256)
        file.flush()
        disk.sync(file.fileno())
    return len(written)


def read(workspace: Workspace, path: Path) -> int:
    """Store the bodies in a WARC file. Returns how many distinct ones there were."""
    require()
    from warcio.archiveiterator import ArchiveIterator

    with path.open("rb") as file:
        records = (r for r in ArchiveIterator(file) if r.rec_type in ("response", "resource"))
        return len({workspace.snapshots.put(record.raw_stream.read()) for record in records})


def _response(writer: Any, response: StoredResponse, body: bytes) -> None:
    from warcio.statusandheaders import StatusAndHeaders

    status = f"{response.status} {phrases.get(response.status, 'Unknown')}"
    headers = [*_headers(response), ("Content-Length", str(len(body)))]
    _record(
        writer,
        response.url,
        "response",
        body,
        http_headers=StatusAndHeaders(status, headers, protocol="HTTP/1.1"),
        warc_headers_dict={"WARC-Date": to_stamp(response.requested_ms / 1000)},
    )


def _headers(response: StoredResponse) -> Iterator[tuple[str, str]]:
    for name, value in (
        ("Content-Type", response.content_type),
        ("Location", response.location if 300 <= response.status < 400 else None),
        ("Link", response.link),
        ("ETag", response.etag),
        ("Last-Modified", response.last_modified),
    ):
        if value and value.isascii() and value.isprintable():
            yield name, value


def _record(writer: Any, uri: str, kind: str, body: bytes, **options: object) -> None:
    record = writer.create_warc_record(uri, kind, BytesIO(body), len(body), **options)
    writer.write_record(record)
