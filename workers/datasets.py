"""Tables that are uploaded once and analysed many times."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from modelavg.tables.table import Table
from workers.cache import SizedCache
from workers.ledger import Ledger
from workers.records import DatasetRecord, as_datetime
from workers.settings import Settings


@dataclass(frozen=True)
class Dataset:
    id: str
    created_at: datetime
    expires_at: datetime | None
    size_bytes: int
    summary: bytes
    """Whatever the caller stored to describe the table without loading it."""


class Datasets:
    def __init__(self, ledger: Ledger, settings: Settings) -> None:
        self._ledger = ledger
        self._settings = settings
        self._tables = SizedCache[Table](settings.table_cache_bytes)

    def add(self, owner: str, table: Table, summary: bytes) -> Dataset:
        now, keep, packed = time.time(), self._settings.keep_seconds, table.to_bytes()
        record = DatasetRecord(
            id=DatasetRecord.new_id(),
            owner=owner,
            created_at=now,
            expires_at=keep and now + keep,
            size=len(packed) + len(summary),
            put={"table": packed, "summary": summary},
        )
        self._ledger.admit(record, self._settings.max_stored_bytes, {})
        self._tables.get(record.id, record.size, lambda: table)
        return _described(record, summary)

    def get(self, owner: str, dataset_id: str) -> Dataset:
        record = self._ledger.owned(DatasetRecord, owner, dataset_id)
        return _described(record, *self._ledger.blobs(record, "summary"))

    def table(self, owner: str, dataset_id: str) -> Table:
        return self._table(self._ledger.owned(DatasetRecord, owner, dataset_id))

    def peek(self, owner: str, dataset_id: str, small_bytes: int) -> tuple[int, Table | None]:
        """The data set's size and, if that is small, its table."""
        record = self._ledger.owned(DatasetRecord, owner, dataset_id)
        return record.size, self._table(record) if record.size < small_bytes else None

    def delete(self, owner: str, dataset_id: str) -> None:
        self._ledger.remove(DatasetRecord, self._ledger.owned(DatasetRecord, owner, dataset_id).id)
        self._tables.discard(dataset_id)

    def _table(self, record: DatasetRecord) -> Table:
        return self._tables.get(record.id, record.size, lambda: Table.from_bytes(*self._ledger.blobs(record, "table")))


def _described(record: DatasetRecord, summary: bytes) -> Dataset:
    created_at = datetime.fromtimestamp(record.created_at, UTC)
    return Dataset(record.id, created_at, as_datetime(record.expires_at), record.size, summary)
