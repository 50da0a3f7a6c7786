"""Where the methods agree."""

from modelavg.schema import Output, OutputRow


class TermVerdict(OutputRow):
    name: str
    votes: int
    voted_by: list[str]
    robust: bool
    """Whether every voter backs the term and, with `cluster`, both clustered t-ratios reach the threshold too."""
    pip: float | None
    t: float | None
    """WALS's t-ratio. For a term of several columns, the one that is as significant as its Wald test."""
    clustered_t: float | None
    """From least squares with clustered errors on the terms that got any vote."""
    jackknife_t: float | None
    """From the same fit, by leaving out one cluster at a time. It stays honest when clusters are few."""
    truly_nonzero: bool | None
    """Null without `truth`."""


class ComparedCoefficient(OutputRow):
    name: str
    term: str
    estimates: dict[str, float | None]
    """By method, and under `post_lasso`."""
    truth: float | None


class Score(Output):
    """A method's verdicts on the candidate terms, against `truth`."""

    true_positives: int
    false_positives: int
    true_negatives: int
    false_negatives: int
    sensitivity: float | None
    specificity: float | None
    accuracy: float


class Comparison(Output):
    voters: list[str]
    terms: list[TermVerdict]
    """Most votes first."""
    coefficients: list[ComparedCoefficient]
    scores: dict[str, Score] | None
