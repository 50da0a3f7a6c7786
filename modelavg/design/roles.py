"""Decide which of a table's columns enter the analysis, in which role, and as a number or a factor."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from modelavg.design.spec import DesignSpec
from modelavg.design.terms import Variable, as_factor, as_numbers
from modelavg.errors import InputError, pointer_to, quote, quote_all, repeats, unknown_name
from modelavg.schema import Notice
from modelavg.tables.table import Column, Table

MOST_LEVELS = 20


@dataclass(frozen=True)
class Roles:
    """`candidates` and `always` name columns, in order, with groups spelt out. `variables` has all that terms read."""

    candidates: list[str]
    always: list[str]
    unnamed: list[str]
    variables: dict[str, Variable]
    notices: list[Notice]


def interaction_name(pair: list[str]) -> str:
    return f"{pair[0]}^2" if pair[0] == pair[1] else ":".join(pair)


def assign_roles(table: Table, spec: DesignSpec, reserved: Mapping[str, str]) -> Roles:
    """`reserved` maps the pointers of other options to the columns that they use, such as fold labels."""
    for pointer, name in [*_references(table, spec), *reserved.items()]:
        table.column(name, pointer)
    always = _columns_of(spec.always, table, spec, "always")
    grouped = [name for members in spec.groups.values() for name in members]
    interacted = [name for pair in spec.interactions for name in pair]
    listed = _columns_of(spec.candidates or [], table, spec, "candidates")
    _check_overlaps(spec, listed, always, grouped, interacted)

    named = {*listed, *always, *grouped, *interacted, *spec.categorical, *spec.baselines}
    notices = []
    if spec.candidates is None:
        taken = {spec.response, spec.weights, spec.cluster, *spec.fixed_effects, *reserved.values(), *spec.exclude}
        free = [column for column in table.columns if column.name not in taken]
        labels = {column.name: None for column in free if column.name not in named and _is_identifier(column)}
        listed = [column.name for column in free if column.name not in labels]
        if labels:
            message = f"Not candidates, as they look like labels, dates or row numbers: {quote_all(list(labels))}."
            notices.append(Notice(code="identifier_ignored", message=message, columns=list(labels)))
    not_candidates = {*always, *spec.exclude}
    candidates = [name for name in dict.fromkeys([*listed, *grouped]) if name not in not_candidates]

    factors = set(spec.categorical)
    variables = {name: _read(table.by_name[name], name in factors) for name in [*always, *candidates, *interacted]}
    _check_effects(spec, variables)
    dates = [name for name, read in variables.items() if read.levels is None and table.by_name[name].kind == "date"]
    if dates:
        message = f"Dates enter as days since 1970 unless they are listed in `categorical`: {quote_all(dates)}."
        notices.append(Notice(code="date_as_number", message=message, columns=dates))
    return Roles(candidates, always, [name for name in candidates if name not in named], variables, notices)


def require_numbers(column: Column, pointer: str) -> Variable:
    if column.kind == "mixed":
        row = column.stray_row or 0
        raise InputError(
            "text_in_numbers",
            f"Column {quote(column.name)} is numeric but holds the text "
            f"{quote(column.levels[int(column.values[row])])} in row {row + 1}. Correct or empty such cells, or "
            "leave the column out with `exclude`.",
            pointer,
        )
    if not column.is_numeric:
        raise InputError("not_numeric", f"Column {quote(column.name)} must hold numbers, not {column.kind}.", pointer)
    return as_numbers(column)


def _read(column: Column, categorical: bool) -> Variable:
    if categorical or column.kind == "text" or column.labels:
        return as_factor(column)
    return as_numbers(column) if column.kind == "date" else require_numbers(column, "/data")


def _is_identifier(column: Column) -> bool:
    if column.kind in ("date", "index"):
        return True
    if column.kind != "text" and not column.labels:
        return False
    present = column.values[~np.isnan(column.values)]
    levels = len(np.unique(present))
    return levels > MOST_LEVELS or levels > max(len(present) / 2, 1)


def _references(table: Table, spec: DesignSpec) -> Iterator[tuple[str, str]]:
    """Yield the pointer and the name of each option that must be one of the table's columns."""
    for field in ("response", "weights", "cluster"):
        if (name := getattr(spec, field)) is not None:
            yield pointer_to(field), name
    for field in ("exclude", "categorical", "fixed_effects"):
        yield from ((pointer_to(field, index), name) for index, name in enumerate(getattr(spec, field)))
    yield from ((pointer_to("baselines", name), name) for name in spec.baselines)
    for group, members in spec.groups.items():
        if group in table.by_name and group not in members:
            message = f"The group {quote(group)} has the name of a column. Rename the group."
            raise InputError("duplicate_names", message, pointer_to("groups", group))
        yield from ((pointer_to("groups", group, index), name) for index, name in enumerate(members))
    for index, pair in enumerate(spec.interactions):
        yield from ((pointer_to("interactions", index, side), name) for side, name in enumerate(pair))


def _columns_of(names: list[str], table: Table, spec: DesignSpec, field: str) -> list[str]:
    """Spell out groups. Interactions are terms already, so naming one adds no column."""
    _refuse_repeats(names, field)
    interactions = {interaction_name(pair) for pair in spec.interactions}
    columns = []
    for index, name in enumerate(names):
        if name in spec.groups:
            columns += spec.groups[name]
        elif name in table.by_name:
            columns.append(name)
        elif name not in interactions:
            raise unknown_name("column", name, [*table.by_name, *spec.groups, *interactions], pointer_to(field, index))
    return list(dict.fromkeys(columns))


def _refuse_repeats(names: list[str], field: str) -> None:
    if repeated := repeats(names):
        message = f"Duplicate names in `{field}`: {quote_all(repeated)}. List each once."
        raise InputError("duplicate_names", message, pointer_to(field))


def _check_overlaps(
    spec: DesignSpec, listed: list[str], always: list[str], grouped: list[str], interacted: list[str]
) -> None:
    _refuse_repeats(grouped, "groups")
    _refuse_repeats(spec.fixed_effects, "fixed_effects")
    _refuse_repeats([interaction_name(sorted(pair)) for pair in spec.interactions], "interactions")
    uses = {
        "response": [spec.response],
        "candidates": listed,
        "always": always,
        "groups": grouped,
        "interactions": interacted,
        "fixed_effects": spec.fixed_effects,
        "exclude": spec.exclude,
    }
    exclusive = [("response", field) for field in ("candidates", "always", "groups", "interactions", "fixed_effects")]
    exclusive += [("candidates", "always"), ("candidates", "exclude"), ("always", "exclude"), ("groups", "exclude")]
    for first, second in exclusive:
        if both := sorted(set(uses[first]) & set(uses[second])):
            message = f"{quote_all(both)} cannot be in both `{first}` and `{second}`. Choose one."
            raise InputError("conflicting_roles", message, pointer_to(second))
    forced = set(always)
    for group, members in spec.groups.items():
        if len({name in forced for name in members}) > 1:
            message = (
                f"Only part of the group {quote(group)} is in `always`. Name the whole group there, or none of it."
            )
            raise InputError("conflicting_roles", message, "/always")


def _check_effects(spec: DesignSpec, variables: Mapping[str, Variable]) -> None:
    labels = {spec.cluster, *spec.fixed_effects}
    for index, name in enumerate(spec.categorical):
        if name not in variables and name not in labels:
            message = f"{quote(name)} is in no term, so listing it in `categorical` has no effect. Remove it."
            raise InputError("no_effect", message, pointer_to("categorical", index))
    for name in spec.baselines:
        if name not in variables or variables[name].levels is None:
            message = f"{quote(name)} is not a factor in any term, so it has no baseline. List it in `categorical`."
            raise InputError("no_effect", message, pointer_to("baselines", name))
    if spec.heredity is not None and not spec.interactions:
        raise InputError("no_effect", "`heredity` has no effect without `interactions`. Remove it.", "/heredity")
