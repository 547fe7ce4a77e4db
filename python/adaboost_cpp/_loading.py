"""Turns a saved model back into a fitted estimator."""

import operator

from adaboost_cpp import _format
from adaboost_cpp._classifier import AdaBoostClassifier
from adaboost_cpp._model import Model
from adaboost_cpp._regressor import AdaBoostRegressor
from adaboost_cpp._saved_parameters import read_parameters
from adaboost_cpp._types import Path


def load(path: Path) -> AdaBoostClassifier | AdaBoostRegressor:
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
    saved = _format.read(path)
    model = Model(saved.core, saved.schema, saved.classes)
    regression = saved.classes is None
    # A file that Model.save or C++ wrote has no parameters.
    known = {"n_estimators": model.n_estimators} | (
        {} if regression else {"algorithm": model.algorithm}
    )
    section = saved.estimator or {"parameters": known, "seed": 0}
    try:
        given = read_parameters(section["parameters"], regression=regression)
        estimator = (AdaBoostRegressor if regression else AdaBoostClassifier)(**given)
        estimator._parameters()
        seed = operator.index(section["seed"]) % 2**32
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"Cannot load {path}. Its 'estimator' section is damaged: {error}"
        ) from error
    estimator.model_, estimator._seed = model, seed
    return estimator
