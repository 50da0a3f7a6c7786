"""The LASSO's options and result."""

from typing import Annotated, Literal

from pydantic import Field

from modelavg.methods.base import Coefficient
from modelavg.methods.folds import Folds
from modelavg.schema import Output, OutputRow, Spec


class LassoSpec(Spec):
    penalty: Literal["1se", "min", "plugin"] | Annotated[float, Field(gt=0)] = "1se"
    """The largest λ within one standard error of the best cross-validated one, that best one, the plug-in rule of
    Belloni, Chernozhukov and Hansen, or a number on glmnet's scale."""
    folds: Folds | None = None
    """A number of folds (10 by default), the name of a column of fold labels, or a label for each row of the table."""
    l1_ratio: float = Field(1.0, ge=0, le=1)
    """1 is the LASSO, 0 is ridge regression, and between them lies the elastic net."""


class LassoCoefficient(Coefficient):
    post_estimate: float | None
    """From least squares on the selected terms: 0 if left out, and null if that fit is not unique."""


class PathCoefficient(OutputRow):
    name: str
    term: str
    scale: float
    """The column's standard deviation. Estimates times this are comparable between columns."""
    estimates: list[float]
    """One per λ, in the data's own units."""


class LassoPath(Output):
    lambdas: list[float]
    """From the largest down."""
    cv_error: list[float]
    cv_se: list[float]
    nonzero: list[int]
    """The number of candidate columns with a coefficient, at each λ."""
    coefficients: list[PathCoefficient]
    """The candidate columns that ever enter, up to the 500 that grow largest."""
    omitted: int
    """How many more columns enter."""


class LassoResult(Output):
    penalty: float | None
    """The λ of the estimates. Null for `plugin`, which has one per column."""
    lambda_min: float | None
    lambda_1se: float | None
    selected: list[str]
    coefficients: list[LassoCoefficient]
    path: LassoPath | None
    """Null for `plugin`, as are both lambdas."""
