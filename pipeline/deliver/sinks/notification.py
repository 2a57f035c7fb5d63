"""An Apprise URL: one message a run, with a line for each event."""

from apprise import Apprise

from pipeline.deliver.alerts import MAX_MESSAGE_CHARS, AlertRule
from pipeline.deliver.sink import Batch, RefusalError, Sink, SinkContext, SinkState
from pipeline.model.delivery import Entry
from pipeline.model.wording import count
from pipeline.net import notify


def connect(context: SinkContext) -> Sink:
    return Notification(context)


class Notification(Sink):
    def __init__(self, context: SinkContext) -> None:
        super().__init__(context)
        self._service: Apprise = notify.service(self.destination.address)
        self._rule = AlertRule(context.spec)
        self.extras = self._rule.extras

    def survey(self) -> SinkState:
        if not self._service:
            raise RefusalError(f"it {notify.UNUSABLE}")
        return SinkState()

    def send(self, batch: Batch) -> None:
        self.memo = ""
        if not batch.size:
            return
        spec = self.context.spec
        title, limit = f"{spec.name}: {count(batch.size, 'change')}", MAX_MESSAGE_CHARS
        for server in self._service:
            server.socket_connect_timeout = server.socket_read_timeout = spec.deliver.timeout
            # A service that has no titles, such as SMS, puts the title in front of the text.
            limit = min(limit, server.body_maxlen - (0 if server.title_maxlen else len(title) + 2))
        body = self._rule.message(map(Entry.as_change, batch.entries()), batch.size, limit)
        if not notify.send(self._service, title, body):
            raise RefusalError("the service could not be reached, or did not take the message")
        batch.confirm(batch.size)
