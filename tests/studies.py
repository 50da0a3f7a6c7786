"""Whole analyses, and small random studies that mix every kind of term."""

import json
from dataclasses import dataclass

import numpy as np

from modelavg.analysis import Analysis
from modelavg.spec import AnalysisSpec
from tests.designs import table_of


def analysis_of(columns, response="y", **spec):
    return Analysis(table_of(columns), AnalysisSpec.model_validate_json(json.dumps({"response": response, **spec})))


def analyse(columns, **spec):
    analysis = analysis_of(columns, **spec)
    return analysis.result(analysis.complete())


def bma_of(columns, options=None, **spec):
    return analyse(columns, methods={"bma": options or {}}, **spec).bma


def dummies(name, labels):
    return {f"{name}[{level}]": (labels == level) * 1.0 for level in np.unique(labels)[1:]}


@dataclass
class Study:
    """A table and a request, with the model's columns written out apart from the product's own coding."""

    columns: dict
    spec: dict
    terms: dict  # of {coefficient: values}
    fixed: dict  # the intercept and `always` columns
    effects: list  # dummies
    parents: dict
    weights: np.ndarray


def random_study(seed, rows=45):
    random = np.random.default_rng(seed)
    shared = random.normal(size=rows)
    columns = {name: random.normal(3, 1, rows) + random.uniform(0, 2) * shared for name in "abcd"}
    study = Study(columns, {}, {name: {name: values} for name, values in columns.items()}, {}, [], {}, np.ones(rows))
    study.fixed["(Intercept)"] = np.ones(rows)
    for addition in (_add_factor, _add_group, _add_interactions, _add_always, _add_weights, _add_effects):
        if random.random() < 0.4:
            addition(study, random, rows)
    noise = random.normal(size=rows) / np.sqrt(study.weights)
    columns["y"] = 2 + 0.6 * columns["a"] - 0.3 * columns["b"] + noise
    return study


def _add_factor(study, random, rows):
    study.columns["f"] = random.permutation(np.resize(["p", "q", "r"], rows))
    study.terms["f"] = dummies("f", study.columns["f"])


def _add_group(study, random, rows):
    study.terms["g"] = {name: random.normal(size=rows) for name in ("g1", "g2")}
    study.columns |= study.terms["g"]
    study.spec["groups"] = {"g": ["g1", "g2"]}


def _add_interactions(study, random, rows):
    a, other = study.columns["a"], "f" if "f" in study.terms else "b"
    study.terms[f"a:{other}"] = {f"a:{name}": a * values for name, values in study.terms[other].items()}
    study.terms["c^2"] = {"c^2": study.columns["c"] ** 2}
    study.parents = {f"a:{other}": ["a", other], "c^2": ["c"]}
    study.spec |= {"interactions": [["a", other], ["c", "c"]], "heredity": random.choice(["strong", "weak", "none"])}


def _add_always(study, random, rows):
    study.columns["z"] = study.fixed["z"] = study.columns["a"] + random.normal(size=rows)
    study.spec["always"] = ["z"]


def _add_weights(study, random, rows):
    study.columns["w"] = random.uniform(1, 9, rows)
    study.weights, study.spec["weights"] = study.columns["w"] / study.columns["w"].mean(), "w"


def _add_effects(study, random, rows):
    for name, levels in (("unit", 5), ("year", 3)):
        study.columns[name] = random.permutation(np.arange(rows) % levels)
        study.effects += dummies(name, study.columns[name]).values()
    study.spec["fixed_effects"] = ["unit", "year"]
