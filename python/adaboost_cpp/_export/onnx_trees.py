"""The trees as one TreeEnsemble operator."""

import numpy as np

from adaboost_cpp._export.onnx_graph import Graph
from adaboost_cpp._export.plan import Plan
from adaboost_cpp._support.segments import expand
from adaboost_cpp._support.types import Array, Floats

_AT_MOST, _MEMBER = 0, 6
# Some releases of onnxruntime take a root for a leaf if its leaf and its split have the same number
# (onnxruntime#24679). Two unused leaves at the front keep the leaf's number the higher one.
_SPARE_LEAVES = 2
# onnxruntime recurses through a tree as it loads it, with nearly 1 KB of stack for each level.
_DEEPEST = 5000


def add_trees(graph: Graph, plan: Plan, matrix: str, features: Array, members: Floats) -> str:
    """Return the sums by class or, for a median, each tree's value.

    `features` and `members` stand for those of the plan's splits, in the terms of `matrix`.
    """
    _check_depth(plan)
    splits, leaves = plan.splits, plan.leaves
    trees, layers = _layers(plan)
    # A root must be a split, so a lone leaf gets one that leads to it both ways.
    root_links = plan.roots[trees]
    if (root_links >= 0).all() and np.diff(splits.member_start).all():
        # onnxruntime 1.21 and 1.22 misread an ensemble whose splits are all on sets. This adds a
        # lone leaf, and so a split on a threshold, in a layer that no leaf has an entry for.
        trees, root_links = np.append(trees, [0]), np.append(root_links, [-1])
        layers = np.append(layers, [len(leaves.amount)])
    lone = root_links < 0
    sizes = np.where(lone, 1, np.diff(plan.split_start)[trees])
    roots = np.cumsum(sizes) - sizes
    copy = np.repeat(np.arange(len(trees)), sizes)
    shift = (roots - plan.split_start[trees])[copy]
    source = np.where(lone[copy], -1, np.arange(len(copy)) - shift)

    def of_splits(values: Array) -> Array:
        return np.asarray(np.append(values, [0])[source])

    links = np.column_stack([of_splits(splits.left), of_splits(splits.right)])
    links[roots[lone]] = root_links[lone, None]
    is_leaf = links < 0
    leaf, leaf_copy = ~links[is_leaf], copy[np.nonzero(is_leaf)[0]]
    entry = leaves.entry_start[leaf] + layers[leaf_copy]
    present = entry < leaves.entry_start[leaf + 1]
    entry[~present] = 0
    links += shift[:, None]
    links[is_leaf] = _SPARE_LEAVES + np.arange(len(leaf))

    counts = of_splits(np.diff(splits.member_start))
    sets = _sets(members, of_splits(splits.member_start[:-1])[counts > 0], counts[counts > 0])
    by_tree = plan.aggregation == "median"
    targets = trees[leaf_copy] if by_tree else leaves.column[entry]
    return graph.apply(
        "TreeEnsemble",
        matrix,
        n_targets=len(plan.roots) if by_tree else 1 if plan.labels is None else len(plan.labels),
        tree_roots=roots.tolist(),
        nodes_featureids=of_splits(features).tolist(),
        nodes_splits=of_splits(splits.threshold),
        nodes_modes=np.where(counts > 0, _MEMBER, _AT_MOST).astype(np.uint8),
        nodes_missing_value_tracks_true=of_splits(splits.missing_left).tolist(),
        nodes_truenodeids=links[:, 0].tolist(),
        nodes_trueleafs=is_leaf[:, 0].astype(int).tolist(),
        nodes_falsenodeids=links[:, 1].tolist(),
        nodes_falseleafs=is_leaf[:, 1].astype(int).tolist(),
        leaf_targetids=np.pad(targets, (_SPARE_LEAVES, 0)).tolist(),
        leaf_weights=np.pad(np.where(present, leaves.amount[entry], 0.0), (_SPARE_LEAVES, 0)),
        **({"membership_values": sets} if len(sets) else {}),
    )


def _check_depth(plan: Plan) -> None:
    links = plan.roots
    for _ in range(_DEEPEST + 1):
        level = links[links >= 0]
        if not len(level):
            return
        links = np.append(plan.splits.left[level], plan.splits.right[level])
    raise ValueError(
        f"A tree is more than {_DEEPEST:,} levels deep, which would crash onnxruntime. "
        "Set max_depth, or use to_c."
    )


def _layers(plan: Plan) -> tuple[Array, Array]:
    """An ONNX leaf adds to one sum, so a tree is copied for each entry of its fullest leaf.

    Returns each copy's tree, and which entry of the leaves it holds.
    """
    copies = np.maximum.reduceat(np.diff(plan.leaves.entry_start), plan.leaf_start[:-1])
    return np.repeat(np.arange(len(copies)), copies), expand(np.zeros_like(copies), copies)


def _sets(members: Floats, starts: Array, counts: Array) -> Floats:
    """The ranges of `members`, with NaN after each."""
    return np.insert(members[expand(starts, counts)], np.cumsum(counts), np.nan)
