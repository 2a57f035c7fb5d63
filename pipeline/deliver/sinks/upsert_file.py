"""A file in upsert mode: written aside and renamed into place.

The file has no room for a receipt, so we know it by its hash. That goes to `state/receipts/`
before the rename, and stays there when the database is put back to an earlier day.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pipeline.deliver.sink import Batch, Receipt, SinkContext, SinkState
from pipeline.deliver.sinks.file import FileSink, Format
from pipeline.model.record import Record, from_json, to_json
from pipeline.store.files import disk
from pipeline.store.ledger import deliveries


class Version(Record, frozen=True):
    spec: str
    digest: str
    receipt: Receipt


class UpsertFile(FileSink):
    def __init__(self, context: SinkContext, spelling: Format) -> None:
        super().__init__(context)
        self._format = spelling
        self._receipts = context.workspace.state / "receipts" / f"{self.destination.identity}.json"
        self._version: Version | None = None

    def survey(self) -> SinkState:
        if self.is_empty():
            return SinkState()
        noted = from_json(self.memo, Version) if self.memo and self.is_untouched() else None
        try:
            self._version = noted or self._recognise()
        except ValueError:
            raise self.refusal() from None
        self.memo = to_json(self._version).decode()
        return SinkState((self._version.receipt,))

    def send(self, batch: Batch) -> None:
        self.check_free()
        if self._version and not self._version.receipt.run:
            self._keep_copy()
        with self.replacing() as file:
            self._format.write(file, batch.columns, batch.table())
            file.seek(0)
            digest = self._format.digest(file)
            version = Version(self.context.first_name, digest, batch.receipt(batch.size))
            with disk.replacing(self._receipts, durable=True) as receipts:
                receipts.write(to_json([v for v in (self._version, version) if v]))
        self._version = version
        self.memo = to_json(version).decode()

    def read(self, receipts: tuple[Receipt, ...]) -> Iterator[tuple[Receipt, dict[str, Any]]]:
        with self.path.open("rb") as file:
            try:
                yield from ((receipts[0], record) for record in self._format.read(file))
            except ValueError:
                raise self.refusal() from None

    def _recognise(self) -> Version:
        name, restored_at = self.context.first_name, self.context.sink_record.restored_at
        with self.path.open("rb") as file:
            digest = self._format.digest(file)
        for version in reversed([*self._noted(), *self._written()]):
            if version.digest == digest:
                if version.spec != name:
                    raise self.refusal()
                return version
        if restored_at and not self._written() and self._has_our_fields():
            # The receipts did not come along, so all we know is that it predates the restore.
            return Version(name, digest, Receipt(0, restored_at, 0))
        raise self.refusal()

    def _keep_copy(self) -> None:
        """A file that was taken on trust might hold somebody's edits."""
        artifacts = self.context.workspace.artifacts(self.context.spec.name)
        disk.copy(self.path, artifacts.path(f"before-restore{self.path.suffix}"))

    def _noted(self) -> Iterator[Version]:
        """Any file that the spec has delivered to, as one may have been moved here."""
        for memo in deliveries.memos(self.context.workspace.db, self.context.spec.name, "upsert"):
            with suppress(ValueError):  # another kind of sink's
                yield from_json(memo, Version)

    def _written(self) -> list[Version]:
        with suppress(FileNotFoundError, ValueError):
            return from_json(self._receipts.read_bytes(), list[Version])
        return []

    def _has_our_fields(self) -> bool:
        with self.path.open("rb") as file:
            first = next(self._format.read(file), None)
        names = {column.name for column in self.context.spec.extract.columns}
        return first is None or set(first) == names.union(self.extras)
