"""The whole ONNX graph: inputs, trees, and the rule that turns sums into predictions."""

import json

import numpy as np
from onnx import ModelProto, TensorProto

from adaboost_cpp._export.onnx_graph import Graph, element_type
from adaboost_cpp._export.onnx_trees import add_trees
from adaboost_cpp._export.plan import LEAST_DEFICIT, MEDIAN_SHARE, Plan, Splits
from adaboost_cpp._support.types import Array, Floats

_ACROSS = np.array([1], dtype=np.int64)


def to_onnx(plan: Plan) -> ModelProto:
    graph = Graph()
    names = ["value"] if plan.labels is None else ["label", "probabilities"]
    # Inputs are fed by name, so they have first claim.
    inputs = _add_inputs(graph, plan)
    outputs = [graph.claim(name) for name in names]
    sums = add_trees(graph, plan, *_encode(graph, plan, inputs))
    if len(plan.base_score):
        sums = graph.apply("Add", sums, plan.base_score)
    if plan.labels is None:
        value = _regress(graph, plan, sums)
        graph.output(outputs[0], graph.apply("Squeeze", value, _ACROSS), TensorProto.DOUBLE)
    else:
        _require_valid_text(plan.labels)
        position, probabilities = _classify(graph, plan, sums)
        label = graph.apply("Gather", plan.labels, position)
        graph.output(outputs[0], label, element_type(plan.labels.dtype))
        graph.output(outputs[1], probabilities, TensorProto.DOUBLE, [len(plan.labels)])
    return graph.model(f"adaboost_cpp {plan.algorithm}", _properties(plan))


def _properties(plan: Plan) -> dict[str, str]:
    properties = {"algorithm": plan.algorithm}
    if plan.names is not None:
        properties["feature_names"] = json.dumps(list(plan.names))
    if plan.labels is not None:
        properties["classes"] = json.dumps(plan.labels.tolist(), default=bytes.decode)
    return properties


def _require_valid_text(labels: Array) -> None:
    for label in labels.tolist():
        if isinstance(label, bytes) and label.decode(errors="ignore").encode() != label:
            raise ValueError(
                f"ONNX needs labels that are valid Unicode, but one is {label!r:.80}. "
                "Mend the labels, and fit again."
            )


def _add_inputs(graph: Graph, plan: Plan) -> list[str]:
    """One matrix, or one vector per feature where some are text."""
    if not plan.texts:
        return [graph.input("X", TensorProto.DOUBLE, [plan.n_features])]
    names = plan.names or [f"x{k}" for k in range(plan.n_features)]
    return [
        graph.input(
            str(name).encode(errors="backslashreplace").decode(),
            TensorProto.STRING if k in plan.texts else TensorProto.DOUBLE,
        )
        for k, name in enumerate(names)
    ]


def _encode(graph: Graph, plan: Plan, inputs: list[str]) -> tuple[str, Array, Floats]:
    """Return the matrix that the trees read, with the splits' columns and members in it.

    Runtimes turn members into 32-bit integers, so categories are renumbered. The numbers start at
    1, because onnx's reference evaluator takes a 0 for the end of a set.
    """
    splits = plan.splits
    counts = np.diff(splits.member_start)
    if not plan.texts and not plan.tables and not counts.any():
        return inputs[0], splits.feature, splits.members

    def column(k: int) -> str:
        return inputs[k] if plan.texts else graph.apply("Gather", inputs[0], np.int64(k), axis=1)

    numeric, categorical = (
        np.unique(splits.feature[chosen]).astype(np.int64)
        for chosen in ((counts == 0) & (splits.table < 0), counts > 0)
    )
    if plan.texts:
        parts = [graph.apply("Unsqueeze", inputs[k], _ACROSS) for k in numeric]
    else:
        parts = [graph.apply("Gather", inputs[0], numeric, axis=1)] if len(numeric) else []
    owners, members = np.repeat(splits.feature, counts), splits.members.copy()
    for k in categorical.tolist():
        values, places = np.unique(members[owners == k], return_inverse=True)
        members[owners == k] = places + 1
        parts += [_look_up(graph, column(k), _as_given(plan, k, values))] * 2
    for table in plan.tables:
        found = _find(graph, column(table.feature), _as_given(plan, table.feature, table.keys))
        numbers = graph.apply("Gather", np.array([0, *table.values, table.default]), found)
        parts.append(graph.apply("Unsqueeze", numbers, _ACROSS))
    if not parts:
        # No tree has a split, but the matrix must still have the right number of rows.
        k = next(iter(plan.texts))
        parts.append(_look_up(graph, inputs[k], np.array([b""], dtype=object)))
    features = np.where(
        counts > 0,
        len(numeric) + 2 * np.searchsorted(categorical, splits.feature) + _alternate(splits),
        np.searchsorted(numeric, splits.feature),
    )
    first_table = len(numeric) + 2 * len(categorical)
    features = np.where(splits.table < 0, features, first_table + splits.table)
    return graph.apply("Concat", *parts, axis=1), features, members


def _as_given(plan: Plan, feature: int, values: Floats) -> Array:
    texts = plan.texts.get(feature)
    return values if texts is None else np.array(texts, dtype=object)[values.astype(int)]


def _alternate(splits: Splits) -> Array:
    """Which of two equal columns each split reads: never the same as its right child.

    onnxruntime merges such a pair of splits on sets if their left leaves have equal weights, even
    where those go to different classes.
    """
    twins = np.zeros(len(splits.feature), dtype=np.int64)
    chained = (splits.right >= 0) & (splits.feature[splits.right.clip(0)] == splits.feature)
    for parent in np.flatnonzero(chained).tolist():
        twins[splits.right[parent]] = 1 - twins[parent]
    return twins


def _find(graph: Graph, values: str, keys: Array) -> str:
    """Each value's place among the keys, from 1. Any other value comes last."""
    if not len(keys):
        return graph.apply("Expand", np.int64(1), graph.apply("Shape", values))
    return graph.apply(
        "LabelEncoder",
        values,
        keys_tensor=keys,
        values_tensor=np.arange(1, len(keys) + 1, dtype=np.int64),
        default_tensor=np.array([len(keys) + 1], dtype=np.int64),
    )


def _look_up(graph: Graph, values: str, keys: Array) -> str:
    """The same as a column of doubles."""
    return graph.apply(
        "Unsqueeze", graph.apply("Cast", _find(graph, values, keys), to=TensorProto.DOUBLE), _ACROSS
    )


def _regress(graph: Graph, plan: Plan, sums: str) -> str:
    if plan.aggregation == "median":
        return _median(graph, plan, sums)
    if plan.aggregation == "mean":
        return _mean(graph, plan, sums)
    if plan.link == "log":
        return graph.apply("Exp", graph.apply("Max", graph.apply("Min", sums, 700.0), -700.0))
    return sums


def _classify(graph: Graph, plan: Plan, sums: str) -> tuple[str, str]:
    top = graph.apply("ReduceMax", sums, _ACROSS)
    behind = graph.apply("Less", sums, graph.apply("Sub", top, plan.tolerance))
    settled = graph.apply("Where", behind, sums, top)
    position = graph.apply("ArgMax", settled, axis=1, keepdims=0)
    if plan.aggregation == "mean":
        return position, _mean_shares(graph, plan, settled)
    logits = graph.apply("Mul", graph.apply("Sub", sums, top), plan.logit_scale)
    logits = graph.apply("Where", behind, graph.apply("Min", logits, -LEAST_DEFICIT), 0.0)
    probabilities = graph.apply("Softmax", logits, axis=1)
    if plan.has_weight.all():
        return position, probabilities
    odds = graph.apply("Mul", probabilities, plan.has_weight.astype(np.float64))
    return position, graph.apply("Div", odds, graph.apply("ReduceSum", odds, _ACROSS))


def _mean_shares(graph: Graph, plan: Plan, settled: str) -> str:
    if plan.labels is None or len(plan.labels) != 2:
        return _mean(graph, plan, settled)
    lead = graph.apply("Sub", settled, graph.apply("Gather", settled, np.array([1, 0]), axis=1))
    trees = float(len(plan.roots))
    return graph.apply("Div", graph.apply("Add", lead, trees), 2 * trees)


def _mean(graph: Graph, plan: Plan, sums: str) -> str:
    return graph.apply("Div", sums, float(len(plan.roots)))


def _median(graph: Graph, plan: Plan, values: str) -> str:
    count = np.array([len(plan.alpha)], dtype=np.int64)
    # onnxruntime 1.22 dies if TopK gets no rows, so a spare row comes last.
    padded = graph.apply("Pad", values, np.array([0, 0, 1, 0], dtype=np.int64))
    ordered, trees = graph.apply_many("TopK", 2, padded, count, axis=1, largest=0)
    reached = graph.apply("CumSum", graph.apply("Gather", plan.alpha, trees), np.int64(1))
    short = graph.apply("Less", reached, plan.alpha.sum() * MEDIAN_SHARE)
    position = graph.apply("ReduceSum", graph.apply("Cast", short, to=TensorProto.INT64), _ACROSS)
    medians = graph.apply("GatherElements", ordered, position, axis=1)
    start, end = np.array([[0], [-1]], dtype=np.int64)
    return graph.apply("Slice", medians, start, end)
