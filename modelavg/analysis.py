"""The one entry: plan the parts, run a part, merge the parts into a Result."""

from dataclasses import asdict
from typing import Self

from modelavg import __version__, exhibits
from modelavg.comparison.truth import check_truth
from modelavg.comparison.votes import compare
from modelavg.design.build import build_design
from modelavg.errors import InputError, NotApplicableError
from modelavg.limits import Limits
from modelavg.methods.base import AnyMethod, Context, Fitted
from modelavg.methods.best_subsets import BestSubsets
from modelavg.methods.bma.method import Bma
from modelavg.methods.double_selection import DoubleSelection
from modelavg.methods.lasso import Lasso
from modelavg.methods.mallows import Mallows
from modelavg.methods.ols import Ols
from modelavg.methods.stepwise import Stepwise
from modelavg.methods.wals import Wals
from modelavg.packing import State, pack, unpack
from modelavg.parts import LONGEST_IMMEDIATE_SECONDS, Together
from modelavg.prediction.contrasts import contrast_weights, estimate_contrasts
from modelavg.prediction.new_rows import code_new_rows
from modelavg.prediction.result import Predictions
from modelavg.prediction.rows import predict
from modelavg.reports.charts import chart_specs
from modelavg.resampling.holdout import Holdout
from modelavg.resampling.split import Split
from modelavg.resampling.stability import Stability
from modelavg.result import DataSummary, Result, TermColumns
from modelavg.schema import Notice
from modelavg.spec import AnalysisSpec, Methods
from modelavg.tables.table import Table

METHODS: dict[str, type[AnyMethod]] = {
    method.name: method for method in (Bma, Lasso, Wals, Ols, Stepwise, BestSubsets, Mallows, DoubleSelection)
}
DEFAULT_METHODS = Methods.model_validate({"bma": {}, "lasso": {}, "wals": {}})
STUDIES: dict[str, type[Split | Stability | Holdout]] = {"split": Split, "stability": Stability, "holdout": Holdout}


class Analysis(Together):
    """A checked request on one table. Whatever a caller can get wrong is refused here, before any work is accepted.

    The final state is the Fit: with the analysis, it answers every later question.
    """

    def __init__(self, table: Table, spec: AnalysisSpec, limits: Limits | None = None) -> None:
        self.table, self.spec, self.limits = table, spec, limits or Limits()
        self.built = build_design(table, spec, self.limits, _reserved_columns(spec))
        self.design = self.built.design
        self.context = Context(spec.seed, spec.thresholds)
        self.notices = list(self.built.notices)
        self.methods = self._methods()
        self.studies = {
            name: study(self.design, self.methods, options, self.context)
            for name, study in STUDIES.items()
            if (options := getattr(spec, name)) is not None
        }
        check_truth(self.design, spec.truth)
        if "densities" in spec.include and "bma" not in self.methods:
            raise InputError("no_effect", "Only `bma` has densities. Add it to `methods`.", "/include")
        self.contrasts = contrast_weights(self.built, spec.contrasts)
        self.new_rows = spec.predict and code_new_rows(
            self.built, spec, spec.predict.table(self.limits), self.limits, "/predict"
        )
        super().__init__({**self.methods, **self.studies})

    @property
    def is_job(self) -> bool:
        """Whether the work is too long to answer at once. This depends on the request and the table's shape alone."""
        return self.seconds > LONGEST_IMMEDIATE_SECONDS

    def to_bytes(self) -> bytes:
        spec = self.spec.model_dump_json(include=set(AnalysisSpec.model_fields), exclude_unset=True)
        return pack({"table": self.table.to_bytes(), "spec": spec, "limits": asdict(self.limits)})

    @classmethod
    def from_bytes(cls, packed: bytes) -> Self:
        stored = unpack(packed)
        spec = AnalysisSpec.model_validate_json(stored["spec"])
        return cls(Table.from_bytes(stored["table"]), spec, Limits(**stored["limits"]))

    def result(self, fit: State, *, illustrated: bool = False) -> Result:
        """`illustrated` adds the charts and all that they show, whatever the request's `include`."""
        fitted = self._fitted(fit)
        reports = {name: task.report(fit[name]) for name, task in (self.methods | self.studies).items()}
        comparison, cautions = compare(self.design, fitted, reports, self.spec.thresholds, self.spec.truth)
        late = [notice for name, task in (self.methods | self.studies).items() for notice in task.notices(fit[name])]
        result = Result(
            spec=self._resolved_spec(),
            data=self._data_summary(),
            notices=[*self.notices, *late, *cautions],
            comparison=comparison,
            contrasts=estimate_contrasts(self.design, fitted, self.contrasts) if self.contrasts else None,
            predict=predict(fitted, self.new_rows) if self.new_rows else None,
            **reports,
        )
        charted = illustrated or "charts" in self.spec.include
        for name, exhibit in exhibits.EXHIBITS.items():
            if charted or name in self.spec.include:
                setattr(result, name, exhibit(self.design, fitted, comparison))
        if charted:
            result.charts = chart_specs(result)
        return result

    def predict(self, fit: State, rows: Table) -> Predictions:
        return predict(self._fitted(fit), code_new_rows(self.built, self.spec, rows, self.limits, ""))

    def _fitted(self, fit: State) -> dict[str, Fitted]:
        return {name: Fitted(method, fit[name]) for name, method in self.methods.items()}

    def _methods(self) -> dict[str, AnyMethod]:
        methods = {}
        for name, options in self.spec.methods or DEFAULT_METHODS:
            if options is None:
                continue
            try:
                methods[name] = METHODS[name](self.design, options, self.context)
            except NotApplicableError as error:
                if self.spec.methods is not None:
                    raise
                self.notices.append(Notice(code="method_skipped", message=f"`{name}` was left out. {error.message}"))
        if not methods:
            raise InputError("no_methods", 'There is no method to run. Name one, as in {"bma": {}}.', "/methods")
        return methods

    def _resolved_spec(self) -> AnalysisSpec:
        fields = self.built.resolved | {name: study.spec for name, study in self.studies.items()}
        fields["methods"] = Methods(**{name: method.spec for name, method in self.methods.items()})
        fields["predict"] = None
        return self.spec.model_copy(update=fields)

    def _data_summary(self) -> DataSummary:
        terms = self.design.always_terms + self.design.terms
        return DataSummary(
            rows_given=self.table.row_count,
            rows_used=self.design.row_count,
            terms=TermColumns.from_columns(
                name=[term.name for term in terms],
                columns=[[column.name for column in term.columns] for term in terms],
                always=[True] * len(self.design.always_terms) + [False] * len(self.design.terms),
            ),
            digest=self.table.digest,
            version=__version__,
        )


def _reserved_columns(spec: AnalysisSpec) -> dict[str, str]:
    """The columns that hold fold labels, by pointer. They are not candidates."""
    users = {f"/methods/{name}": options for name, options in spec.methods or ()} | {"/holdout": spec.holdout}
    folds = {f"{pointer}/folds": getattr(options, "folds", None) for pointer, options in users.items()}
    return {pointer: name for pointer, name in folds.items() if isinstance(name, str)}
