"""What all the estimators share, boosted or not."""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from adaboost_cpp import _core, _views
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator.inspection import Explains
from adaboost_cpp._estimator.saved_parameters import write_parameters
from adaboost_cpp._fit import foreign, native, parameters, ranges
from adaboost_cpp._fit.rows import Rows, Supervision, Validation, supervise_classes
from adaboost_cpp._input import targets
from adaboost_cpp._io import model_file
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats, Path, TableLike
from adaboost_cpp._support.warnings import warn_caller

_Self = TypeVar("_Self", bound="BaseTrees")
_NOTHING_TO_ADD = (
    "Warm-start fitting without increasing n_estimators does not fit new trees: the model has {} "
    "already. Raise n_estimators, or set warm_start=False to start again."
)


class Fit(NamedTuple):
    """A fit that the estimator has not yet made its own. Its model lacks the weightless classes."""

    model: Ensemble
    supervision: Supervision
    options: _core.Options


class BaseTrees(Explains, BaseEstimator):  # type: ignore[misc]
    """All that a fit learns is in ``model_``, so a fit that fails changes nothing."""

    n_estimators: int
    n_jobs: int | None
    model_: Ensemble
    _seed: int

    def _defaults(self) -> dict[str, Any]:
        own: type = type(self)
        return default_parameters(own)

    def _parameters(self) -> dict[str, Any]:
        defaults = self._defaults()
        given = {name: getattr(self, name) for name in defaults}
        ranges.check_parameters(given, defaults)
        return given

    def _supervise(
        self,
        given: dict[str, Any],
        y: Any,
        weights: Floats | None,
        rows: int,
        validation: Validation | None,
        seed: int,
        X: TableLike = None,
    ) -> Supervision:
        if isinstance(self, ClassifierMixin):
            return supervise_classes(given, y, weights, rows, validation, seed, X)
        return Supervision(Rows(targets.read_targets(y, rows, "y"), weights))

    def _train(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any,
        X_val: TableLike = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
    ) -> Fit:
        given = self._parameters()
        tree = parameters.tree_parameters(given, self._defaults())
        earlier = getattr(self, "model_", None) if given["warm_start"] else None
        earlier = None if earlier is None else earlier._without_weightless_classes()
        seed = parameters.draw_seed(given, tree, None if earlier is None else self._seed)
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise ValueError("X_val and y_val go together, and sample_weight_val needs them both.")

        trainer = (
            foreign.Trainer(given["estimator"], X, X_val)
            if tree is None
            else native.Trainer(tree, given["categorical_features"], X, X_val)
        )
        rows, rows_val = trainer.rows, trainer.rows_val
        weights, validation = targets.read_weights(sample_weight, rows, "sample_weight"), None
        if X_val is not None:
            weights_val = targets.read_weights(sample_weight_val, rows_val, "sample_weight_val")
            validation = y_val, weights_val, rows_val
        supervision = self._supervise(given, y, weights, rows, validation, seed, trainer.features)
        if earlier is not None:
            _check_continuation(earlier, supervision, built_in=tree is not None)
            if earlier.n_estimators == self.n_estimators:
                warn_caller(_NOTHING_TO_ADD.format(self.n_estimators))
        options = (
            parameters.forest_options(given, seed, supervision.training, weights)
            if "bootstrap" in given
            else parameters.boosting_options(given, seed)
        )
        with progress(given) as on_round:
            return Fit(trainer.fit(supervision, options, earlier, on_round), supervision, options)

    def _adopt(self, fit: Fit) -> None:
        self.model_ = fit.model._with_all_classes(fit.supervision.all_classes)
        self._seed = fit.options.random_state

    def _saved_parameters(self) -> dict[str, Any]:
        return write_parameters(self._parameters())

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
        if model._schema.names is None:
            if _has_text_names(X):
                kind = type(self).__name__
                warn_caller(f"X has feature names, but {kind} was fitted without feature names")
        elif _lacks_names(X) and hasattr(self, "feature_names_in_"):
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
        shorter.__dict__.update(clone(self.get_params(deep=False), safe=False))
        shorter.model_, shorter.n_estimators = model, model.n_estimators
        return shorter

    def save(self, path: Path) -> None:
        """Write the model and the parameters as JSON, for `load` or `Model.load`.

        The file is replaced whole or not at all.
        """
        model = self._built_in("save")
        estimator = {"parameters": self._saved_parameters(), "seed": self._seed}
        model_file.write(path, model._core, model._schema, model._classes, estimator)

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
    def feature_importances_(self) -> Floats:
        return self._fitted.feature_importances

    @property
    def estimator_(self) -> Any:
        """The tree that each is like, unfitted."""
        model = self._fitted
        given = {name: getattr(self, name) for name in self._defaults()}
        return _views.template(model, parameters.own_tree(given))

    @property
    def estimators_(self) -> Sequence[Any]:
        model = self._fitted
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
        super().__setstate__(self._defaults() | parameters.restored(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


@cache
def default_parameters(estimator_class: type) -> dict[str, Any]:
    """Those of the public estimator that the class derives from, whatever its own ``__init__``."""
    public = next(
        parent
        for parent in reversed(estimator_class.__mro__)
        if issubclass(parent, BaseTrees) and "__init__" in vars(parent)
    )
    return {name: found.default for name, found in inspect.signature(public).parameters.items()}


def _lacks_names(X: TableLike) -> bool:
    if isinstance(X, np.ndarray | list | tuple) or hasattr(X, "tocsr"):
        return True
    # pandas numbers the columns that it was given no names for.
    return hasattr(X, "iloc") and X.ndim == 2 and X.columns.dtype.kind == "i"


def _has_text_names(X: TableLike) -> bool:
    # An Arrow table's `columns` are its data.
    names = X.column_names if hasattr(type(X), "column_names") else getattr(X, "columns", ())
    return len(names) > 0 and all(isinstance(name, str) for name in names)


def _check_continuation(earlier: Ensemble, supervision: Supervision, *, built_in: bool) -> None:
    if isinstance(earlier, Model) != built_in:
        raise ValueError("warm_start cannot mix built-in trees with learners that fit themselves.")
    old, new = earlier._classes, supervision.classes
    if old is not None and new is not None and old.tolist() != new.tolist():
        raise ValueError(
            f"warm_start needs the classes {old.tolist()!r:.200} in y, and weight on no others, "
            f"but those with weight are {new.tolist()!r:.200}."
        )


@contextmanager
def progress(given: dict[str, Any]) -> Iterator[Callable[[], object] | None]:
    if not given["verbose"]:
        yield None
        return
    from tqdm.auto import tqdm

    boosted = "learning_rate" in given
    with tqdm(
        total=given["n_estimators"],
        desc="Boosting" if boosted else "Growing",
        unit="round" if boosted else "tree",
    ) as bar:
        yield bar.update
