"""Bayesian model averaging as a method: the main search, and any that describe its prior or test its sensitivity."""

from dataclasses import replace

from modelavg.caching import cached_property
from modelavg.errors import quote_all
from modelavg.methods.base import Estimate, Method
from modelavg.methods.bma import report
from modelavg.methods.bma.enumeration import Enumeration
from modelavg.methods.bma.options import resolve_priors, resolve_search, sensitivity_priors
from modelavg.methods.bma.pool import Wanted
from modelavg.methods.bma.posterior import SAMPLED_MODELS, Posterior
from modelavg.methods.bma.prior_inclusion import exact_prior
from modelavg.methods.bma.priors import Priors
from modelavg.methods.bma.result import BmaResult
from modelavg.methods.bma.sampling import Length, Sampling
from modelavg.methods.bma.shape import Shape
from modelavg.methods.bma.space import Space
from modelavg.methods.bma.spec import BmaSpec
from modelavg.packing import State
from modelavg.parts import LONGEST_IMMEDIATE_SECONDS, Step, Task, Tick, Together
from modelavg.schema import Notice

_MOST_PAIRED = 100
_PRIOR_LENGTH = Length(chains=4, burn_in=100, iterations=None, precision=0.005, most_seconds=2)
_RESAMPLE_SECONDS = 0.5
_OVERHEAD_SECONDS = 4e-4


class Bma(Method[BmaSpec, BmaResult]):
    name = "bma"

    def resolve(self, spec: BmaSpec) -> BmaSpec:
        resampled = self.context.resampled
        if resampled:
            spec = self._for_resample(spec)
        space = Space(self.design, spec.inclusion)
        priors = resolve_priors(space, spec)
        self.shape = Shape(space, min(priors.most_terms, space.most_columns))
        search = resolve_search(self.shape, spec, resampled=resampled)
        spec = spec.model_copy(update=search | {"model_prior": priors.model_prior, "prior_size": priors.prior_size})
        self.priors = [priors, *sensitivity_priors(priors, spec)]
        return spec

    @property
    def selects(self) -> bool:
        return True

    @property
    def seconds(self) -> float:
        """Sampling is always a job, since its length is not known beforehand."""
        return self._searches.seconds + (1.01 * LONGEST_IMMEDIATE_SECONDS if self.spec.search == "mcmc" else 0)

    @property
    def resample_seconds(self) -> float:
        return _OVERHEAD_SECONDS + self.on(self.design, 0)._searches.seconds

    def plan(self) -> Step:
        return self._searches.plan()

    def run(self, part: State, tick: Tick) -> State:
        return self._searches.run(part, tick)

    def merge(self, state: State, outputs: list[State], *, out_of_time: bool) -> Step:
        return self._searches.merge(state, outputs, out_of_time=out_of_time)

    def posterior(self, state: State, run: int = 0) -> Posterior:
        return Posterior(self.priors[run], state[str(run)])

    def estimate(self, state: State) -> Estimate:
        posterior = self.posterior(state)
        votes = self.context.resampled or posterior.found["diagnostics"]["converged"]
        return Estimate(posterior.slopes, posterior.pips >= self.context.thresholds.pip if votes else None)

    def report(self, state: State) -> BmaResult:
        runs = [self.posterior(state, run) for run in range(len(self.priors))]
        result = report.summarise(runs[0], self._exact_prior or state["prior"], self.spec.level)
        if self.spec.jointness:
            result.jointness = report.jointness(runs[0])
        if self.spec.sensitivity:
            result.sensitivity = report.sensitivity(runs, self.context.thresholds.pip)
        return result

    def notices(self, state: State) -> list[Notice]:
        notices = [
            _unconverged(name, found, self) for name, found in state.items() if not found["diagnostics"]["converged"]
        ]
        if state["0"].get("rough_probabilities") and self.spec.top_models:
            message = (
                "The posterior is spread over so many models that their `probability` is only a rough guide. The PIPs "
                "are not affected."
            )
            notices.append(Notice(code="model_probabilities_rough", message=message))
        if names := self.shape.space.impossible_terms():
            message = (
                f"No model can hold {quote_all(names)}, so their PIP of 0 is no evidence. Their columns determine one "
                "another, or are too many for the rows. Remove some of the columns."
            )
            notices.append(Notice(code="terms_cannot_enter", message=message, columns=names))
        if state["0"].get("rescued"):
            message = (
                "Some chains missed probable models at first, and started again. The posterior has separate peaks, and "
                "another may have been missed. Check that more `chains` or another `seed` give the same PIPs."
            )
            notices.append(Notice(code="chains_restarted", message=message))
        return notices

    @cached_property
    def _exact_prior(self) -> State | None:
        return exact_prior(self.priors[0])

    @cached_property
    def _searches(self) -> Together:
        spec, main = self.spec, self.priors[0]
        length = Length(spec.chains or 0, spec.burn_in or 0, spec.iterations, spec.precision)
        if self.context.resampled:
            return Together(
                {"0": self._search(main, replace(length, most_seconds=_RESAMPLE_SECONDS), Wanted(moments=True))}
            )
        wanted = Wanted(True, spec.top_models, SAMPLED_MODELS, _MOST_PAIRED * spec.jointness)
        searches = {
            str(run): self._search(priors, length, Wanted() if run else wanted)
            for run, priors in enumerate(self.priors)
        }
        if self._exact_prior is None:
            searches["prior"] = self._search(replace(main, prior=None), _PRIOR_LENGTH, Wanted())
        return Together(searches)

    def _search(self, priors: Priors, length: Length, wanted: Wanted) -> Task:
        if self.spec.search == "enumeration":
            return Enumeration(self.shape, priors, self.context.seed, wanted)
        return Sampling(priors, length, self.context.seed, wanted)

    def _for_resample(self, spec: BmaSpec) -> BmaSpec:
        """A resample can lack some of the terms."""
        names = self.design.term_names
        inclusion = {name: spec.inclusion[name] for name in names if name in spec.inclusion}
        size = spec.prior_size and min(spec.prior_size, len(names) - len(inclusion) - 1e-6)
        return spec.model_copy(update={"inclusion": inclusion, "prior_size": size, "sensitivity": False})


def _unconverged(run: str, found: State, method: Bma) -> Notice:
    diagnostics = found["diagnostics"]
    figures = (
        f"The largest Monte Carlo error is {diagnostics['max_mcse']:.2g}, and R-hat is {diagnostics['r_hat']:.3g}."
    )
    if run == "prior":
        return Notice(code="prior_inclusion_rough", message=f"`prior_inclusion` is a rough estimate. {figures}")
    if run != "0":
        label = report.label(method.priors[int(run)])
        return Notice(code="sensitivity_not_converged", message=f"The run under {label} has not converged. {figures}")
    remedy = (
        "Raise `iterations`" if method.spec.iterations else "Use fewer candidates, `max_size` or a lower `prior_size`"
    )
    ending = "reached the time limit before it converged" if found["out_of_time"] else "has not converged"
    return Notice(code="not_converged", message=f"The sampler {ending}, so BMA casts no vote. {figures} {remedy}.")
