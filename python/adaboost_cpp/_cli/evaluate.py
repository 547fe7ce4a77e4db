"""adaboost-cpp evaluate."""

import argparse
from typing import Any

import numpy as np
import pyarrow as pa
from sklearn import metrics

from adaboost_cpp._cli import targets
from adaboost_cpp._cli.dataset import Dataset, read_for_model
from adaboost_cpp._cli.output import report, spell_label, tell
from adaboost_cpp._cli.sheet import listing
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats


def run(options: argparse.Namespace) -> None:
    model, data = read_for_model(options)
    sheet = data.sheet
    if data.target is None:
        raise ValueError(f"{sheet.path} has no column of true values. Name it with --target.")
    if not sheet.rows:
        raise ValueError(f"{sheet.path} has no rows of data.")
    weights = None
    if options.weights is not None:
        weights = targets.read_weights(data.reader(sheet.find(options.weights, "--weights")))
        if not weights.any():
            raise ValueError("--weights is zero for every row.")
    classes = model.classes
    if classes is None:
        scores = _score_regression(model, data, data.target, weights)
    else:
        scores = _score_classes(model, data, data.target, classes, weights)
    report({"rows": sheet.rows} | scores, as_json=options.json)


def _score_regression(
    model: Model, data: Dataset, target: int, weights: Floats | None
) -> dict[str, Any]:
    truth = targets.finite_numbers(data.reader(target))
    predicted = model.predict(data.X, n_jobs=data.notation.options.n_jobs)
    measures = {"r2": metrics.r2_score} if len(truth) > 1 else {}
    measures |= {"rmse": metrics.root_mean_squared_error, "mae": metrics.mean_absolute_error}
    return {
        name: float(measure(truth, predicted, sample_weight=weights))
        for name, measure in measures.items()
    }


def _score_classes(
    model: Model, data: Dataset, target: int, classes: Array, weights: Floats | None
) -> dict[str, Any]:
    labels, reader = list(map(spell_label, classes)), data.reader(target)
    truth = targets.class_positions(reader, classes)
    unknown = truth < 0
    if unknown.any():
        fault = reader.fault(pa.array(unknown), f"which is none of the labels {listing(labels)}.")
        if unknown.all():
            raise fault
        tell(f"warning: {fault} The {unknown.sum():,} such rows count as errors.")
    probabilities = model.predict_proba(data.X, n_jobs=data.notation.options.n_jobs)
    predicted, positions = probabilities.argmax(axis=1), np.arange(len(classes))
    precision, recall, _, support = metrics.precision_recall_fscore_support(
        truth, predicted, labels=positions, average=None, sample_weight=weights, zero_division=0
    )
    scores = {"accuracy": float(np.average(truth == predicted, weights=weights))}
    if len(classes) > 1 and not unknown.any():
        scores["balanced_accuracy"] = float(recall[support > 0].mean())
        scores["log_loss"] = float(
            metrics.log_loss(truth, probabilities, labels=positions, sample_weight=weights)
        )
        if len(classes) == 2 and support.all():
            scores["roc_auc"] = float(
                metrics.roc_auc_score(truth, probabilities[:, 1], sample_weight=weights)
            )
    counts = np.bincount(truth[~unknown], minlength=len(classes))
    table = zip(labels, counts.tolist(), precision.tolist(), recall.tolist(), strict=True)
    headings = ("label", "rows", "precision", "recall")
    return scores | {"classes": [dict(zip(headings, row, strict=True)) for row in table]}
