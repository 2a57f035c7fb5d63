"""A webhook: batches of events by POST, each sent until it is acknowledged."""

import base64
import hmac
from collections.abc import Iterator
from itertools import count
from urllib.parse import unquote, urlsplit

import msgspec

from pipeline.deliver.sink import Batch, RefusalError, Sink, SinkContext, SinkState
from pipeline.model import wording
from pipeline.model.delivery import Entry
from pipeline.model.record import digest_of, to_json
from pipeline.model.spec import Column
from pipeline.net.client import Client, NetworkError, retry_after
from pipeline.store.ledger import deliveries

MAX_ATTEMPTS = 4
MAX_WAIT_SECONDS = 60
MAX_PAUSE_SECONDS = 86_400
MAX_BATCH_BYTES = 1_000_000
_FIRST_WAIT_SECONDS = 0.5
_TRY_AGAIN = (408, 409, 425, 429)
_KEY_PREFIX = "whsec_"


def connect(context: SinkContext) -> Sink:
    return Webhook(context)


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
        run = batch.run
        for ids, events in _batches(batch):
            self._honour_pause()
            body = {"spec": run.spec, "run": run.id, "observed_at": run.observed_at}
            self._post(f"msg_{digest_of(ids)[:32]}", to_json({**body, "events": events}))
            batch.confirm(len(events))
        self.memo = ""

    def close(self) -> None:
        self._client.close()

    def _honour_pause(self) -> None:
        wait = float(self.memo or 0) - self._clock.now()
        if wait > MAX_WAIT_SECONDS:
            raise RefusalError(f"it asked us by Retry-After to wait {wording.span(wait)} more")
        self._clock.sleep(max(wait, 0))

    def _post(self, message_id: str, body: bytes) -> None:
        timeout = self.context.spec.deliver.timeout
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
            raise RefusalError(answered)
        if asked:
            self._pause(self._clock.now() + min(asked, MAX_PAUSE_SECONDS))
            if asked > MAX_WAIT_SECONDS:
                raise RefusalError(f"{answered}, with a Retry-After of {wording.span(asked)}")
        if attempt == MAX_ATTEMPTS:
            raise RefusalError(f"{answered}, {MAX_ATTEMPTS} attempts in all")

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


def _batches(batch: Batch) -> Iterator[tuple[list[str], list[msgspec.Raw]]]:
    """Cut by the saved plan alone, so that a batch which is sent again is the same batch."""
    ids: list[str] = []
    events: list[msgspec.Raw] = []
    size = 0
    for entry in batch.entries():
        event_id = batch.event_id(entry)
        event = _event(event_id, entry, batch.fields)
        if events and (len(events) == batch.per_request or size + len(event) > MAX_BATCH_BYTES):
            yield ids, events
            ids, events, size = [], [], 0
        ids.append(event_id)
        events.append(msgspec.Raw(event))
        size += len(event)
    if events:
        yield ids, events


def _event(event_id: str, entry: Entry, fields: tuple[Column, ...]) -> bytes:
    data = {field.name: entry.data.get(field.name) for field in fields}
    event = {"id": event_id, "change": entry.change, "key": entry.key, "data": data}
    return to_json(event if entry.old is None else {**event, "old": entry.old})
