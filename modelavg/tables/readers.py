"""The reader of each format, and where it runs.

A damaged Stata, SPSS or Parquet file can crash the library that reads it, and a large workbook or JSON file takes many
times its size in memory while it holds the interpreter's lock. So those are read in a process of their own.
"""

import math
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from importlib import import_module
from typing import NamedTuple

from modelavg.errors import LimitError
from modelavg.isolation import read_apart
from modelavg.limits import Limits
from modelavg.tables.options import ReadOptions
from modelavg.tables.refusals import corrupt
from modelavg.tables.table import Table

LARGEST_JSON_IN_PROCESS_BYTES = 4_000_000
"""Reading this much takes a few hundredths of a second."""
_MEMORY_PER_BODY_BYTE = 20


class Reader(NamedTuple):
    """`function` is imported when it is needed, because the libraries behind it are slow to load."""

    kind: str
    module: str
    function: str
    options: tuple[str, ...]
    most_bytes_in_process: float = 0
    suffix: str = ""

    def read(self, content: bytes, options: ReadOptions, limits: Limits) -> Table:
        read = self._read_here if len(content) <= self.most_bytes_in_process else self._read_apart
        return read(content, options, limits)

    def _read_here(self, content: bytes, options: ReadOptions, limits: Limits) -> Table:
        table: Table = getattr(import_module(f"modelavg.tables.{self.module}"), self.function)(content, options, limits)
        return table

    def _read_apart(self, content: bytes, options: ReadOptions, limits: Limits) -> Table:
        most_bytes = _MEMORY_PER_BODY_BYTE * max(limits.max_body_bytes, Limits.max_body_bytes)
        try:
            return read_apart(partial(self._read_here, options=options, limits=limits), content, most_bytes)
        except BrokenProcessPool:
            raise corrupt(self.kind) from None
        except MemoryError:
            message = f"The {self.kind} is corrupt, or expands past the memory that there is. Save it as CSV."
            raise LimitError("body_too_large", message, "/data") from None


DELIMITED = Reader("text file", "delimited", "read_delimited", ("delimiter", "encoding", "header_row"), math.inf)
JSON = Reader("JSON file", "json_file", "read_json", ("encoding",), LARGEST_JSON_IN_PROCESS_BYTES)
WORKBOOK = Reader("workbook", "workbook", "read_workbook", ("sheet", "header_row"), 200_000, ".xlsx")
PARQUET = Reader("Parquet file", "parquet", "read_parquet", (), suffix=".parquet")
STATA = Reader("Stata file", "labelled", "read_stata", ("encoding",), suffix=".dta")
SPSS = Reader("SPSS file", "labelled", "read_spss", ("encoding",), suffix=".sav")
