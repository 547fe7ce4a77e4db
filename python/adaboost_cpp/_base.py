"""What all the estimators share, boosted or not."""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from adaboost_cpp import _format, _threadpool, _views
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._fit import parameters
from adaboost_cpp._fit.rows import Supervision
from adaboost_cpp._input.table import Table, read_table
from adaboost_cpp._inspection import Explains
from adaboost_cpp._model import Model
from adaboost_cpp._saved_parameters import write_parameters
from adaboost_cpp._types import Array, Floats, Path, TableLike
from adaboost_cpp._warnings import warn_caller

_Self = TypeVar("_Self", bound="BaseTrees")
Validation = tuple[Any, Floats | None, int]

_threadpool.register()


@cache
def default_parameters(estimator_class: type) -> dict[str, Any]:
    return {
        name: found.default for name, found in inspect.signature(estimator_class).parameters.items()
    }


class BaseTrees(Explains, BaseEstimator):  # type: ignore[misc]
    """All that a fit learns is in ``model_``, so a fit that fails changes nothing."""

    n_estimators: int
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

    def _parameters(self) -> dict[str, Any]:
        given = {name: getattr(self, name) for name in self._defaults()}
        for name, value in given.items():
            self._check_parameter(name, value)
        return given

    def _check_parameter(self, name: str, value: Any) -> None:
        parameters.check_parameter(name, value)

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
        shorter.__dict__.update(clone(self.get_params(deep=False), safe=False))
        shorter.model_, shorter.n_estimators = model, model.n_estimators
        return shorter

    def save(self, path: Path) -> None:
        """Write the model and the parameters as JSON, for `load` or `Model.load`.

        The file is replaced whole or not at all.
        """
        model = self._built_in("save")
        estimator = {"parameters": self._saved_parameters(), "seed": self._seed}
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
    def feature_importances_(self) -> Floats:
        return self._fitted.feature_importances

    @property
    def estimator_(self) -> Any:
        """The tree that each is like, unfitted."""
        model = self._fitted
        tree = {
            name: getattr(self, name)
            for name in parameters.TREE_PARAMETERS
            if name in self._defaults()
        }
        return _views.template(model, tree)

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
        super().__setstate__(self._defaults() | state)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        return tags


def _lacks_names(X: TableLike) -> bool:
    if isinstance(X, np.ndarray | list | tuple) or hasattr(X, "tocsr"):
        return True
    # pandas numbers the columns that it was given no names for.
    return hasattr(X, "iloc") and X.ndim == 2 and X.columns.dtype.kind == "i"


def read_training_table(X: TableLike) -> Table:
    table = read_table(X, "X", check_precision=True)
    if not table.shape[1]:
        raise ValueError(
            f"X has 0 feature(s) (shape={table.shape}) while a minimum of 1 is required."
        )
    return table


def require_rows(rows: int, argument: str) -> None:
    if not rows:
        raise ValueError(f"{argument} has 0 sample(s) while a minimum of 1 is required.")


def draw_seed(state: Any) -> int:
    if isinstance(state, int | np.integer):
        return int(state)
    return int(check_random_state(state).randint(2**31 - 1))


def check_continuation(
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
