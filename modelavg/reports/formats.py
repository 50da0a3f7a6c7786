"""The forms that a Result can be given in."""

from importlib import import_module
from typing import TYPE_CHECKING, Literal

from modelavg.errors import InputError

if TYPE_CHECKING:
    from modelavg.result import Result

Format = Literal["json", "html", "csv", "xlsx", "latex", "markdown"]

MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "html": "text/html; charset=utf-8",
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "latex": "application/x-tex; charset=utf-8",
    "markdown": "text/markdown; charset=utf-8",
}
SUFFIXES: dict[Format, str] = {
    "json": ".json",
    "html": ".html",
    "csv": ".csv",
    "xlsx": ".xlsx",
    "latex": ".tex",
    "markdown": ".md",
}


def needs_charts(format: Format) -> bool:
    """Whether `render` wants an illustrated Result."""
    return format == "html"


def check_table_option(format: Format, table: str | None) -> None:
    if table is not None and format in ("json", "html"):
        raise InputError("no_effect", "`table` needs the format csv, xlsx, latex or markdown.", "/table")


def render(result: "Result", format: Format, table: str | None = None) -> bytes:
    """Write the whole Result, or only the table of this name."""
    check_table_option(format, table)
    if format == "json":
        return result.__pydantic_serializer__.to_json(result)
    # The writers are loaded on first use, since they would slow the start.
    from modelavg.reports.sheets import named_sheet

    writer = import_module(f"modelavg.reports.writers.{format}")
    written: bytes = writer.write(result) if table is None else writer.write_table(named_sheet(result, table))
    return written
