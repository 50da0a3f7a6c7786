"""The one in-memory form of a user's data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import xxhash

from modelavg.arrays import Floats
from modelavg.caching import cached_property
from modelavg.errors import InputError, quote_all, repeats, unknown_name
from modelavg.packing import pack, unpack
from modelavg.schema import Notice

Kind = Literal["number", "text", "mixed", "date", "index"]
CELL_BYTES = 8


def refuse_duplicates(names: Iterable[str]) -> None:
    if repeated := repeats(list(names)):
        raise InputError("duplicate_names", f"Duplicate column names: {quote_all(repeated)}. Rename them.", "/data")


@dataclass(frozen=True)
class Column:
    """One column. NaN in `values` is a missing cell.

    `number` and `index` (unnamed row numbers) columns hold their values. The others hold positions in `levels`, which
    is sorted; dates are in ISO form. `mixed` is a numeric column with a few cells of text, the first of which is in
    row `stray_row`, counted from 0. A number column whose values all have labels, as in Stata, lists them in `labels`.
    """

    name: str
    kind: Kind
    values: Floats
    levels: tuple[str, ...] = ()
    labels: tuple[tuple[float, str], ...] = ()
    stray_row: int | None = None

    @property
    def is_numeric(self) -> bool:
        return self.kind in ("number", "index")

    @cached_property
    def missing_count(self) -> int:
        return int(np.count_nonzero(np.isnan(self.values)))


@dataclass(frozen=True)
class Table:
    """Columns of equal length with distinct names, and what the reader guessed or left out."""

    columns: tuple[Column, ...]
    notices: tuple[Notice, ...] = ()

    def __post_init__(self) -> None:
        if len(self.by_name) < len(self.columns):
            refuse_duplicates([column.name for column in self.columns])

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @property
    def row_count(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    @property
    def size_bytes(self) -> int:
        return self.row_count * len(self.columns) * CELL_BYTES

    def column(self, name: str, pointer: str) -> Column:
        if name not in self.by_name:
            raise unknown_name("column", name, self.by_name, pointer)
        return self.by_name[name]

    @cached_property
    def digest(self) -> str:
        """A fingerprint of the names and cells, whatever file they came from."""
        digest = xxhash.xxh3_128(pack({"columns": [(column.name, column.levels) for column in self.columns]}))
        for column in self.columns:
            values = column.values
            # NaN has many bit patterns.
            digest.update((np.where(np.isnan(values), np.nan, values) if column.missing_count else values).data)
        return f"xxh128:{digest.hexdigest()}"

    def to_bytes(self) -> bytes:
        columns = [(c.name, c.kind, c.values, c.levels, c.labels, c.stray_row) for c in self.columns]
        return pack({"columns": columns, "notices": [notice.model_dump() for notice in self.notices]})

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        state = unpack(packed)
        columns = tuple(
            Column(name, kind, values, tuple(levels), tuple((value, label) for value, label in labels), stray_row)
            for name, kind, values, levels, labels, stray_row in state["columns"]
        )
        return cls(columns, tuple(Notice(**notice) for notice in state["notices"]))
