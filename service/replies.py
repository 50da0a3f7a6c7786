"""Results and jobs as HTTP replies, and their descriptions for OpenAPI."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field
from starlette.responses import Response

from modelavg.reports.formats import MEDIA_TYPES, SUFFIXES, Format, needs_charts, render
from modelavg.result import Result
from service.bodies import JSON
from service.calls import Call
from service.studio import Studio
from workers.job import Job

POLL_SECONDS = 1

FILE = {"schema": {"type": "string", "format": "binary"}}
RESULT: dict[int | str, dict[str, Any]] = {
    200: {
        "model": Result,
        "description": "The result, in the `format` that was asked for.",
        "content": {JSON: {}} | {kind.partition(";")[0]: FILE for kind in MEDIA_TYPES.values() if kind != JSON},
    }
}
ACCEPTED: dict[int | str, dict[str, Any]] = {
    202: {
        "model": Job,
        "description": "The work is a job.",
        "headers": {
            "Location": {"description": "The job's address.", "schema": {"type": "string"}},
            "Retry-After": {"description": "Seconds to wait before polling.", "schema": {"type": "integer"}},
        },
    }
}


class FormatQuery(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Format = Field("json", description="The form of the result.")
    table: str | None = Field(
        None, max_length=100, description="One table, such as `bma_models`, for csv, xlsx, latex or markdown."
    )

    @property
    def is_plain(self) -> bool:
        return self.format == "json" and self.table is None

    def render(self, result: Result, studio: Studio) -> bytes:
        if needs_charts(self.format):
            return studio.run(render, result, self.format, self.table)
        return render(result, self.format, self.table)


def result_reply(content: bytes, format: Format) -> Response:
    disposition = "attachment" if format in ("csv", "xlsx", "latex") else "inline"
    headers = {"Content-Disposition": f'{disposition}; filename="modelavg{SUFFIXES[format]}"'}
    return Response(content, media_type=MEDIA_TYPES[format], headers=headers)


async def stored_result_reply(call: Call, job_id: str, form: FormatQuery) -> Response:
    if form.is_plain:
        return result_reply(
            await call.service.store.run(call.service.jobs.result_json, call.owner, job_id), form.format
        )

    def rendered() -> bytes:
        result = call.service.job_result(call.owner, job_id, illustrated=needs_charts(form.format))
        return form.render(result, call.service.studio)

    await call.job(job_id)
    return result_reply(await call.service.reports.run(rendered), form.format)


def accepted_reply(job: Job) -> Response:
    headers = {"Location": job.links.self, "Retry-After": str(POLL_SECONDS)}
    return Response(job.model_dump_json(), 202, headers, JSON)
