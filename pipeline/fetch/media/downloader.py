"""Asking for one file through the policy, and recording what came of it."""

from msgspec.structs import replace

from pipeline.fetch.fetcher import Fetcher, PageResult
from pipeline.fetch.media.kinds import Claim, identify
from pipeline.fetch.media.transfer import Transfer
from pipeline.fetch.policy import Policy
from pipeline.fetch.sender import Reply, RequestOptions
from pipeline.fetch.stops import StopError
from pipeline.model.clock import to_stamp
from pipeline.model.crawl import Outcome
from pipeline.model.errors import PageError
from pipeline.store.crawl import media
from pipeline.store.crawl.fetches import Answer
from pipeline.store.crawl.media import MediaFile
from pipeline.store.files.media_folder import MediaFolder

FIRST_RETRY_SECONDS = 5 * 60
LONGEST_RETRY_SECONDS = 6 * 3600
_WHOLE = (200, 203)


class Downloader:
    """`complete` says that the crawl saw every link, so a URL that it lacks is linked no more."""

    def __init__(self, policy: Policy, spec: str, *, complete: bool) -> None:
        self.stop: StopError | None = None
        self.downloaded = 0
        self._policy = policy
        self._workspace = policy.workspace
        self._db = policy.workspace.db
        self._complete = complete
        self._fetcher = Fetcher(policy)
        self._folder = MediaFolder(policy.workspace, spec)
        self._folder.tidy()

    def get(self, file: MediaFile) -> MediaFile:
        """Once a ceiling is reached, a file that is not on disk waits for the next invocation."""
        file = self._folder.checked(file)
        if self.stop is None:
            try:
                return media.save(self._db, self._ask(replace(file, turn=file.crawl_id)))
            except StopError as stop:
                self.stop = stop
        if file.path is None and file.outcome in ("ok", "unreached"):
            retry_at = self._later(FIRST_RETRY_SECONDS)
            file = replace(file, outcome="unreached", reason=str(self.stop), retry_at=retry_at)
        return media.save(self._db, file)

    def _ask(self, file: MediaFile) -> MediaFile:
        self._fetcher.results.clear()  # two URLs that redirect to one are still two files
        with Transfer(file, self._folder.scratch(), self._policy.ceilings) as transfer:
            options = RequestOptions(self._workspace.settings.media_max_bytes, receiver=transfer)
            result = self._fetcher.obtain(file.url, file.page, options)
            if result.outcome != "ok" or transfer.reply is None:
                reason = _reason(result, transfer.reply)
                return self._failed(file, result.outcome, reason, _may_pass(result, transfer.reply))
            answer = transfer.reply.answer
            try:
                if answer.status != 304:
                    file = self._take(file, transfer, answer)
            except PageError as error:
                return self._failed(file, "failed", str(error), retry=True)
        file = replace(file, outcome="ok", reason=None, failures=0, retry_at=None)
        return replace(
            file, address=result.address, etag=answer.etag, last_modified=answer.last_modified
        )

    def _take(self, file: MediaFile, transfer: Transfer, answer: Answer) -> MediaFile:
        """Raises PageError."""
        if answer.status not in _WHOLE:
            raise PageError(f"HTTP {answer.status} does not bring a whole file")
        found = identify(transfer.head, Claim(file.url, answer.content_type, file.picture))
        sha256 = transfer.digest.hexdigest()
        if file.stem is None:
            file = self._placed(file, sha256)
        if file.path and file.sha256 == sha256:
            return file
        # After a kill from here on, the next invocation asks again and comes to the same path.
        file = replace(file, outcome="unreached", reason="its download was interrupted")
        file = media.save(self._db, replace(file, retry_at=self._later(0)))
        transfer.flush()
        file = replace(
            file,
            path=self._folder.path_for(file.stem or "", found.extension),
            kind=found.kind,
            content_type=found.content_type,
            size=answer.bytes,
            sha256=sha256,
            fetched_at=self._workspace.clock.stamp(),
        )
        self.downloaded += 1
        return self._folder.install(file, transfer.path)

    def _placed(self, file: MediaFile, sha256: str) -> MediaFile:
        """A file whose URL only has a new signature or version keeps its place."""
        earlier = media.predecessor(self._db, file, sha256) if self._complete else None
        if earlier is None:
            return replace(file, stem=self._folder.new_stem(file))
        return replace(
            self._folder.checked(earlier),
            key=file.key,
            url=file.url,
            page=file.page,
            links=file.links,
            crawl_id=file.crawl_id,
            turn=file.turn,
        )

    def _failed(self, file: MediaFile, outcome: Outcome, reason: str, retry: bool) -> MediaFile:
        wait = min(FIRST_RETRY_SECONDS * 2 ** min(file.failures, 10), LONGEST_RETRY_SECONDS)
        retry_at = self._later(wait) if retry else None
        return replace(
            file, outcome=outcome, reason=reason, failures=file.failures + 1, retry_at=retry_at
        )

    def _later(self, seconds: float) -> str:
        return to_stamp(self._workspace.clock.now() + seconds)


def _may_pass(result: PageResult, reply: Reply | None) -> bool:
    """Whether to ask again before the next crawl. An answer or a refusal stands until then."""
    if result.outcome != "failed":
        return False
    if reply is None:
        return result.cause == "down"
    return reply.transient or (reply.answer.location is not None and result.cause == "down")


def _reason(result: PageResult, reply: Reply | None) -> str:
    reason = result.reason or result.outcome
    if reply and reply.fault == "size":
        return f"{reason} (MEDIA_MAX_BYTES)"
    if reply and reply.fault == "timeout":
        return f"{reason} (REQUEST_TIMEOUT_SECONDS)"
    if reason.endswith("is not in fetch.hosts"):
        return f"{reason}: add it there to download its files"
    return reason
