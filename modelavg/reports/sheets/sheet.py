"""A table, before it is written in any format."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from modelavg.reports.labels import CRITERION_LABELS
from modelavg.schema import Output, OutputRow

Cell = str | bool | int | float | None
Style = Literal["text", "flag", "count", "number", "probability", "ratio", "p_value", "error"]
"""An `error` is printed in brackets under the column before it."""


class Column(NamedTuple):
    key: str
    label: str
    style: Style


@dataclass(frozen=True)
class Sheet:
    name: str
    title: str
    columns: list[Column]
    rows: list[list[Cell]]
    note: str = ""
    most_printed: int = 60
    """The rows that a whole document shows. Sheets of raw figures have none."""


_GLOSSARY: dict[Style, dict[str, str]] = {
    "text": {
        "name": "Name",
        "term": "Term",
        "terms": "Terms",
        "method": "Method",
        "evidence": "Evidence",
        "action": "Move",
        "added": "Term added",
        "first": "First",
        "second": "Second",
        "target": "Target",
        "selected": "Selected",
        "most_common": "Most common selection",
        "check": "Check",
        "reason": "Why there is none",
    },
    "flag": {"robust": "Robust", "truly_nonzero": "Real", "verdict_changes": "Verdict changes", "chosen": "Chosen"},
    "count": {
        "votes": "Votes",
        "rank": "Rank",
        "row": "Row",
        "size": "Size",
        "step": "Step",
        "dof": "d.f.",
        "nonzero": "Columns",
        "failed": "Failed",
        "resamples": "Resamples",
        "sweeps": "Sweeps",
        "true_positives": "True pos.",
        "false_positives": "False pos.",
        "true_negatives": "True neg.",
        "false_negatives": "False neg.",
    },
    "number": {
        "estimate": "Estimate",
        "post_estimate": "Post-LASSO",
        "conditional_estimate": "If included",
        "lower": "Lower",
        "upper": "Upper",
        "truth": "Truth",
        "rss": "RSS",
        "cv": "CV error",
        "lambda": "λ",
        "cv_error": "CV error",
        "mse": "MSE",
        "rmse": "RMSE",
        "mae": "MAE",
        "excess": "Excess MSE",
        "statistic": "Statistic",
        "ley_steel": "Ley-Steel",
        "log_predictive_score": "Log score",
        "value": "Value",
        "density": "Density",
        "fitted": "Fitted",
        "residual": "Residual",
    },
    "probability": {
        "pip": "PIP",
        "prior_inclusion": "Prior inclusion",
        "positive_share": "Share positive",
        "probability": "Probability",
        "prior": "Prior",
        "posterior": "Posterior",
        "r2": "R²",
        "r_squared": "R²",
        "adj_r2": "Adj. R²",
        "weight": "Weight",
        "sensitivity": "Sensitivity",
        "specificity": "Specificity",
        "accuracy": "Accuracy",
        "frequency": "Mean",
        "same_selection": "Its share",
        "yule_q": "Yule's Q",
        "correlation": "Correlation",
    },
    "ratio": {
        "t": "t",
        "clustered_t": "Clustered t",
        "jackknife_t": "Jackknife t",
        "vif": "VIF",
        "cp": "Cp",
        "mean_size": "Mean size",
        "doppelhofer_weeks": "Doppelhofer-Weeks",
        **{name: CRITERION_LABELS[name] for name in ("aic", "aicc", "bic", "ebic")},
    },
    "p_value": {"p_value": "p", "mcse": "MCSE", "max_mcse": "Largest MCSE"},
    "error": {"se": "SE", "conditional_se": "SE if included", "cv_se": "CV SE", "excess_se": "Excess SE"},
}
COLUMNS = {key: Column(key, label, style) for style, labels in _GLOSSARY.items() for key, label in labels.items()}


def tabulate(
    name: str,
    title: str,
    fields: Sequence[str | Column],
    records: Iterable[Output | OutputRow | Mapping[str, Any]],
    **rest: Any,
) -> Sheet:
    """Take the fields from each record, and leave out any column that is empty."""
    mappings = [record if isinstance(record, Mapping) else vars(record) for record in records]
    wanted = [COLUMNS[field] if isinstance(field, str) else field for field in fields]
    columns = [column for column in wanted if any(row.get(column.key) is not None for row in mappings)]
    rows = [[_cell(row.get(column.key)) for column in columns] for row in mappings]
    return Sheet(name, title, columns, rows, **rest)


def _cell(value: Cell | list[str]) -> Cell:
    return ", ".join(value) or "(none)" if isinstance(value, list) else value
