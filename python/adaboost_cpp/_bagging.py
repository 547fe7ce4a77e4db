"""What the two random forests share."""

import copy
import math
import warnings
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score
from sklearn.utils import check_random_state

from adaboost_cpp import _core, _format, _views
from adaboost_cpp._base import BaseAdaBoost, _check_continuation, _progress
from adaboost_cpp._fit import native, parameters
from adaboost_cpp._fit.parameters import _FLAG, _NONE, _SHARE, _integer, _Range
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._input import targets
from adaboost_cpp._input.table import read_table
from adaboost_cpp._inspection import Explains
from adaboost_cpp._model import Model
from adaboost_cpp._saved_parameters import write_parameters
from adaboost_cpp._types import Floats, Path, TableLike

parameters._RANGES |= {
    "bootstrap": (_FLAG,),
    "oob_score": (_FLAG, _Range("a function of y and the predictions", Callable)),
    "max_samples": (_NONE, _integer(1), _SHARE),
}


class BaseForest(Explains, BaseAdaBoost):
    estimator = None
    _out_of_bag: tuple[Floats, float] | None = None

    def _parameters(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self._defaults()}
        for name, value in given.items():
            if name != "criterion" or is_classifier(self):
                parameters.check_parameter(name, value)
            elif value != "squared_error":
                raise parameters.ParameterError(
                    f"The 'criterion' parameter must be 'squared_error', but it is {value!r:.200}."
                )
        for name in ("oob_score", "max_samples"):
            if given[name] and not given["bootstrap"]:
                raise ValueError(f"{name}={given[name]!r} needs bootstrap=True.")
        return given

    def _grow(self, X: TableLike, y: Any, sample_weight: Any) -> None:
        given = self._parameters()
        earlier = (
            self._built_in("warm_start")
            if given["warm_start"] and hasattr(self, "model_")
            else None
        )
        seed = _draw_seed(given["random_state"]) if earlier is None else self._seed
        table = read_table(X, "X", check_precision=True)
        rows, features = table.shape
        if not rows or not features:
            raise ValueError(
                f"X has 0 {'feature' if rows else 'sample'}(s) (shape={table.shape}) "
                "while a minimum of 1 is required."
            )
        weights = targets.read_weights(sample_weight, rows, "sample_weight")
        supervision = self._supervise(given, y, weights, rows, None, seed)
        _check_continuation(earlier, supervision, built_in=True)
        options = _options_for(given, seed, supervision, features)
        with _progress(given) as on_tree:
            model = native.fit_trees(
                X,
                table,
                None,
                supervision,
                options,
                given["categorical_features"],
                earlier,
                on_tree,
            )
        out_of_bag = None
        if given["oob_score"]:
            data = supervision.training.data(model._schema.encode(table, "X"))
            predictions = _core.out_of_bag(model._predictor, data, options).reshape(rows, -1)
            out_of_bag = _score_out_of_bag(predictions, supervision, given["oob_score"])
        self.model_, self._seed, self._out_of_bag = model, seed, out_of_bag

    def _out_of_bag_part(self, index: int) -> Any:
        if self._out_of_bag is None:
            raise AttributeError("Out-of-bag results exist after a fit with oob_score=True.")
        return self._out_of_bag[index]

    @property
    def oob_score_(self) -> float:
        return float(self._out_of_bag_part(1))

    def apply(self, X: TableLike) -> Any:
        """Return the leaf that each row reaches in each tree."""
        model = self._model_for(X)
        assert isinstance(model, Model)
        matrix = model._matrix(X)
        trees = range(model.n_estimators)
        leaves = [model._predictor.apply(matrix, tree, self.n_jobs or 0) for tree in trees]
        return np.array(leaves, dtype=np.intp).T

    def truncate(self, n_estimators: int) -> Any:
        shorter = super().truncate(n_estimators)
        del shorter.estimator
        shorter._out_of_bag = None
        return shorter

    def save(self, path: Path) -> None:
        """Write the model and the parameters as JSON, for `load` or `Model.load`."""
        model, given = self._built_in("save"), self._parameters()
        saved = write_parameters(given | {"estimator": None, "oob_score": bool(given["oob_score"])})
        del saved["estimator"]
        estimator = {"parameters": saved, "seed": self._seed}
        _format.write(path, model._core, model._schema, model._classes, estimator)

    def _as_first_rounds(self) -> Model:
        model = copy.copy(self._built_in("estimators_"))
        model._algorithm = "samme" if is_classifier(self) else "r2"
        return model

    @property
    def estimator_(self) -> Any:
        names = parameters.TREE_PARAMETERS
        return _views.template(
            self._as_first_rounds(),
            {name: getattr(self, name) for name in names if hasattr(self, name)},
        )

    @property
    def estimators_(self) -> Sequence[Any]:
        return _views.TreeViews(self._as_first_rounds(), self.estimator_, self._seed)


def _draw_seed(state: Any) -> int:
    return int(
        state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
    )


def _options_for(
    given: dict[str, Any], seed: int, supervision: Supervision, features: int
) -> _core.Options:
    weights, regression = supervision.training.weights, supervision.classes is None
    rows = len(supervision.training.y) if weights is None else int(np.count_nonzero(weights))
    options = parameters.boosting_options(
        given | {"sampling": "bootstrap" if given["bootstrap"] else None}, seed
    )
    options.algorithm = "regression_forest" if regression else "forest"
    tree = given | {"criterion": "gini"} if regression else given
    parameters.set_tree_options(options, tree, rows, features)
    drawn = given["max_samples"] or 1.0
    if isinstance(drawn, Integral) and int(drawn) > rows:
        raise ValueError(f"max_samples must be at most the {rows} rows of X, but it is {drawn}.")
    options.subsample = int(drawn) / rows if isinstance(drawn, Integral) else drawn
    return options


def _score_out_of_bag(
    predictions: Floats, supervision: Supervision, scorer: Any
) -> tuple[Floats, float]:
    rows, classes = supervision.training, supervision.classes
    trained = np.ones(len(rows.y), dtype=bool) if rows.weights is None else rows.weights > 0
    scored = trained & ~np.isnan(predictions[:, 0])
    if missed := int(np.count_nonzero(trained & ~scored)):
        warnings.warn(
            f"Some inputs do not have OOB scores: every tree drew {missed} of the rows, so "
            "oob_score_ leaves them out. Raise n_estimators.",
            stacklevel=4,
        )
    if classes is None:
        predictions = predictions[:, 0]
        expected, predicted, default = rows.y[scored], predictions[scored], r2_score
    else:
        expected, predicted = rows.y[scored], predictions[scored].argmax(axis=1)
        default = accuracy_score
        if callable(scorer):
            expected, predicted = classes[expected], classes[predicted]
    metric = scorer if callable(scorer) else default
    return predictions, float(metric(expected, predicted)) if scored.any() else math.nan
