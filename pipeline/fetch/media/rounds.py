"""The two occasions for downloads: after a crawl's pages, and between crawls."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from pipeline.fetch.media.downloader import Downloader
from pipeline.fetch.media.links import Linked
from pipeline.fetch.policy import Policy
from pipeline.fetch.stops import StopError
from pipeline.model.crawl import CrawlResult, MediaCounts, Page, Progress
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.store.crawl import media
from pipeline.store.crawl.media import MediaFile
from pipeline.store.db.database import Database


def after_pages(
    policy: Policy,
    spec: Spec,
    run_id: int,
    pages: Sequence[Page],
    result: CrawlResult,
    on_progress: Callable[[Progress], None],
) -> tuple[list[Page], CrawlResult]:
    """The manifest and the result with the files added. No file fails the crawl."""
    workspace = policy.workspace
    linked = Linked(spec, pages, workspace.snapshots.get)
    with workspace.db.write():
        files = {key: _enrol(workspace.db, file, run_id) for key, file in linked.files.items()}
    complete = not (result.truncated or result.gaps or linked.overflowed)
    downloader = Downloader(policy, spec.name, complete=complete)
    for done, file in enumerate(sorted(files.values(), key=lambda file: file.turn), 1):
        files[file.key] = downloader.get(file)
        on_progress(Progress(done, len(files), unit="files"))
    entries = [file.entry(linked.levels[key]) for key, file in files.items()]
    return [*pages, *entries], replace(
        _truncated(result, downloader.stop, files.values()),
        requests=policy.ceilings.requests,
        bytes=policy.ceilings.bytes,
        notes=(*result.notes, *linked.notes),
        media=_counted(list(files.values()), downloader.downloaded, all_seen=complete),
    )


def between_crawls(
    policy: Policy,
    spec: Spec,
    files: Sequence[MediaFile],
    on_progress: Callable[[Progress], None],
    *,
    complete: bool,
) -> None:
    """Ask for these files from their records. No page is fetched."""
    downloader = Downloader(policy, spec.name, complete=complete)
    for done, file in enumerate(files, 1):
        downloader.get(file)
        on_progress(Progress(done, len(files), unit="files"))


def _enrol(db: Database, found: MediaFile, crawl_id: int) -> MediaFile:
    known = media.get(db, found.spec, found.key) or found
    # The page that named the file's place stays its page, so the sidecar stays true.
    page = known.page if known.stem else found.page
    file = replace(known, page=page, picture=found.picture, links=found.links, crawl_id=crawl_id)
    return media.save(db, file)


def _truncated(
    result: CrawlResult, stop: StopError | None, files: Iterable[MediaFile]
) -> CrawlResult:
    """Files on disk that only missed their check do not count, or a site with more files than
    the ceiling would never have a complete crawl.
    """
    lacking = sum(file.outcome == "unreached" and file.path is None for file in files)
    if result.truncated or not (stop and stop.ceiling and lacking):
        return result
    gap = f"{stop}; {count(lacking, 'file')} not reached"
    return replace(result, truncated=stop.ceiling, gaps=(gap, *result.gaps))


def _counted(files: Sequence[MediaFile], downloaded: int, *, all_seen: bool) -> MediaCounts:
    outcomes = Counter(f.outcome if f.turn == f.crawl_id else "unreached" for f in files)
    return MediaCounts(
        linked=len(files),
        downloaded=downloaded,
        unchanged=outcomes["ok"] - downloaded,
        failed=len(files) - outcomes["ok"] - outcomes["unreached"],
        waiting=outcomes["unreached"],
        all_seen=all_seen,
    )
