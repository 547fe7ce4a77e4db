"""Turns a saved model back into a fitted estimator."""

import operator
from contextlib import suppress
from typing import Any

from adaboost_cpp import _core
from adaboost_cpp._auto_boost import AutoBoostClassifier, AutoBoostRegressor
from adaboost_cpp._classifier import AdaBoostClassifier
from adaboost_cpp._estimator.base import default_parameters
from adaboost_cpp._estimator.saved_parameters import read_parameters
from adaboost_cpp._fit.constraints import read_constraints
from adaboost_cpp._fit.cross_validation import Findings
from adaboost_cpp._forest import RandomForestClassifier, RandomForestRegressor
from adaboost_cpp._gradient_boosting import GradientBoostingClassifier, GradientBoostingRegressor
from adaboost_cpp._io import model_file
from adaboost_cpp._model import Model
from adaboost_cpp._regressor import AdaBoostRegressor
from adaboost_cpp._support.types import Path
from adaboost_cpp._support.warnings import warn_caller

Estimator = (
    AdaBoostClassifier
    | AdaBoostRegressor
    | AutoBoostClassifier
    | AutoBoostRegressor
    | GradientBoostingClassifier
    | GradientBoostingRegressor
    | RandomForestClassifier
    | RandomForestRegressor
)
_ESTIMATORS: dict[str, type[Estimator]] = {
    "r2": AdaBoostRegressor,
    "forest": RandomForestClassifier,
    "regression_forest": RandomForestRegressor,
}


def load(path: Path) -> Estimator:
    """Read a saved model as a fitted estimator. No code in the file is run.

    Raises
    ------
    ValueError
        If the file is not a whole, valid model.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from adaboost_cpp import AdaBoostClassifier, load
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "model.json")
    ...     AdaBoostClassifier(n_estimators=5).fit([[0], [1]], [7, 9]).save(path)
    ...     load(path).predict([[1]])
    array([9])
    """
    saved = model_file.read(path)
    model = Model(saved.core, saved.schema, saved.classes)
    kind = _ESTIMATORS.get(model.algorithm, AdaBoostClassifier)
    own = {"algorithm": model.algorithm} if kind is AdaBoostClassifier else {}
    if model.algorithm == "gradient_boosting":
        kind = GradientBoostingRegressor if saved.classes is None else GradientBoostingClassifier
        own = {"loss": model._loss} if model._loss in _core.gradient_losses() else {}
    section = saved.estimator
    if section is None:
        # A file that Model.save or C++ wrote has no parameters.
        section = {"parameters": {"n_estimators": model.n_estimators} | own, "seed": 0}
    try:
        if tuned := model.algorithm == "gradient_boosting" and "cross_validation" in section:
            kind = AutoBoostRegressor if saved.classes is None else AutoBoostClassifier
        given = read_parameters(section["parameters"], regression=saved.classes is None)
        estimator = kind(**_known(kind._restored(given), kind, path))
        estimator._parameters()
        if tuned:
            estimator._findings = Findings.restored(section["cross_validation"])
        seed = operator.index(section["seed"]) % 2**32
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"Cannot load {path}. Its 'estimator' section is damaged: {error}"
        ) from error
    estimator.model_, estimator._seed = model, seed
    # Parameters that were set after the fit need not suit its features.
    with suppress(ValueError):
        directions, groups, most = read_constraints(estimator._parameters(), saved.schema)
        estimator._constraints = directions, groups, most
    return estimator


def _known(given: dict[str, Any], kind: type, path: Path) -> dict[str, Any]:
    """A later release may have more parameters. Predictions depend on none of them."""
    known = {name: value for name, value in given.items() if name in default_parameters(kind)}
    if len(known) < len(given):
        warn_caller(
            f"{path} has parameters that this release lacks, and a new fit would do without: "
            f"{sorted(given.keys() - known.keys(), key=str)!r:.200}."
        )
    return known
