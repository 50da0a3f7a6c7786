"""From the body of a request to a spec and a table."""

from pydantic_core import from_json, to_json

from modelavg.errors import InputError, quote
from modelavg.spec import AnalysisSpec
from modelavg.tables.files import ReadOptions, read_table
from modelavg.tables.table import Table
from service.bodies import JSON, LARGEST_FIELD_BYTES, MULTIPART, Body, Part
from service.parsing import Submission, outline_submission, parse_rows, parse_submission, validated
from service.problems import HttpError
from service.state import Service

TINY_BYTES = 100_000
"""The parser holds the interpreter's lock wherever it runs, and for this much that is under half a millisecond."""


async def read_submission(service: Service, body: Body, options: ReadOptions) -> Submission:
    if body.media_type == MULTIPART:
        parts = await body.form(required=["file"], optional=["response", "spec"])
        spec = await service.small.run(_spec_of_form, parts)
        return Submission(spec, await _table_of_file(service, body, parts["file"], options))
    content = await _json(body, options)
    if len(content) < TINY_BYTES:
        submission = outline_submission(content)
    else:
        submission = await service.lane_for(len(content)).run(parse_submission, content, service.limits)
    # The body's bytes stay counted, to stand for the spec, which may hold rows too.
    body.share.take(submission.source.size_bytes)
    return submission


async def read_rows(service: Service, body: Body, options: ReadOptions) -> Table:
    """New rows, inline or as a file."""
    if body.media_type == MULTIPART:
        return await read_file(service, body, options, None)
    content = await _json(body, options)
    return _hold(body, await service.lane_for(len(content)).run(parse_rows, content, service.limits))


async def read_file(service: Service, body: Body, options: ReadOptions, filename: str | None) -> Table:
    """A file that is the whole body, or the `file` part of a form."""
    if body.media_type != MULTIPART:
        return await _table_of_file(service, body, Part(await body.content(), filename), options)
    file = (await body.form(required=["file"], optional=[]))["file"]
    return await _table_of_file(service, body, Part(file.content, filename or file.filename), options)


async def _json(body: Body, options: ReadOptions) -> bytes:
    if body.media_type != JSON:
        raise body.unsupported(JSON, MULTIPART)
    for name in ReadOptions.model_fields:
        if getattr(options, name) is not None:
            raise InputError("no_effect", f"{quote(name)} is for reading an uploaded file. Remove it.", f"/{name}")
    return await body.content()


async def _table_of_file(service: Service, body: Body, file: Part, options: ReadOptions) -> Table:
    lane = service.lane_for(len(file.content))
    # A route's query may hold more than the reading options.
    reading = ReadOptions(**options.model_dump(include=set(ReadOptions.model_fields)))
    return _hold(body, await lane.run(read_table, file.content, reading, service.limits, file.filename))


def _hold(body: Body, table: Table) -> Table:
    """Count the table in place of the bytes that it was read from."""
    body.share.resize(table.size_bytes)
    return table


def _spec_of_form(parts: dict[str, Part]) -> AnalysisSpec:
    fields = _json_object(parts["spec"].content) if "spec" in parts else {}
    if "response" in parts:
        response = parts["response"].content.decode(errors="replace")
        if fields.setdefault("response", response) != response:
            raise InputError("invalid_value", "The `spec` part names another response. Give just one.", "/response")
    return validated(AnalysisSpec, to_json(fields))


def _json_object(content: bytes) -> dict[str, object]:
    if len(content) > LARGEST_FIELD_BYTES:
        message = f"The `spec` part is past the limit of {LARGEST_FIELD_BYTES:,} bytes. Send the request as JSON."
        raise HttpError(413, "body_too_large", message, "/spec")
    try:
        fields = from_json(content or b"{}")
    except ValueError as error:
        raise InputError("invalid_json", f"The `spec` part is not valid JSON: {error}.", "/spec") from None
    if not isinstance(fields, dict):
        raise InputError("invalid_value", "The `spec` part must be a JSON object.", "/spec")
    return fields
