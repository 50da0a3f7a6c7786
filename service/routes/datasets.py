"""Upload a table once, to analyse it many times."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field
from pydantic_core import to_json

from modelavg.schema import Notice, Output
from modelavg.tables.files import ReadOptions
from modelavg.tables.summary import ColumnSummary, summarise
from modelavg.tables.table import Table
from service.calls import Caller
from service.intake import read_file
from service.problems import documented
from service.schemas import FILE_BODY
from workers.datasets import Dataset

router = APIRouter(prefix="/v1/datasets", tags=["datasets"])


class UploadQuery(ReadOptions):
    filename: str | None = Field(None, max_length=1000, description="The name of a file that is sent as the body.")


class TableSummary(Output):
    rows: int
    columns: list[ColumnSummary]
    notices: list[Notice]
    """What the reader guessed or left out."""
    digest: str
    """The same as in the results that come from this table."""

    @staticmethod
    def of(table: Table) -> "TableSummary":
        columns, notices = summarise(table), list(table.notices)
        return TableSummary(rows=table.row_count, columns=columns, notices=notices, digest=table.digest)


class DatasetSummary(TableSummary):
    id: str
    """Send it as `{"data": {"dataset": id}}`."""
    created_at: datetime
    expires_at: datetime | None
    """Null if data sets are kept for ever."""


@router.post("", status_code=201, responses=documented(400, 408, 413, 415), openapi_extra=FILE_BODY)
async def create_dataset(call: Caller, query: Annotated[UploadQuery, Query()], response: Response) -> DatasetSummary:
    """Store a CSV, TSV, xlsx, Stata, SPSS, Parquet or JSON file, and describe its columns."""
    service = call.service
    with call.body() as body:
        table = await read_file(service, body, query, query.filename)
        summary = await service.lane_for(table.size_bytes).run(TableSummary.of, table)
        dataset = await service.store.run(service.jobs.datasets.add, call.owner, table, to_json(summary))
    response.headers["Location"] = f"/v1/datasets/{dataset.id}"
    return _joined(dataset, summary)


@router.get("/{dataset_id}", responses=documented(404))
async def get_dataset(call: Caller, dataset_id: str) -> DatasetSummary:
    """Describe a stored table."""
    dataset = await call.service.store.run(call.service.jobs.datasets.get, call.owner, dataset_id)
    return _joined(dataset, TableSummary.model_validate_json(dataset.summary))


@router.delete("/{dataset_id}", status_code=204, responses=documented(404))
async def delete_dataset(call: Caller, dataset_id: str) -> None:
    """Remove a stored table. Jobs that use it keep their own copy."""
    await call.service.store.run(call.service.jobs.datasets.delete, call.owner, dataset_id)


def _joined(dataset: Dataset, summary: TableSummary) -> DatasetSummary:
    return DatasetSummary(id=dataset.id, created_at=dataset.created_at, expires_at=dataset.expires_at, **dict(summary))
