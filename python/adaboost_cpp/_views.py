"""The built-in trees, seen as scikit-learn's: made on request, and sharing the model's arrays."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from scipy import sparse, special
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._model import Model
from adaboost_cpp._types import Array, Floats, TableLike

_VOTING = ("samme", "forest")


class Tree:
    """The arrays of scikit-learn's ``tree_``, and ``categories`` for the splits that have them.

    A split on categories has the threshold NaN: the listed values go left, and all others right.
    """

    n_outputs = 1

    def __init__(self, model: Model, index: int, criterion: str) -> None:
        self._model, self._criterion = model, criterion
        begin, end = model._trees["tree_start"][index : index + 2]
        self._nodes = slice(begin, end)
        self.node_count = self.capacity = int(end - begin)
        self.n_leaves = self.node_count // 2 + 1
        self.n_features = model.n_features
        self.children_left = self._own("left").astype(np.intp)
        self.children_right = self._own("right").astype(np.intp)
        self._splits = np.flatnonzero(self.children_left >= 0)
        is_leaf = self.children_left < 0
        self.feature = np.where(is_leaf, -2, self._own("feature")).astype(np.intp)
        numeric = np.diff(self._starts("category_start")) == 0
        self.threshold = np.where(is_leaf, -2.0, np.where(numeric, self._own("threshold"), np.nan))
        self.missing_go_to_left = self._own("missing_left")
        self.n_node_samples = self._own("rows").astype(np.intp)
        self.weighted_n_node_samples = self._own("weight")
        # An edit here would silently leave the model as it is.
        for array in (self.children_left, self.children_right, self.feature, self.threshold):
            array.flags.writeable = False

    def _own(self, name: str) -> Array:
        return self._model._trees[name][self._nodes]

    def _starts(self, name: str) -> Array:
        return self._model._trees[name][self._nodes.start : self._nodes.stop + 1]

    @cached_property
    def outputs(self) -> Floats:
        """Each leaf's vote, as a position in the classes, or its scores."""
        values = self._model._trees["value"]
        return values.reshape(len(self._model._trees["feature"]), -1)[self._nodes]

    @property
    def n_classes(self) -> Array:
        votes = self._model.algorithm in _VOTING
        return np.array([self._model._count_classes()] if votes else [1] * self.outputs.shape[1])

    @property
    def max_n_classes(self) -> int:
        return int(self.n_classes.max())

    @cached_property
    def categories(self) -> dict[int, list[Any]]:
        """By node, the categories that go left."""
        starts, found = self._starts("category_start"), {}
        for node in np.flatnonzero(np.diff(starts)).tolist():
            codes = self._model._trees["categories"][starts[node] : starts[node + 1]].tolist()
            keys = self._model._schema.categories.get(int(self.feature[node]))
            found[node] = codes if keys is None else [keys[code] for code in codes]
        return found

    @cached_property
    def _levels(self) -> list[Array]:
        """The nodes that split, by depth."""
        levels, nodes = [], np.zeros(1, dtype=np.intp)
        while len(nodes := nodes[self.children_left[nodes] >= 0]):
            levels.append(nodes)
            nodes = np.concatenate([self.children_left[nodes], self.children_right[nodes]])
        return levels

    @property
    def max_depth(self) -> int:
        return len(self._levels)

    def _upwards(self) -> Iterator[tuple[Array, Array, Array, Floats]]:
        """From the deepest level up: its splits, their children, and the left one's share."""
        weights = self.weighted_n_node_samples
        for nodes in reversed(self._levels):
            left, right = self.children_left[nodes], self.children_right[nodes]
            total = weights[left] + weights[right]
            share = np.divide(weights[left], total, out=np.full(len(nodes), 0.5), where=total > 0)
            yield nodes, left, right, share

    @cached_property
    def value(self) -> Floats:
        """The classes' shares of each node's weight, or the weighted mean of its leaves' values."""
        votes = self._model.algorithm in _VOTING
        values = self.outputs.copy()
        if votes:
            starts, trees = self._starts("class_start"), self._model._trees
            own = slice(starts[0], starts[-1])
            values = np.zeros((self.node_count, self._model._count_classes()))
            values[
                np.repeat(np.arange(self.node_count), np.diff(starts)), trees["class_index"][own]
            ] = trees["class_share"][own]
        for nodes, left, right, share in self._upwards():
            values[nodes] = share[:, None] * values[left] + (1 - share[:, None]) * values[right]
        values.flags.writeable = False
        return values[:, None, :] if votes else values[:, :, None]

    @cached_property
    def impurity(self) -> Floats:
        """By the criterion for votes; else the variance of the target or the leaves' values."""
        values = self.value.reshape(self.node_count, -1)
        if self._model.algorithm in _VOTING:
            if self._criterion == "gini":
                return np.asarray(1 - (values**2).sum(axis=1))
            if self._criterion == "error":
                return np.asarray(1 - values.max(axis=1))
            return np.asarray(special.entr(values).sum(axis=1) / np.log(2))
        variance = (
            self._own("deviation") ** 2
            if self._model.classes is None
            else np.zeros(self.node_count)
        )
        for nodes, left, right, share in self._upwards():
            between = share * (1 - share) * np.mean((values[left] - values[right]) ** 2, axis=1)
            variance[nodes] = share * variance[left] + (1 - share) * variance[right] + between
        return variance


class _View:
    """Derives from scikit-learn's tree only so that plot_tree and export_text accept it."""

    criterion: str
    random_state: int
    _model: Model
    _index: int

    @cached_property
    def tree_(self) -> Tree:
        tree = Tree(self._model, self._index, self.criterion)
        tree.n_outputs = self.n_outputs_
        return tree

    @property
    def n_outputs_(self) -> int:
        return len(self._model._trees["value"]) // len(self._model._trees["feature"])

    @property
    def n_features_in_(self) -> int:
        return self._model.n_features

    @property
    def feature_importances_(self) -> Floats:
        splits = self.tree_._splits
        gains = np.bincount(
            self.tree_.feature[splits], self.tree_._own("gain")[splits], self.n_features_in_
        )
        return np.asarray(gains / gains.sum() if gains.sum() > 1e-12 else np.zeros(len(gains)))

    def __eq__(self, other: object) -> bool:
        """Views are made on request, so two of them may show one tree."""
        same_model = isinstance(other, _View) and other._model is self._model
        return same_model and getattr(other, "_index", None) == self._index

    def __hash__(self) -> int:
        return hash((id(self._model), self._index))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Any:
        return template(self._model, self.get_params())  # type: ignore[attr-defined]

    def fit(self, *_: Any, **__: Any) -> None:
        raise TypeError("This tree is a view of a fitted ensemble. Fit a clone of it.")

    def apply(self, X: TableLike, check_input: bool = True) -> Array:
        """The leaf that each row reaches."""
        return self._model._predictor.apply(self._model._matrix(X), self._index, 0).astype(np.intp)

    def decision_path(self, X: TableLike, check_input: bool = True) -> Any:
        """A sparse matrix that marks the nodes that each row passes."""
        tree, nodes = self.tree_, self.apply(X)
        parents = np.full(tree.node_count, -1)
        parents[tree.children_left[tree._splits]] = parents[tree.children_right[tree._splits]] = (
            tree._splits
        )
        shape, rows, steps = (
            (len(nodes), tree.node_count),
            np.arange(len(nodes)),
            [np.empty((2, 0), dtype=np.intp)],
        )
        while len(nodes):
            steps.append(np.array([rows, nodes]))
            rows, nodes = rows[nodes > 0], parents[nodes[nodes > 0]]
        marks = np.concatenate(steps, axis=1)
        return sparse.csr_matrix(
            (np.ones(marks.shape[1], dtype=np.intp), tuple(marks)), shape=shape
        )


class ClassifierView(_View, DecisionTreeClassifier):  # type: ignore[misc]
    """A tree that votes for a class."""

    @property
    def classes_(self) -> Array | None:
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
    if model.algorithm in _VOTING:
        return DecisionTreeClassifier(**parameters)
    return DecisionTreeRegressor(**(parameters | {"criterion": "squared_error"}))


class TreeViews(Sequence[Any]):
    """``estimators_``: a read-only list of the trees."""

    def __init__(self, model: Model, like: Any, seed: int) -> None:
        self._model, self._like, self._seed = model, like, seed

    def __len__(self) -> int:
        return self._model.n_estimators

    @overload
    def __getitem__(self, index: int) -> Any: ...
    @overload
    def __getitem__(self, index: slice) -> list[Any]: ...
    def __getitem__(self, index: int | slice) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[k] for k in chosen]
        view: Any = ClassifierView() if self._model.algorithm in _VOTING else RegressorView()
        shared = vars(self._like)
        for name in vars(view).keys() & shared.keys():
            setattr(view, name, shared[name])
        if isinstance(view, RegressorView):
            view.criterion = "squared_error"
        view._model, view._index = self._model, chosen
        view.random_state = (self._seed + chosen) % 2**32
        return view

    def __repr__(self) -> str:
        return f"<{len(self)} fitted trees>"
