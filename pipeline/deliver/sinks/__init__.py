"""The kinds of sink. Each is a module here with a `connect(context) -> Sink`, and a line below."""

from pipeline.model.record import Record
from pipeline.model.spec import Mode


class SinkKind(Record, frozen=True):
    module: str
    marks: tuple[str, ...]  # the suffixes or schemes that choose it
    modes: tuple[Mode, ...] = ("upsert", "append", "changes")  # the default comes first
    extra: str | None = None  # of the distribution, which installs its library
    tables: bool = False
    readable: bool = True


KINDS = (
    SinkKind("csv_file", (".csv",)),
    SinkKind("jsonl_file", (".jsonl", ".ndjson")),
    SinkKind("excel", (".xlsx",), ("upsert",), extra="xlsx"),
    SinkKind("sqlite", (".db", ".sqlite", ".sqlite3"), tables=True),
    SinkKind("postgres", ("postgresql://", "postgres://"), extra="postgres", tables=True),
    SinkKind("webhook", ("https://", "http://"), ("changes", "append", "upsert"), readable=False),
)
