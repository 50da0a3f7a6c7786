"""Run an immediate analysis, in the API or in one of its overflow processes."""

from modelavg.analysis import Analysis
from modelavg.limits import Limits
from modelavg.reports.formats import render
from modelavg.result import Result
from service.parsing import Submission

WORTH_THREADS_SECONDS = 0.01


def answer(analysis: Analysis, *, illustrated: bool = False) -> Result:
    fit = analysis.complete(threaded=analysis.seconds > WORTH_THREADS_SECONDS)
    return analysis.result(fit, illustrated=illustrated)


def json_answer(submission: Submission, limits: Limits) -> bytes | None:
    """None if the work must be a job."""
    analysis = Analysis(submission.table(limits), submission.spec, limits)
    return None if analysis.is_job else render(answer(analysis), "json")
