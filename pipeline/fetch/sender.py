"""One paced and recorded request. Only the policy and its robots cache hold a sender."""

from typing import Protocol

from msgspec.structs import replace

from pipeline.fetch import answers
from pipeline.fetch.ceilings import Ceilings
from pipeline.fetch.pace import Pacer
from pipeline.fetch.refresh import refresh_target
from pipeline.fetch.scope import split
from pipeline.fetch.stops import BarredError
from pipeline.model.addresses import post_in, without_fragment
from pipeline.model.clock import to_stamp
from pipeline.model.crawl import Cause
from pipeline.model.record import Record
from pipeline.net.client import Client, NetworkError, Response
from pipeline.net.errors import Fault
from pipeline.store.crawl import fetches, hosts
from pipeline.store.crawl.fetches import Answer
from pipeline.store.workspace import Workspace

# A host has a request this soon after it left, or when it answers if that is sooner. Counting the
# gap from then keeps it whole as the host sees it, without adding a slow page's time to it.
_TRANSIT_SECONDS = 0.05
_CAUSES: dict[Fault | None, Cause] = {
    "certificate": "certificate",
    "size": "limit",
    "local": "local",
    "unusable": "unusable",
}


class Receiver(Protocol):
    """Takes a 2xx body in place of a snapshot. It hears of each redirect hop and retry."""

    def begin(self, url: str) -> Answer | None:
        """A request is about to go. Gives the URL's earlier answer, if it still has that body."""

    def write(self, piece: bytes) -> None: ...

    def end(self, reply: "Reply") -> None: ...


class RequestOptions(Record, frozen=True):
    """How to ask, and how to take the body."""

    limit: int
    cut: bool = False  # a longer body is cut short instead of refused
    conditional: bool = True  # use the stored copy's validators, if that copy is sound
    keep: bool = True  # the answer becomes the URL's stored copy
    receiver: Receiver | None = None
    # A script's own request. Its answer depends on more than the URL, so it is no copy of that.
    headers: dict[str, str] | None = None
    query: bytes | None = None  # with `headers`: the body of a POST
    extra: dict[str, str] | None = None  # the spec's headers
    variant: str | None = None  # and their digest
    is_page: bool = False  # so a refresh in it is a redirect


class Reply(Record, frozen=True):
    answer: Answer
    body: bytes = b""  # after a 304, that of the stored copy
    fault: Fault | None = None
    transient: bool = False
    headers: dict[str, str] | None = None

    @property
    def cause(self) -> Cause:
        """Whose fault it is, if the request failed."""
        return _CAUSES.get(self.fault) or answers.cause_of(self.answer.status)


class Sender:
    def __init__(
        self, workspace: Workspace, client: Client, ceilings: Ceilings, run_id: int | None
    ) -> None:
        self._workspace = workspace
        self._client = client
        self._ceilings = ceilings
        self._run_id = run_id
        self.pacer = Pacer(workspace, ceilings)
        self._headers = {
            "User-Agent": workspace.settings.user_agent,
            "Accept": "*/*",
            "Accept-Encoding": "gzip, deflate",
        }

    def send(self, url: str, gap: float, decision: str, options: RequestOptions) -> Reply:
        self.check_welcome(split(url).host)
        if options.receiver:
            reply = self._send(url, gap, decision, options, options.receiver.begin(url))
            options.receiver.end(reply)
            return reply
        before = fetches.settled(self._workspace.db, url) if options.headers is None else None
        return self._send(url, gap, decision, options, before)

    def record(self, url: str, at: float, answer: Answer, *, keep: bool = True) -> None:
        fetches.log(self._workspace.db, self._run_id, url, at, answer, keep=keep)

    def check_welcome(self, host: str) -> None:
        if refusal := hosts.refusal(self._workspace.db, host):
            raise BarredError("failed", "refused", refusal.advice)

    def close(self) -> None:
        self.pacer.close()

    def _send(
        self, url: str, gap: float, decision: str, options: RequestOptions, before: Answer | None
    ) -> Reply:
        keep = options.keep and options.receiver is None and options.headers is None
        if post := post_in(url):  # which cannot be made conditional
            extra = {"Content-Type": post.content_type} | (options.extra or {})
            options = replace(options, query=post.body, extra=extra, conditional=False)
        decision += "" if options.query is None else " (POST)"
        conditions, stored = self._conditions(before, options)
        at, response = self._exchange(url, split(url).host, gap, conditions, options)
        if isinstance(response, NetworkError):
            failed = Answer(decision, error=str(response))
            self.record(url, at, failed)
            if response.fault == "timeout":
                self._ceilings.check_time()
            return Reply(failed, fault=response.fault, transient=response.transient)
        answer = answers.interpret(url, response, decision, to_stamp(at), before, bool(conditions))
        answer = replace(answer, variant=options.variant)
        is_unchanged = answer.ok and answer.status == 304
        if options.is_page and answer.ok and not is_unchanged:
            answer = replace(answer, location=refresh_target(url, response))
        if options.receiver and answer.ok:
            answer = replace(answer, snapshot=None)
        elif not is_unchanged:
            self._workspace.snapshots.put(response.body)
        self.record(url, at, answer, keep=keep)
        body = stored if is_unchanged else response.body
        return Reply(answer, body, None, answers.is_transient(answer.status), response.headers)

    def _conditions(
        self, before: Answer | None, options: RequestOptions
    ) -> tuple[dict[str, str], bytes]:
        """The validators to send, and the stored body that they stand for."""
        if not (options.conditional and before and before.ok):
            return {}, b""
        found = answers.validators(before)
        if options.receiver:  # which has the body itself
            return found, b""
        is_usable = found and before.variant == options.variant
        body = self._workspace.snapshots.pinned(before.snapshot or "") if is_usable else None
        return ({}, b"") if body is None else (found, body)

    def _exchange(
        self, url: str, host: str, gap: float, conditions: dict[str, str], options: RequestOptions
    ) -> tuple[float, Response | NetworkError]:
        clock = self._workspace.clock
        self._workspace.db.release()  # or hundreds of crawls that wait would each hold one
        with self.pacer.slot(host, gap) as slot:
            at = clock.now()
            timeout = self._workspace.settings.request_timeout_seconds
            try:
                response = self._client.read(
                    without_fragment(url),
                    _merged(self._headers, options.extra or {}, options.headers or conditions),
                    min(timeout, self._ceilings.seconds_left),
                    options.limit,
                    cut=options.cut,
                    write=options.receiver.write if options.receiver else None,
                    query=options.query,
                )
            except NetworkError as error:
                return at, error
            slot.received_at = min(response.answered_at, response.sent_at + _TRANSIT_SECONDS)
            slot.pause = answers.pause_asked(response, clock.now())
            return at, response


def _merged(*layers: dict[str, str]) -> dict[str, str]:
    """A later header replaces an earlier one, however its name is capitalised."""
    return dict({name.lower(): (name, v) for layer in layers for name, v in layer.items()}.values())
