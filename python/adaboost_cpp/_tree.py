"""One of a model's trees, in the form of scikit-learn's ``tree_``."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse, special

from adaboost_cpp._inspect.categories import categories_of, named_side
from adaboost_cpp._model import Model
from adaboost_cpp._support.types import Array, Floats, TableLike


class Tree:
    """The arrays of scikit-learn's ``tree_``, and ``categories`` for the splits that have them.

    A split on categories has the threshold NaN: the listed values go left, and all others right.
    """

    def __init__(self, model: Model, index: int, criterion: str) -> None:
        self._model, self._index, self._criterion = model, index, criterion
        begin, end = model._trees["tree_start"][index : index + 2].tolist()
        self._nodes = slice(begin, end)
        self.node_count = self.capacity = end - begin
        self.n_leaves = self.node_count // 2 + 1
        self.n_features = model.n_features

    def _own(self, name: str) -> Array:
        return self._model._trees[name][self._nodes]

    def _starts(self, name: str) -> Array:
        return self._model._trees[name][self._nodes.start : self._nodes.stop + 1]

    @cached_property
    def _sets(self) -> dict[int, tuple[Array, bool]]:
        """By split on categories, as `named_side` gives them."""
        nodes = np.diff(self._starts("category_start")) > 0
        if len(encoding := self._own("encoding")):
            nodes |= encoding >= 0
        found = (
            (k, named_side(self._model, self._nodes.start + k))
            for k in np.flatnonzero(nodes).tolist()
        )
        return {node: side for node, side in found if side is not None}

    def _children(self, own: str, other: str) -> Array:
        """A node whose named categories go right shows its children the other way round."""
        children = self._own(own).astype(np.intp)
        swapped = [node for node, (_, left) in self._sets.items() if not left]
        children[swapped] = self._own(other)[swapped]
        return _read_only(children)

    @cached_property
    def children_left(self) -> Array:
        return self._children("left", "right")

    @cached_property
    def children_right(self) -> Array:
        return self._children("right", "left")

    @cached_property
    def feature(self) -> Array:
        features = self._own("feature").astype(np.intp)
        features[features < 0] = -2
        return _read_only(features)

    @cached_property
    def threshold(self) -> Floats:
        thresholds = self._own("threshold").copy()
        thresholds[list(self._sets)] = np.nan
        thresholds[self._own("feature") < 0] = -2
        return _read_only(thresholds)

    @property
    def missing_go_to_left(self) -> Array:
        return self._own("missing_left")

    @cached_property
    def n_node_samples(self) -> Array:
        return _read_only(self._own("rows").astype(np.intp))

    @property
    def weighted_n_node_samples(self) -> Floats:
        """Shares of the tree's weight, so the root has 1."""
        return self._own("weight")

    @cached_property
    def outputs(self) -> Floats:
        """Each leaf's vote, as a position in the classes, or its scores."""
        values = self._model._trees["value"]
        return values.reshape(len(self._model._trees["feature"]), -1)[self._nodes]

    @property
    def n_outputs(self) -> int:
        return int(self.outputs.shape[1])

    @property
    def n_classes(self) -> Array:
        votes = self._model._has_votes
        return np.array([self._model._count_classes()] if votes else [1] * self.n_outputs)

    @property
    def max_n_classes(self) -> int:
        return int(self.n_classes.max())

    @cached_property
    def categories(self) -> dict[int, list[Any]]:
        """By node, the categories that go left."""
        return {
            node: categories_of(self._model, int(self.feature[node]), codes)
            for node, (codes, _) in self._sets.items()
        }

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
        votes = self._model._has_votes
        values = self.outputs.copy()
        if votes:
            starts, trees = self._starts("class_start"), self._model._trees
            own = slice(starts[0], starts[-1])
            values = np.zeros((self.node_count, self._model._count_classes()))
            leaves = np.repeat(np.arange(self.node_count), np.diff(starts))
            values[leaves, trees["class_index"][own]] = trees["class_share"][own]
        for nodes, left, right, share in self._upwards():
            values[nodes] = share[:, None] * values[left] + (1 - share[:, None]) * values[right]
        return _read_only(values[:, None, :] if votes else values[:, :, None])

    @cached_property
    def impurity(self) -> Floats:
        """By the criterion for votes; else the variance of the target or the leaves' values."""
        values = self.value.reshape(self.node_count, -1)
        if self._model._has_votes:
            if self._criterion == "gini":
                return np.asarray(1 - (values**2).sum(axis=1))
            if self._criterion == "error":
                return np.asarray(1 - values.max(axis=1))
            return np.asarray(special.entr(values).sum(axis=1) / np.log(2))
        deviations = self._own("deviation")
        variance = deviations**2 if len(deviations) else np.zeros(self.node_count)
        for nodes, left, right, share in self._upwards():
            between = share * (1 - share) * np.mean((values[left] - values[right]) ** 2, axis=1)
            variance[nodes] = share * variance[left] + (1 - share) * variance[right] + between
        return variance

    def compute_feature_importances(self, normalize: bool = True) -> Floats:
        """Each feature's part in the tree's drop of impurity."""
        feature, gain = self._own("feature"), self._own("gain")
        gains = np.bincount(feature[feature >= 0], gain[feature >= 0], self.n_features)
        shares = gains / gains.sum() if gains.sum() > 0 else np.zeros(len(gains))
        if normalize:
            return np.asarray(shares)
        weighted = self.weighted_n_node_samples * self.impurity
        return np.asarray(shares * (weighted[0] - weighted[feature < 0].sum()))

    def compute_node_depths(self) -> Array:
        """The root has depth 1."""
        depths = np.ones(self.node_count, dtype=np.intp)
        for depth, nodes in enumerate(self._levels, start=2):
            depths[self.children_left[nodes]] = depths[self.children_right[nodes]] = depth
        return depths

    def apply(self, X: TableLike) -> Array:
        """The leaf that each row reaches."""
        return self._model._predictor.apply(self._model._matrix(X), self._index, 0).astype(np.intp)

    def decision_path(self, X: TableLike) -> Any:
        """A sparse matrix that marks the nodes that each row passes."""
        parents = np.full(self.node_count, -1)
        for splits in self._levels:
            parents[self.children_left[splits]] = parents[self.children_right[splits]] = splits
        nodes = self.apply(X)
        shape, rows = (len(nodes), self.node_count), np.arange(len(nodes))
        steps = [np.array([rows, nodes])]
        while nodes.any():
            rows, nodes = rows[nodes > 0], parents[nodes[nodes > 0]]
            steps.append(np.array([rows, nodes]))
        marks = np.concatenate(steps, axis=1)
        return sparse.csr_matrix((np.ones(marks.shape[1], np.intp), tuple(marks)), shape=shape)


def _read_only(array: Array) -> Array:
    """An edit would silently leave the model as it is."""
    array.flags.writeable = False
    return array
