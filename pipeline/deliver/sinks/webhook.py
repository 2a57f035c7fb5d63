"""A webhook: batches of events by POST, each sent until it is acknowledged."""

import base64
import hashlib
import hmac
import shlex
from collections.abc import Iterator
from itertools import count, islice
from urllib.parse import unquote, urlsplit

import msgspec

from pipeline.deliver.sink import Batch, RefusalError, Sink, SinkContext, SinkState
from pipeline.model import wording
from pipeline.model.delivery import Entry
from pipeline.model.record import to_json
from pipeline.model.spec import Column
from pipeline.net.client import Client, NetworkError, retry_after
from pipeline.store.ledger import deliveries

MAX_ATTEMPTS = 4
MAX_WAIT_SECONDS = 60
MAX_PAUSE_SECONDS = 86_400
MAX_BATCH_BYTES = 1_000_000
_FIRST_WAIT_SECONDS = 0.5
_TRY_AGAIN = (408, 409, 425, 429)
_OBJECTS_TO_BODY = (400, 413, 422)  # so none of it was taken, and its halves may be
_FIND_THE_ROW = "If a row or the size is the cause, `batch: 1` in deliver finds it"
_KEY_PREFIX = "whsec_"


def connect(context: SinkContext) -> Sink:
    return Webhook(context)


class _AnswerError(RefusalError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Webhook(Sink):
    """Its memo is the time before which the receiver has asked us not to come back."""

    errors = (NetworkError,)

    def __init__(self, context: SinkContext) -> None:
        super().__init__(context)
        self._clock = context.workspace.clock
        self._client = Client(root=context.workspace.root)

    def survey(self) -> SinkState:
        return SinkState()

    def send(self, batch: Batch) -> None:
        """Cut by the saved plan alone, so that a batch which is sent again is the same batch."""
        entries, wanted = batch.entries(), self.context.spec.deliver.batch
        size, waiting = batch.per_request or wanted, list[Entry]()
        while waiting := [*waiting, *islice(entries, max(size - len(waiting), 0))]:
            events = list(_events(batch, waiting[:size]))
            self._honour_pause()
            try:
                self._post(batch, events)
            except (RefusalError, NetworkError) as error:
                status = error.status if isinstance(error, _AnswerError) else None
                if len(events) > (1 if status in _OBJECTS_TO_BODY else wanted):
                    batch.resize(size := min((len(events) + 1) // 2, wanted))
                    continue
                if status not in (*_OBJECTS_TO_BODY, 500):
                    raise
                if len(events) > 1:
                    raise RefusalError(f"{error}. {_FIND_THE_ROW}") from None
                batch.resize(size := wanted)
                if _shown(waiting[0]) not in self.context.skip:
                    raise _naming(error, waiting[0]) from None
                self.notes.append(f"left out {_shown(waiting[0])}: {error}")
                batch.leave_out(waiting[0])
            else:
                batch.confirm(len(events))
            del waiting[: len(events)]
        self.memo = ""

    def close(self) -> None:
        self._client.close()

    def _honour_pause(self) -> None:
        wait = float(self.memo or 0) - self._clock.now()
        if wait > MAX_PAUSE_SECONDS:  # it was noted by a clock that ran fast
            return
        if wait > MAX_WAIT_SECONDS:
            raise RefusalError(f"it asked us by Retry-After to wait {wording.span(wait)} more")
        self._clock.sleep(max(wait, 0))

    def _post(self, batch: Batch, events: list[msgspec.Raw]) -> None:
        run, timeout = batch.run, self.context.spec.deliver.timeout
        head = {"spec": run.spec, "run": run.id, "observed_at": run.observed_at}
        body = to_json({**head, "events": events})
        message_id = f"msg_{hashlib.sha256(body).hexdigest()[:32]}"  # so never that of another
        for attempt in count(1):
            asked = None
            try:
                headers = self._headers(message_id, body)
                answer = self._client.post(self.destination.address, body, headers, timeout)
            except NetworkError as error:
                if not error.transient or attempt == MAX_ATTEMPTS:
                    raise
            else:
                if 200 <= answer.status < 300:
                    return
                asked = retry_after(answer.headers.get("retry-after"), self._clock.now())
                self._judge(answer.status, asked, attempt)
            self._clock.sleep(max(asked or 0, _FIRST_WAIT_SECONDS * 2 ** (attempt - 1)))

    def _judge(self, status: int, asked: float | None, attempt: int) -> None:
        """Raise, unless the batch is worth another attempt now. The body may echo a secret."""
        answered = f"it answered {status}"
        if 300 <= status < 400:
            raise RefusalError(f"{answered}, and redirects are not followed. Name the final URL")
        if status < 500 and status not in _TRY_AGAIN:
            raise _AnswerError(answered, status)
        if asked:
            self._pause(self._clock.now() + min(asked, MAX_PAUSE_SECONDS))
            if asked > MAX_WAIT_SECONDS:
                raise RefusalError(f"{answered}, with a Retry-After of {wording.span(asked)}")
        if attempt == MAX_ATTEMPTS:
            raise _AnswerError(f"{answered}, {MAX_ATTEMPTS} attempts in all", status)

    def _pause(self, until: float) -> None:
        self.memo = str(until)
        deliveries.update(self.context.workspace.db, self.context.sink_record.id, memo=self.memo)

    def _headers(self, message_id: str, body: bytes) -> dict[str, str]:
        timestamp = str(int(self._clock.now()))
        headers = {
            "User-Agent": self.context.workspace.settings.user_agent,
            "Content-Type": "application/json",
            "Idempotency-Key": message_id,
            "webhook-id": message_id,
            "webhook-timestamp": timestamp,
        }
        if key := self.destination.signing_key:
            headers["webhook-signature"] = signature(key, message_id, timestamp, body)
        url = urlsplit(self.destination.address)
        if url.username or url.password:
            login = f"{unquote(url.username or '')}:{unquote(url.password or '')}"
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        return headers


def signature(key: str, message_id: str, timestamp: str, body: bytes) -> str:
    """By Standard Webhooks. A key without their prefix is used as it is written."""
    secret = key.encode()
    if key.startswith(_KEY_PREFIX):
        try:
            secret = base64.b64decode(key.removeprefix(_KEY_PREFIX).rstrip("=") + "==")
        except ValueError:
            raise RefusalError(f"deliver.secret is not base64 after its {_KEY_PREFIX}") from None
    signed = hmac.digest(secret, f"{message_id}.{timestamp}.".encode() + body, "sha256")
    return f"v1,{base64.b64encode(signed).decode()}"


def _shown(entry: Entry) -> str:
    return wording.printable(entry.key, 200)


def _naming(error: Exception, entry: Entry) -> RefusalError:
    key = _shown(entry)
    return RefusalError(
        f"{error}, for the row {key} of run {entry.run} by itself. Have the receiver take "
        f"it, or leave it out: winnow replay {entry.run} --skip {shlex.quote(key)}"
    )


def _events(batch: Batch, entries: list[Entry]) -> Iterator[msgspec.Raw]:
    """As many as fit in one request."""
    size = 0
    for entry in entries:
        event = _event(batch.event_id(entry), entry, batch.fields)
        if size and size + len(event) > MAX_BATCH_BYTES:
            return
        size += len(event)
        yield msgspec.Raw(event)


def _event(event_id: str, entry: Entry, fields: tuple[Column, ...]) -> bytes:
    data = {field.name: entry.data.get(field.name) for field in fields}
    event = {"id": event_id, "change": entry.change, "key": entry.key, "data": data}
    return to_json(event if entry.old is None else {**event, "old": entry.old})
