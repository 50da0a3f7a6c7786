"""Submit an analysis, to be answered at once or as a job."""

from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Header, Query, Response

from modelavg.analysis import Analysis
from modelavg.reports.formats import check_table_option, needs_charts, render
from modelavg.result import Result
from modelavg.tables.files import ReadOptions
from service.answers import answer, json_answer
from service.calls import Call, Caller, Prefer, wait_seconds
from service.capacity import SMALL_BYTES
from service.intake import read_submission
from service.parsing import Submission
from service.problems import documented
from service.replies import ACCEPTED, RESULT, FormatQuery, accepted_reply, result_reply, stored_result_reply
from service.schemas import ANALYSIS_BODY
from workers.errors import NotFoundError, UnavailableError
from workers.job import Job, Status

router = APIRouter(prefix="/v1", tags=["analyses"], responses=documented(400, 404, 408, 413, 415, 429))

IdempotencyKey = Annotated[
    str | None,
    Header(
        alias="Idempotency-Key",
        min_length=1,
        max_length=255,
        description="The same key and request give the first job again. An immediate analysis needs none.",
    ),
]


class AnalysisQuery(ReadOptions, FormatQuery):
    pass


@router.post("/analyses", responses=RESULT | ACCEPTED, openapi_extra=ANALYSIS_BODY)
async def analyse(
    call: Caller, query: Annotated[AnalysisQuery, Query()], prefer: Prefer = None, key: IdempotencyKey = None
) -> Response:
    """Quick work is answered at once and stores nothing. Sampling and long searches become a job."""
    check_table_option(query.format, query.table)
    outcome = await _submit(call, query, key, query)
    if isinstance(outcome, bytes):
        return result_reply(outcome, query.format)
    job = await call.awaited(outcome, prefer)
    if job.status is Status.SUCCEEDED and wait_seconds(prefer):
        # A 503 would hide from the caller a job that was accepted.
        with suppress(UnavailableError):
            return await stored_result_reply(call, job.id, query)
    return accepted_reply(job)


@router.post("/jobs", status_code=202, responses=ACCEPTED, openapi_extra=ANALYSIS_BODY)
async def create_job(
    call: Caller, query: Annotated[ReadOptions, Query()], prefer: Prefer = None, key: IdempotencyKey = None
) -> Response:
    """Run any analysis as a job, whose result is kept for charts, other formats and predictions."""
    job = await _submit(call, query, key, None)
    assert isinstance(job, Job)
    return accepted_reply(await call.awaited(job, prefer))


async def _submit(call: Call, options: ReadOptions, key: str | None, form: FormatQuery | None) -> bytes | Job:
    """Give the result in `form` if there is one and the work is quick. Otherwise start a job."""
    service = call.service
    with call.body() as body:
        submission = await read_submission(service, body, options)
        submission, stored_bytes = await _with_small_table(call, submission)
        size = body.share.held_bytes + stored_bytes
        if size < SMALL_BYTES and (done := await _overflowing(call, submission, form)):
            return done
        outcome = await service.lane_for(size).run(_analyse, call, submission, form)
        if isinstance(outcome, bytes):
            return outcome
        if isinstance(outcome, Result):
            assert form
            return await service.reports.run(form.render, outcome, service.studio)
        body.share.resize(size)
        job = await service.store.run(service.jobs.submit, call.owner, outcome, key)
    call.log(job_id=job.id)
    return job


async def _with_small_table(call: Call, submission: Submission) -> tuple[Submission, int]:
    """Find a stored table's size. A small one is loaded at once, and a large one only when its turn comes."""
    if (dataset := submission.dataset) is None:
        return submission, 0
    try:
        size, table = await call.service.store.run(call.service.jobs.datasets.peek, call.owner, dataset, SMALL_BYTES)
    except NotFoundError as error:
        raise NotFoundError(error.code, error.message, "/data/dataset") from None
    return Submission(submission.spec, table or submission.source), size


async def _overflowing(call: Call, submission: Submission, form: FormatQuery | None) -> bytes | None:
    service = call.service
    is_crowded = service.small.occupancy or service.overflow.occupancy
    if not (is_crowded and form and form.is_plain):
        return None
    return await service.overflow.offer(json_answer, submission, service.limits)


def _analyse(call: Call, submission: Submission, form: FormatQuery | None) -> bytes | Result | Analysis:
    """Go as far as this lane should: JSON is written here, while other formats and jobs are left to other lanes."""
    service, dataset = call.service, submission.dataset
    table = submission.table(service.limits) if dataset is None else service.jobs.datasets.table(call.owner, dataset)
    analysis = Analysis(table, submission.spec, service.limits)
    if form is None or analysis.is_job:
        return analysis
    result = answer(analysis, illustrated=needs_charts(form.format))
    return render(result, "json") if form.is_plain else result
