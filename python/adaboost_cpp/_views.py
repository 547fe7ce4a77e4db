"""The built-in trees, seen as scikit-learn's: made on request, and sharing the model's arrays."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats, TableLike
from adaboost_cpp._tree import Tree


class _View:
    """Derives from scikit-learn's tree only so that plot_tree and export_text accept it."""

    criterion: str
    random_state: int
    _model: Model
    _index: int

    @cached_property
    def tree_(self) -> Tree:
        return Tree(self._model, self._index, self.criterion)

    @property
    def n_outputs_(self) -> int:
        return self.tree_.n_outputs

    @property
    def n_features_in_(self) -> int:
        return self._model.n_features

    @property
    def feature_importances_(self) -> Floats:
        return self.tree_.compute_feature_importances()

    def __eq__(self, other: object) -> bool:
        """Views are made on request, so two of them may show one tree."""
        same_model = isinstance(other, _View) and other._model is self._model
        return same_model and getattr(other, "_index", None) == self._index

    def __hash__(self) -> int:
        return hash((id(self._model), self._index))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # An earlier release's `tree_` has other fields. It follows from the model.
        vars(self).update(state)
        vars(self).pop("tree_", None)

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Any:
        return template(self._model, self.get_params())  # type: ignore[attr-defined]

    def fit(self, *_: Any, **__: Any) -> None:
        raise TypeError("This tree is a view of a fitted ensemble. Fit a clone of it.")

    def apply(self, X: TableLike, check_input: bool = True) -> Array:
        return self.tree_.apply(X)

    def decision_path(self, X: TableLike, check_input: bool = True) -> Any:
        return self.tree_.decision_path(X)


class ClassifierView(_View, DecisionTreeClassifier):  # type: ignore[misc]
    """A tree that votes for a class."""

    @property
    def classes_(self) -> Array | None:
        """As in scikit-learn, a forest's tree knows the classes by their positions, as floats."""
        if self._model._form["leaf"] == "shares":
            return np.arange(self.n_classes_, dtype=np.float64)
        return self._model.classes

    @property
    def n_classes_(self) -> int:
        return self._model._count_classes()

    def predict(self, X: TableLike, check_input: bool = True) -> Array:
        votes = self.tree_.outputs[self.apply(X), 0].astype(np.intp)
        return np.asarray(np.asarray(self.classes_)[votes])

    def predict_proba(self, X: TableLike, check_input: bool = True) -> Floats:
        return np.asarray(self.tree_.value[self.apply(X), 0])


class RegressorView(_View, DecisionTreeRegressor):  # type: ignore[misc]
    """A tree whose leaves hold a target, or real-valued scores."""

    def predict(self, X: TableLike, check_input: bool = True) -> Floats:
        values = self.tree_.outputs[self.apply(X)]
        return values[:, 0] if values.shape[1] == 1 else values


def template(model: Ensemble, parameters: dict[str, Any]) -> Any:
    if model._has_votes:
        return DecisionTreeClassifier(**parameters)
    return DecisionTreeRegressor(**(parameters | {"criterion": "squared_error"}))


class TreeViews(Sequence[Any]):
    """``estimators_``: a read-only list of the trees, round after round."""

    def __init__(self, model: Model, like: Any, seed: int) -> None:
        self._model, self._like, self._seed = model, like, seed

    def __len__(self) -> int:
        return self._model.n_estimators * self._model._trees_per_round

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> list[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[k] for k in chosen]
        view: Any = ClassifierView() if self._model._has_votes else RegressorView()
        # Far quicker than get_params and set_params.
        shared = vars(self._like)
        vars(view).update({name: shared[name] for name in vars(view).keys() & shared.keys()})
        if isinstance(view, RegressorView):
            view.criterion = "squared_error"
        view._model, view._index = self._model, chosen
        view.random_state = (self._seed + chosen) % 2**32
        return view

    def __repr__(self) -> str:
        return f"<{len(self)} fitted trees>"
