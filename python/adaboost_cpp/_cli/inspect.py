"""adaboost-cpp inspect."""

import argparse
from typing import Any

import numpy as np

from adaboost_cpp._cli.output import deliver, report, spell_label
from adaboost_cpp._inspect import readable
from adaboost_cpp._io import model_file
from adaboost_cpp._model import Model


def run(options: argparse.Namespace) -> None:
    saved = model_file.read(options.model)
    model = Model(saved.core, saved.schema, saved.classes)
    if options.trees:
        deliver(readable.to_text(model).encode(errors="backslashreplace"), None)
        return
    facts: dict[str, Any] = {
        "task": model.form["task"],
        "algorithm": model.algorithm,
        **({"loss": model._loss} if model._loss else {}),
        "trees": model.n_estimators * model._trees_per_round,
        "leaves": int(np.count_nonzero(model._trees["feature"] < 0)),
        "stop_reason": model.stop_reason,
        "features": model.n_features,
    }
    if model.classes is not None:
        facts["classes"] = list(map(spell_label, model.classes))
    for name, section in (("target", saved.source), ("parameters", saved.estimator)):
        if isinstance(section, dict) and isinstance(section.get(name), str | dict):
            facts[name] = section[name]
    report(facts | {"importances": _importances(model)}, as_json=options.json)


def _importances(model: Model) -> list[dict[str, Any]]:
    """Of the features that some split uses, the largest first."""
    importances, names, kinds = model.feature_importances, model.feature_names, model._schema.kinds
    used = np.unique(model._trees["feature"][model._trees["feature"] >= 0]).tolist()
    return [
        {
            "feature": k if names is None else names[k],
            "kind": kinds.get(k, "number"),
            "importance": float(importances[k]),
        }
        for k in sorted(used, key=lambda k: -importances[k])
    ]
