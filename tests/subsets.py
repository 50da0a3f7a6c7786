"""Small awkward problems for the subset searches, and their answers by plain least squares on explicit dummies."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations

import numpy as np

from modelavg.analysis import Analysis
from modelavg.packing import pack, unpack
from modelavg.spec import AnalysisSpec
from tests.designs import table_of
from tests.linear import dummies

CRITERIA = ["aic", "bic", "aicc", "ebic", "adj_r2", "cp"]


def analysis_of(columns, **request):
    return Analysis(table_of(columns), AnalysisSpec.model_validate({"response": "y", **request}))


def analyse(columns, **request):
    analysis = analysis_of(columns, **request)
    return analysis.result(analysis.complete())


def run_as_job(task, rounds=math.inf):
    """Run the parts last first, pass everything through bytes, and run out of time after some rounds."""
    step, progress = task.plan(), []
    while step.parts:
        progress.append(step.progress)
        outputs = [unpack(pack(task.run(unpack(pack(part)), lambda _: None))) for part in step.parts[::-1]][::-1]
        step = task.merge(unpack(pack(step.state)), outputs, out_of_time=len(progress) >= rounds)
    return unpack(pack(step.state)), progress


@dataclass(eq=False)
class Problem:
    columns: dict
    request: dict
    blocks: dict
    """Each candidate term's columns."""
    fixed: np.ndarray
    absorbed: int = 0

    def search(self, method, **options):
        return getattr(analyse(self.columns, **self.request, methods={method: options}), method)

    def is_lawful(self, terms):
        rule = {"strong": all, "weak": any, "none": lambda _: True}[self.request.get("heredity", "strong")]
        pairs = [name.removesuffix("^2").split(":") for name in terms if ":" in name or "^" in name]
        return all(rule(parent in terms or parent not in self.blocks for parent in pair) for pair in pairs)

    def models(self, max_size=99):
        sizes = range(min(len(self.blocks), max_size) + 1)
        every = (frozenset(terms) for size in sizes for terms in combinations(self.blocks, size))
        return [terms for terms in every if self.is_lawful(terms)]

    def width(self, terms):
        return sum(self.blocks[name].shape[1] for name in terms)

    @cached_property
    def rss(self):
        weights = self.columns["w"] if "weights" in self.request else np.ones(len(self.fixed))
        roots = np.sqrt(weights / weights.mean())

        @cache
        def rss(terms):
            matrix = np.column_stack([self.fixed, *(self.blocks[name] for name in terms)]) * roots[:, None]
            response = self.columns["y"] * roots
            return float(np.sum((response - matrix @ np.linalg.lstsq(matrix, response)[0]) ** 2))

        return rss

    def score(self, criterion, terms):
        """Lower is better, and constants are left out."""
        rows, k, full = len(self.fixed) - self.absorbed, self.width(terms), frozenset(self.blocks)
        d, rss = k + self.fixed.shape[1] - self.absorbed, self.rss(terms)
        if criterion == "cp":
            return rss / self.rss(full) * (rows - d + k - self.width(full)) + 2 * d
        aic, bic = (rows * math.log(rss / rows) + penalty * d for penalty in (2, math.log(rows)))
        return {
            "aic": aic,
            "bic": bic,
            "aicc": aic + 2 * (d + 1) * (d + 2) / (rows - d - 2),
            "ebic": bic + 2 * k * math.log(self.width(full)),
            "adj_r2": rss / (rows - d),
        }[criterion]


def plain_problem(columns):
    blocks = {name: values[:, None] for name, values in columns.items() if name != "y"}
    return Problem(columns, {}, blocks, np.ones((len(columns["y"]), 1)))


@cache
def awkward_problem(seed):
    """Factors, a group and interactions; by turns each heredity, weights, an `always` term and fixed effects."""
    random, rows = np.random.default_rng(seed), 60
    a, b, c, g1, g2, z = random.normal(size=(6, rows)) + random.normal(size=rows)
    f, h, unit = (random.permutation(np.arange(rows) % levels) for levels in (3, 5, 6))
    blocks = {"a": a, "b": b, "c": c, "f": dummies(f), "h": dummies(h), "g": np.c_[g1, g2]}
    blocks |= {"a:b": a * b, "c^2": c * c, "b:f": b[:, None] * dummies(f)}
    blocks = {name: block.reshape(rows, -1) for name, block in blocks.items()}
    effects = [block @ random.normal(size=block.shape[1]) * random.choice([0, 0.2, 0.6]) for block in blocks.values()]
    columns = {"y": sum(effects) + z + random.normal(size=rows), "a": a, "b": b, "c": c, "f": f, "h": h}
    columns |= {"g1": g1, "g2": g2}
    request = {
        "categorical": ["f", "h"],
        "groups": {"g": ["g1", "g2"]},
        "interactions": [["a", "b"], ["c", "c"], ["b", "f"]],
        "heredity": ["strong", "weak", "none"][seed % 3],
    }
    fixed = [np.ones(rows)]
    if seed % 2:
        columns["w"], request["weights"] = random.uniform(0.2, 3, rows), "w"
    if seed % 4 < 2:
        columns["z"], request["always"] = z, ["z"]
        fixed.append(z)
    if seed % 5 < 2:
        columns["unit"], request["fixed_effects"] = unit, ["unit"]
        fixed.append(dummies(unit))
    return Problem(columns, request, blocks, np.column_stack(fixed), 5 * (seed % 5 < 2))
