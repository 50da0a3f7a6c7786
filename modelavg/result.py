"""The reply to a request."""

from typing import Any

from modelavg.comparison.result import Comparison
from modelavg.methods.best_subsets import BestSubsetsResult
from modelavg.methods.bma.result import BmaResult, Density
from modelavg.methods.double_selection import DoubleSelectionResult
from modelavg.methods.lasso import LassoResult
from modelavg.methods.mallows import MallowsResult
from modelavg.methods.ols import OlsResult
from modelavg.methods.stepwise import StepwiseResult
from modelavg.methods.wals import WalsResult
from modelavg.prediction.result import Contrast, Predictions
from modelavg.resampling.models import HoldoutResult, SplitResult, StabilityResult
from modelavg.schema import Notice, Output, OutputRow
from modelavg.spec import AnalysisSpec


class TermColumns(OutputRow):
    name: str
    columns: list[str]
    always: bool


class DataSummary(Output):
    rows_given: int
    rows_used: int
    terms: list[TermColumns]
    digest: str
    """A fingerprint of the table's names and cells, whatever file they came from."""
    version: str
    """Of modelavg."""


class Correlations(Output):
    """Of the response, which comes first, and the leading candidate columns, after partialling."""

    names: list[str]
    values: list[list[float]]


class Residuals(Output):
    """For an even spread of at most 1,000 rows. With `weights`, residuals are multiplied by their roots."""

    method: str
    fitted: list[float]
    residuals: list[float]


class ResultLinks(Output):
    job: str
    charts: dict[str, str]
    """The address of each chart as SVG. `.png` and `.json` work too."""


class Result(Output):
    job_id: str | None = None
    """Null for an immediate analysis."""
    links: ResultLinks | None = None
    spec: AnalysisSpec
    """The request without its rows and with every default resolved, so that it can be sent again."""
    data: DataSummary
    notices: list[Notice]
    comparison: Comparison
    bma: BmaResult | None = None
    lasso: LassoResult | None = None
    wals: WalsResult | None = None
    ols: OlsResult | None = None
    stepwise: StepwiseResult | None = None
    best_subsets: BestSubsetsResult | None = None
    mallows: MallowsResult | None = None
    double_selection: DoubleSelectionResult | None = None
    split: SplitResult | None = None
    stability: StabilityResult | None = None
    holdout: HoldoutResult | None = None
    contrasts: list[Contrast] | None = None
    predict: Predictions | None = None
    correlations: Correlations | None = None
    densities: list[Density] | None = None
    """BMA's, for the leading coefficients."""
    residuals: Residuals | None = None
    spreads: dict[str, float] | None = None
    """Each column's standard deviation within the fixed effects, by which charts put coefficients on one scale."""
    charts: dict[str, dict[str, Any]] | None = None
    """Vega-Lite specifications, by name."""
