"""Rows that are written out in a request."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Annotated

from pydantic import Field, GetPydanticSchema
from pydantic_core import core_schema

from modelavg.errors import InputError, pointer_to, quote
from modelavg.limits import Limits
from modelavg.schema import Name, Spec
from modelavg.tables.cells import Cell, Cells
from modelavg.tables.kinds import Interpreter
from modelavg.tables.refusals import check_size, no_rows
from modelavg.tables.table import CELL_BYTES, Table

# One error for a bad cell, where a plain union would give one for each type that it is not.
_CELL_SCHEMA = core_schema.nullable_schema(
    core_schema.union_schema(
        [
            core_schema.float_schema(strict=True, allow_inf_nan=False),
            core_schema.str_schema(strict=True),
            core_schema.bool_schema(strict=True),
        ],
        mode="left_to_right",
        custom_error_type="invalid_cell",
        custom_error_message="A cell must be a finite number, text, true, false, or null for a missing value",
    )
)
JsonCell = Annotated[Cell, GetPydanticSchema(lambda *_: _CELL_SCHEMA)]
Columns = Annotated[dict[Name, Annotated[list[JsonCell], Field(fail_fast=True)]], Field(fail_fast=True)]
Records = Annotated[list[Annotated[dict[Name, JsonCell], Field(fail_fast=True)]], Field(fail_fast=True)]


class InlineRows(Spec):
    columns: Columns | None = None
    """A list of cells for each column. null is a missing value."""
    records: Records | None = None
    """An object for each row. null, or a key that is left out, is a missing value."""

    @property
    def size_bytes(self) -> int:
        """Of the table, without making it."""
        records = self.records or []
        cells = sum(map(len, (self.columns or {}).values())) + len(records) * len(set(chain.from_iterable(records)))
        return cells * CELL_BYTES

    def table(self, limits: Limits, pointer: str = "/predict") -> Table:
        if self.columns is not None and self.records is None:
            return table_from_columns(self.columns, limits, f"{pointer}/columns")
        if self.records is not None and self.columns is None:
            return table_from_records(self.records, limits, f"{pointer}/records")
        raise InputError("invalid_data", "Give exactly one of `columns` and `records`.", pointer)


def table_from_columns(
    columns: Mapping[str, Sequence[Cell]], limits: Limits | None = None, pointer: str = "/data/columns"
) -> Table:
    check_shape(columns, limits or Limits(), pointer)
    interpreter = Interpreter(literal=True)
    read = tuple(interpreter.column(name, Cells.of(cells)) for name, cells in columns.items())
    return Table(read, tuple(interpreter.notices))


def table_from_records(
    records: Sequence[Mapping[str, Cell]], limits: Limits | None = None, pointer: str = "/data/records"
) -> Table:
    return table_from_columns(columns_of(records, limits or Limits()), limits, pointer)


def columns_of(records: Sequence[Mapping[str, Cell]], limits: Limits) -> dict[str, list[Cell]]:
    names = dict.fromkeys(chain.from_iterable(records))
    check_size(len(records), len(names), limits)
    return {name: [record.get(name) for record in records] for name in names}


def check_shape(columns: Mapping[str, Sequence[Cell]], limits: Limits, pointer: str) -> None:
    first = next(iter(columns), "")
    row_count = len(columns.get(first, ()))
    for name, cells in columns.items():
        if len(cells) != row_count:
            raise InputError(
                "ragged_columns",
                f"Column {quote(name)} has {len(cells):,} cells but {quote(first)} has {row_count:,}. Give every "
                "column the same length, with null for a missing value.",
                pointer + pointer_to(name),
            )
    if not row_count:
        raise no_rows(pointer)
    check_size(row_count, len(columns), limits)
