"""JSON bodies into specs and tables."""

from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from modelavg.errors import LimitError
from modelavg.isolation import read_apart
from modelavg.limits import Limits
from modelavg.spec import AnalysisSpec
from modelavg.tables.examples import load_example
from modelavg.tables.inline import InlineRows
from modelavg.tables.readers import LARGEST_JSON_IN_PROCESS_BYTES
from modelavg.tables.table import Table
from service.requests import AnalysisRequest, Data
from service.validation import input_error

Model = TypeVar("Model", bound=BaseModel)
Parsed = TypeVar("Parsed")

MOST_VALUES_BESIDE_CELLS = 2_000_000


@dataclass(frozen=True)
class Submission:
    spec: AnalysisSpec
    source: Table | Data
    """The table or, until it is needed, the request's own account of it."""

    @property
    def dataset(self) -> str | None:
        return None if isinstance(self.source, Table) else self.source.dataset

    def table(self, limits: Limits) -> Table:
        """For any source but a data set."""
        if isinstance(source := self.source, Table):
            return source
        return source.table(limits, "/data") if source.example is None else load_example(source.example)


def validated(model: type[Model], content: bytes) -> Model:
    try:
        return model.model_validate_json(content)
    except ValidationError as error:
        raise input_error(error, model) from None


def outline_submission(content: bytes) -> Submission:
    """Check the request, in a time that its length bounds, and leave its table to be made later."""
    request = validated(AnalysisRequest, content)
    return Submission(request.spec(), request.data)


def parse_submission(content: bytes, limits: Limits) -> Submission:
    return _parse(_submission, content, limits)


def parse_rows(content: bytes, limits: Limits) -> Table:
    return _parse(_rows, content, limits)


def _submission(content: bytes, limits: Limits) -> Submission:
    outline = outline_submission(content)
    return outline if outline.dataset is not None else Submission(outline.spec, outline.table(limits))


def _rows(content: bytes, limits: Limits) -> Table:
    return validated(InlineRows, content).table(limits, "")


def _parse(parser: Callable[[bytes, Limits], Parsed], content: bytes, limits: Limits) -> Parsed:
    if len(content) <= LARGEST_JSON_IN_PROCESS_BYTES:
        return parser(content, limits)
    try:
        return read_apart(partial(_parse_large, parser, limits), content)
    except (BrokenProcessPool, MemoryError):
        message = "The reader ran out of memory or crashed. Send the table as a CSV or Parquet file."
        raise LimitError("body_too_large", message, "/data") from None


def _parse_large(parser: Callable[[bytes, Limits], Parsed], limits: Limits, content: bytes) -> Parsed:
    """The parser needs dozens of bytes for each value, so they are counted first."""
    values = content.count(b",") + 1
    if values > limits.max_cells + MOST_VALUES_BESIDE_CELLS:
        raise LimitError(
            "too_many_cells",
            f"The body holds about {values:,} values, which is past the limit of {limits.max_cells:,} cells "
            "(MODELAVG_MAX_CELLS). Use fewer rows or columns.",
            "/data",
        )
    return parser(content, limits)
