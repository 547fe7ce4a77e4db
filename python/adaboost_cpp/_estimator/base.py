"""What all the estimators share, boosted or not."""

import copy
import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags, check_random_state

from adaboost_cpp import _core
from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator.feature_names import warn_of_names
from adaboost_cpp._estimator.inspection import Inspects
from adaboost_cpp._estimator.saved_parameters import write_parameters
from adaboost_cpp._fit import foreign, native, parameters, ranges
from adaboost_cpp._fit.constraints import Plain, as_fitted, constraints_of
from adaboost_cpp._fit.progress import Progress
from adaboost_cpp._fit.rows import (
    Supervision,
    Validation,
    check_validation_arguments,
    supervise_classes,
    supervise_targets,
)
from adaboost_cpp._input import targets
from adaboost_cpp._io import model_file
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats, Path, TableLike
from adaboost_cpp._support.warnings import warn_caller

_NOTHING_TO_ADD = (
    "Warm-start fitting without increasing n_estimators does not fit new trees: the model has {} "
    "already. Raise n_estimators, or set warm_start=False to start again."
)
_SET_AFTER_FIT = (
    "The trees were grown without the present {}, so the file gets the fit's own constraints. "
    "Fit anew for a model that obeys the new ones."
)


class Fit(NamedTuple):
    """The result of training, not yet stored. The model lacks weightless classes."""

    model: Ensemble
    supervision: Supervision
    options: _core.Options


class BaseTrees(Inspects, BaseEstimator):  # type: ignore[misc]
    """All that a fit learns is in ``model_``, so a failed fit changes nothing.

    A subclass lists its parameters in ``__init__``, and its ``fit`` calls `_train` and `_adopt`. It
    supplies `_options` and `_is_random`, and may override `_tree` and the class variables.
    """

    _auto_request_sample_weight = True
    """Metadata routing then passes on weights unasked, wherever it does for scikit-learn's own."""
    _ranges: ClassVar[ranges.Ranges] = {}
    """The allowed values of parameters that the shared table lacks, or that differ from it."""
    _progress_words: ClassVar[tuple[str, str]]
    """The progress bar's title and unit."""

    n_estimators: int
    n_jobs: int | None
    model_: Ensemble
    _seed: int
    _constraints: Plain | None = None
    """Those that the fitted trees obey."""
    _had_validation_rows = False
    """Whether the fit was given ``X_val``, and so held out no rows of X. JSON does not keep it."""

    def _defaults(self) -> dict[str, Any]:
        own: type = type(self)
        return default_parameters(own)

    def _parameters(self) -> dict[str, Any]:
        defaults = self._defaults()
        given = {name: getattr(self, name) for name in defaults}
        ranges.check_parameters(given, defaults, self._ranges)
        return given

    @classmethod
    def _restored(cls, saved: dict[str, Any]) -> dict[str, Any]:
        """Parameters that an earlier release saved, in the form that this one takes."""
        return saved

    def _own_tree(self, given: dict[str, Any]) -> dict[str, Any]:
        """The ensemble's own tree parameters."""
        return parameters.own_tree(given)

    def _tree(self, given: dict[str, Any]) -> dict[str, Any] | None:
        """The parameters of the trees to grow, or None if ``estimator`` must fit itself."""
        return self._own_tree(given)

    def _options(self, given: dict[str, Any], seed: int, supervision: Supervision) -> _core.Options:
        """The core's options, except for those of the trees."""
        raise NotImplementedError

    def _is_random(self, given: dict[str, Any], tree: dict[str, Any] | None) -> bool:
        """Whether the fit draws random numbers."""
        raise NotImplementedError

    def _draw_seed(self, given: dict[str, Any], tree: dict[str, Any] | None, warm: bool) -> int:
        """A fit that involves no chance leaves NumPy's global generator alone."""
        state = given["random_state"]
        if isinstance(state, int | np.integer):
            return int(state)
        if warm:
            return self._seed
        if not self._is_random(given, tree):
            return 0
        return int(check_random_state(state).randint(2**31 - 1))

    @contextmanager
    def _progress(self, given: dict[str, Any]) -> Iterator[Progress | None]:
        title, unit = self._progress_words
        with Progress(bool(given["verbose"]), unit) as progress:
            progress.start(title, given["n_estimators"])
            yield progress.on_round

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
        supervise = supervise_classes if isinstance(self, ClassifierMixin) else supervise_targets
        return supervise(given, y, weights, rows, validation, seed, X)

    def _train(
        self,
        X: TableLike,
        y: Any,
        sample_weight: Any,
        X_val: TableLike = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        *,
        native_trainer: Callable[..., native.Trainer] = native.Trainer,
        progress_bar: bool = True,
    ) -> Fit:
        given = self._parameters()
        tree = self._tree(given)
        earlier = getattr(self, "model_", None) if given.get("warm_start") else None
        earlier = None if earlier is None else earlier._without_weightless_classes()
        seed = self._draw_seed(given, tree, warm=earlier is not None)
        check_validation_arguments(X_val, y_val, sample_weight_val)

        trainer = (
            foreign.Trainer(given["estimator"], X, X_val)
            if tree is None
            else native_trainer(tree, given, X, X_val, self._constraints)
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
        options = self._options(given, seed, supervision)
        with self._progress(given) if progress_bar else nullcontext() as progress:
            model = trainer.fit(supervision, options, earlier, progress)
            if progress:
                progress.finish(model.stop_reason, model.n_estimators)
        return Fit(model, supervision, options)

    def _adopt(self, fit: Fit) -> None:
        """Make the fit this estimator's. Nothing that can fail may follow."""
        self._store(fit.model._with_all_classes(fit.supervision.all_classes), fit.options)
        self._had_validation_rows = fit.supervision.has_own_validation

    def _store(self, model: Ensemble, options: _core.Options) -> None:
        self.model_ = model
        self._seed, self._constraints = options.random_state, constraints_of(options)

    def _saved_parameters(self) -> dict[str, Any]:
        given = self._parameters()
        # A warm start from the file trusts that the trees obey the constraints saved with them.
        if fitted := as_fitted(given, self._constraints, self._built_in("save")._schema):
            warn_caller(_SET_AFTER_FIT.format(" and ".join(fitted)))
        return write_parameters(given | fitted)

    def _saved_section(self) -> dict[str, Any]:
        return {"parameters": self._saved_parameters(), "seed": self._seed}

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
        warn_of_names(model, X, type(self).__name__)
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

    def truncate(self, n_estimators: int) -> Self:
        """Return a new fitted estimator that has only the first `n_estimators` rounds."""
        model = self._fitted.truncate(n_estimators)
        shorter = copy.copy(self)
        shorter.__dict__.update(clone(self.get_params(deep=False), safe=False))
        shorter.model_ = model
        if "n_estimators" in self._defaults():
            shorter.n_estimators = model.n_estimators
        return shorter

    def save(self, path: Path) -> None:
        """Write the model and the parameters as JSON, for `load` or `Model.load`.

        The file is replaced whole or not at all.
        """
        model = self._built_in("save")
        model_file.write(path, model._core, model._schema, model._classes, self._saved_section())

    def to_onnx(self) -> Any:
        """Return the model as an ``onnx.ModelProto``; see `Model.to_onnx`."""
        return self._built_in("to_onnx").to_onnx()

    def to_c(self, name: str = "model", *, precision: str = "float64") -> str:
        """Return the model as one C99 source file; see `Model.to_c`."""
        return self._built_in("to_c").to_c(name, precision=precision)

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
        """An unfitted scikit-learn tree with the parameters of the ensemble's trees."""
        # Importing scikit-learn's trees takes longer than a small fit.
        from adaboost_cpp import _views

        model = self._fitted
        given = {name: getattr(self, name) for name in self._defaults()}
        return _views.template(model, self._own_tree(given))

    @property
    def estimators_(self) -> Sequence[Any]:
        from adaboost_cpp import _views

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
        super().__setstate__(self._defaults() | self._restored(state))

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


def _check_continuation(earlier: Ensemble, supervision: Supervision, *, built_in: bool) -> None:
    if isinstance(earlier, foreign.Committee) == built_in:
        raise ValueError("warm_start cannot mix built-in trees with learners that fit themselves.")
    old, new = earlier._classes, supervision.classes
    if old is not None and new is not None and old.tolist() != new.tolist():
        raise ValueError(
            f"warm_start needs the classes {old.tolist()!r:.200} in y, and weight on no others, "
            f"but those with weight are {new.tolist()!r:.200}."
        )
