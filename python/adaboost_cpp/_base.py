"""What the classifier and the regressor share."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state, get_tags

from adaboost_cpp import _format, _threadpool, _views
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._fit import foreign, native, parameters
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._input import targets
from adaboost_cpp._input.table import read_table
from adaboost_cpp._model import Model
from adaboost_cpp._saved_parameters import write_parameters
from adaboost_cpp._types import Array, Floats, Path, TableLike
from adaboost_cpp._warnings import warn_caller

_Self = TypeVar("_Self", bound="BaseAdaBoost")
Validation = tuple[Any, Floats | None, int]

_threadpool.register()


@cache
def default_parameters(estimator_class: type) -> dict[str, Any]:
    return {
        name: found.default for name, found in inspect.signature(estimator_class).parameters.items()
    }


class BaseAdaBoost(BaseEstimator):  # type: ignore[misc]
    """All that a fit learns is in ``model_``, so a fit that fails changes nothing."""

    estimator: Any
    n_estimators: int
    learning_rate: float
    n_jobs: int | None
    model_: Ensemble
    _seed: int

    def _defaults(self) -> dict[str, Any]:
        raise NotImplementedError

    def _supervise(
        self,
        given: dict[str, Any],
        y: Any,
        weights: Floats | None,
        rows: int,
        validation: Validation | None,
        seed: int,
    ) -> Supervision:
        raise NotImplementedError

    def _learning_rate_did_harm(
        self, model: Ensemble, X: TableLike, supervision: Supervision
    ) -> bool:
        raise NotImplementedError

    def _parameters(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self._defaults()}
        for name, value in given.items():
            parameters.check_parameter(name, value)
        return given

    def _fit(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any,
        X_val: TableLike = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> None:
        given = self._parameters()
        tree = parameters.tree_parameters(given, self._defaults())
        earlier = getattr(self, "model_", None) if given["warm_start"] else None
        seed = _draw_seed(given, tree) if earlier is None else self._seed
        options = parameters.boosting_options(given, seed)
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise ValueError("X_val and y_val go together, and sample_weight_val needs them both.")

        table_val, rows_val = None, 0
        if tree is None:
            X, rows, schema = foreign.as_given(X)
            if X_val is not None:
                X_val, rows_val, schema_val = foreign.as_given(X_val)
                schema.check(schema_val.count, schema_val.names, "X_val")
        else:
            table = read_table(X, "X", check_precision=True)
            rows = table.shape[0]
            if not table.shape[1]:
                raise ValueError(
                    f"X has 0 feature(s) (shape={table.shape}) while a minimum of 1 is required."
                )
            if X_val is not None:
                table_val = read_table(X_val, "X_val", check_precision=False)
                rows_val = table_val.shape[0]
        if not rows or (X_val is not None and not rows_val):
            raise ValueError(
                f"{'X_val' if rows else 'X'} has 0 sample(s) while a minimum of 1 is required."
            )
        weights = targets.read_weights(sample_weight, rows, "sample_weight")
        weights_val = targets.read_weights(sample_weight_val, rows_val, "sample_weight_val")
        supervision = self._supervise(
            given, y, weights, rows, None if X_val is None else (y_val, weights_val, rows_val), seed
        )
        _check_continuation(earlier, supervision, built_in=tree is not None)

        model: Ensemble
        with _progress(given) as on_round:
            if tree is None:
                assert not isinstance(earlier, Model)
                model = foreign.fit_committee(
                    self.estimator, X, schema, X_val, supervision, options, earlier, on_round
                )
            else:
                assert not isinstance(earlier, foreign.Committee)
                trained = supervision.training.weights
                counted = rows if trained is None else int(np.count_nonzero(trained))
                parameters.set_tree_options(options, tree, counted, table.shape[1])
                model = native.fit_trees(
                    X,
                    table,
                    table_val,
                    supervision,
                    options,
                    given["categorical_features"],
                    earlier,
                    on_round,
                )
        self._warn_of_learning_rate(model, X, supervision)
        self.model_, self._seed = model, seed

    def _warn_of_learning_rate(
        self, model: Ensemble, X: TableLike, supervision: Supervision
    ) -> None:
        rate = f"learning_rate={self.learning_rate}"
        if model.stop_reason == "weight_overflow":
            message = (
                f"Sample weights have reached infinite values, in effect, so boosting stopped "
                f"after round {model.n_estimators}. Try a value below {rate}."
            )
        elif self.learning_rate > 1 and (
            _loss_has_grown(model) or self._learning_rate_did_harm(model, X, supervision)
        ):
            message = f"With {rate}, the rounds overshoot and spoil the fit. Try 1 or less."
        else:
            return
        warn_caller(message)

    @property
    def _fitted(self) -> Ensemble:
        try:
            return self.model_
        except AttributeError:
            raise NotFittedError(
                f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first."
            ) from None

    def _model_for(self, X: TableLike) -> Ensemble:
        model = self._fitted
        if model._schema.names and _lacks_names(X) and hasattr(self, "feature_names_in_"):
            message = (
                "X does not have valid feature names, "
                f"but {type(self).__name__} was fitted with feature names"
            )
            warn_caller(message)
        return model

    def _built_in(self, purpose: str) -> Model:
        model = self._fitted
        if not isinstance(model, Model):
            raise TypeError(
                f"{purpose} needs the built-in trees, but this model's learners were fitted by "
                f"{type(self.estimators_[0]).__name__} itself. Such a model can be pickled, "
                "but has no JSON form and no exports."
            )
        return model

    def predict(self, X: TableLike) -> Array:
        """Predict the label, or the target, of each row.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        return self._model_for(X).predict(X, n_jobs=self.n_jobs)

    def staged_predict(self, X: TableLike) -> Iterator[Array]:
        """Yield `predict` after each round."""
        return self._model_for(X).staged_predict(X, n_jobs=self.n_jobs)

    def truncate(self: _Self, n_estimators: int) -> _Self:
        """Return a new fitted estimator that has only the first `n_estimators` rounds."""
        model = self._fitted.truncate(n_estimators)
        shorter = copy.copy(self)
        shorter.estimator = clone(self.estimator, safe=False)
        shorter.model_, shorter.n_estimators = model, model.n_estimators
        return shorter

    def save(self, path: Path) -> None:
        """Write the model and the parameters as JSON, for `load` or `Model.load`.

        The file is replaced whole or not at all.
        """
        model = self._built_in("save")
        estimator = {"parameters": write_parameters(self._parameters()), "seed": self._seed}
        _format.write(path, model._core, model._schema, model._classes, estimator)

    def to_onnx(self) -> Any:
        """Return the model as an ``onnx.ModelProto``; see `Model.to_onnx`."""
        return self._built_in("to_onnx").to_onnx()

    def to_c(self, name: str = "model") -> str:
        """Return the model as one C99 source file; see `Model.to_c`."""
        return self._built_in("to_c").to_c(name)

    @property
    def n_features_in_(self) -> int:
        return self._fitted.n_features

    @property
    def feature_names_in_(self) -> Array:
        names = self._fitted.feature_names
        if names is None or not all(isinstance(name, str) for name in names):
            raise AttributeError(
                "feature_names_in_ exists after a fit on columns that are named by text."
            )
        return np.array(names, dtype=object)

    @property
    def n_estimators_(self) -> int:
        return self._fitted.n_estimators

    @property
    def stop_reason_(self) -> str:
        return self._fitted.stop_reason

    @property
    def history_(self) -> Mapping[str, Floats]:
        return self._fitted.history

    @property
    def estimator_errors_(self) -> Floats:
        return self._fitted._rounds["error"].copy()

    @property
    def estimator_weights_(self) -> Floats:
        model = self._fitted
        return model._rounds["alpha"] * (2.0 if model.algorithm in ("samme", "r2") else 1.0)

    @property
    def feature_importances_(self) -> Floats:
        return self._fitted.feature_importances

    @property
    def estimator_(self) -> Any:
        """The learner that each round is like, unfitted."""
        model = self._fitted
        if self.estimator is not None:
            return self.estimator
        tree = {
            name: getattr(self, name)
            for name in parameters.TREE_PARAMETERS
            if name in self._defaults()
        }
        return _views.template(model, tree)

    @property
    def estimators_(self) -> Sequence[Any]:
        model = self._fitted
        if isinstance(model, foreign.Committee):
            return model.learners
        assert isinstance(model, Model)
        return _views.TreeViews(model, self.estimator_, self._seed)

    def __len__(self) -> int:
        return self._fitted.n_estimators

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, index: int | slice) -> Any:
        return self.estimators_[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.estimators_)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A pickle from an earlier release lacks the parameters that were added since.
        super().__setstate__(self._defaults() | state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        if hasattr(self.estimator, "__sklearn_tags__"):
            own = get_tags(self.estimator).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = own.sparse, own.allow_nan
        return tags


def _loss_has_grown(model: Ensemble) -> bool:
    """A classifier's training loss is the product of the normalizers, and should shrink."""
    if model.algorithm == "r2" or model.n_estimators == 1:
        return False
    with np.errstate(divide="ignore"):
        growth = np.log(model.history["normalizer"]).sum()
    if model.algorithm == "samme":
        # Among K classes the loss falls by exp(2 alpha (K - 1) / K) for a right vote, and rises by
        # exp(2 alpha / K) for a wrong one; the normalizer takes exp(alpha) for both.
        growth -= (1 - 2 / model._count_classes()) * model.history["alpha"].sum()
    return bool(growth > -1e-9)


def _lacks_names(X: TableLike) -> bool:
    if isinstance(X, np.ndarray | list | tuple) or hasattr(X, "tocsr"):
        return True
    # pandas numbers the columns that it was given no names for.
    return hasattr(X, "iloc") and X.ndim == 2 and X.columns.dtype.kind == "i"


def _draw_seed(given: dict[str, Any], tree: dict[str, Any] | None) -> int:
    """A fit that involves no chance leaves NumPy's global generator alone."""
    state = given["random_state"]
    if isinstance(state, int | np.integer):
        return int(state)
    by_chance = (
        tree is None
        or tree["max_features"] is not None
        or given["sampling"]
        or given["subsample"] < 1
        or given.get("early_stopping")
    )
    return int(check_random_state(state).randint(2**31 - 1)) if by_chance else 0


def _check_continuation(
    earlier: Ensemble | None, supervision: Supervision, *, built_in: bool
) -> None:
    if earlier is None:
        return
    if isinstance(earlier, Model) != built_in:
        raise ValueError("warm_start cannot mix built-in trees with learners that fit themselves.")
    old, new = earlier._classes, supervision.classes
    if old is not None and new is not None and old.tolist() != new.tolist():
        raise ValueError(
            f"warm_start needs the classes {old.tolist()!r:.200} in y, "
            f"but it has {new.tolist()!r:.200}."
        )


@contextmanager
def _progress(given: dict[str, Any]) -> Iterator[Callable[[], object] | None]:
    if not given["verbose"]:
        yield None
        return
    from tqdm.auto import tqdm

    with tqdm(total=given["n_estimators"], desc="Boosting", unit="round") as bar:
        yield bar.update
