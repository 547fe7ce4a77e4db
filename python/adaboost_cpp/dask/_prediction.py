"""A model's predictions for Dask arrays and frames, partition by partition."""

import uuid
from collections.abc import Sequence
from typing import Any

import dask
import dask.array as da
import numpy as np
from scipy.linalg import norm

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._estimator.scoring import Accuracy, RSquared, read_scored_targets
from adaboost_cpp._input.table import names_of
from adaboost_cpp._support.types import Array
from adaboost_cpp.dask._partitions import (
    Partition,
    aligned,
    check_columns,
    check_rows,
    delayed_partitions,
    naming,
)
from adaboost_cpp.dask._summary import read_weights


def lazily(model: Ensemble, method: str, X: Any, n_jobs: int | None) -> Any:
    """An array for an array; for a frame, a series or a frame with the same index."""
    classes = np.empty(0) if model.classes is None else np.asarray(model.classes)
    wide = method == "predict_proba" or (method != "predict" and len(classes) > 2)
    empty = classes[:0] if method == "predict" else np.empty((0, len(classes)) if wide else 0)
    predictor = _Predictor(model, method, X, n_jobs, empty)
    # As a task of its own, the model reaches each worker once, and not with every partition.
    shared = dask.delayed(predictor, name=f"{method}-{uuid.uuid4().hex}", traverse=False)
    if not isinstance(X, da.Array):
        return X.map_partitions(_predict_frame, shared, meta=_predict_frame(X._meta, predictor))
    shape = {"chunks": (X.chunks[0], (len(classes),))} if wide else {"drop_axis": 1}
    return da.map_blocks(_predict_block, X, shared, meta=empty, **shape)


class _Predictor:
    """Calls one of the model's methods on a partition."""

    def __init__(
        self, model: Ensemble, method: str, X: Any, n_jobs: int | None, empty: Array
    ) -> None:
        self.model, self._method, self._empty = model, method, empty
        # Dask already runs a task on each of a worker's threads, so one for each task is enough.
        self._n_jobs = max(n_jobs or 1, 1)
        self._columns = _columns_of(X)
        model._schema.check(len(self._columns), names_of(X) if hasattr(X, "iloc") else None, "X")

    def predict(self, X: Any) -> Array:
        if not X.shape[0]:
            return self._empty
        check_columns(_columns_of(X), self._columns)
        return np.asarray(getattr(self.model, self._method)(X, n_jobs=self._n_jobs))


def _columns_of(X: Any) -> Sequence[Any]:
    return (names_of(X) or range(len(X.columns))) if hasattr(X, "iloc") else range(X.shape[1])


def _predict_block(X: Any, predictor: _Predictor, block_id: Any = None) -> Array:
    with naming(block_id[0]):
        return predictor.predict(X)


def _predict_frame(X: Any, predictor: _Predictor, partition_info: Any = None) -> Any:
    import pandas as pd

    with naming(partition_info["number"] if partition_info else 0):
        values = predictor.predict(X)
    if values.ndim == 2:
        return pd.DataFrame(values, X.index, predictor.model.classes)
    labels = values.dtype.kind in "OSU"
    # Dask cannot tell what a column of objects holds, and so cannot write it to Parquet.
    text = labels and all(isinstance(label, str) for label in np.asarray(predictor.model.classes))
    return pd.Series(values, X.index, dtype="string" if text else object if labels else None)


def score(model: Ensemble, X: Any, y: Any, weights: Any, n_jobs: int | None) -> float:
    parts = delayed_partitions(aligned(X, y, weights))
    shared = dask.delayed(_Predictor(model, "predict", X, n_jobs, np.empty(0)), traverse=False)
    found = dask.compute(*(dask.delayed(_measure)(shared, *part) for part in parts))
    if not any(found):
        raise ValueError("X has no row of positive weight to score.")
    totals, *figures = np.array([own for own in found if own]).T
    if model.classes is not None:
        return float(figures[0].sum() / totals.sum())
    # Two rows for each partition have its weight, its mean and its two sums of squares.
    means, deviations, errors = figures
    targets = np.concatenate([means - deviations, means + deviations])
    return RSquared(targets, np.tile(totals, 2), len(targets)).of(targets + np.tile(errors, 2))


def _measure(predictor: _Predictor, *fields: Any) -> tuple[float, ...]:
    """The total weight, then what the score needs. Nothing for a partition without weight."""
    part = Partition(*fields)
    with naming(part.number):
        check_rows(part)
        weights, rows = read_weights(part), part.X.shape[0]
        total = rows if weights is None else weights.sum()
        if not total:
            return ()
        classes, predicted = predictor.model.classes, predictor.predict(part.X)
        if classes is not None:
            right = total * Accuracy(classes, part.y, weights, rows).of_labels(predicted)
            return total, round(right) if weights is None else right
        y = read_scored_targets(part.y, rows)
    shares = (np.ones(rows) if weights is None else weights) / total
    origin = y[shares.argmax()]
    mean = origin + shares @ (y - origin)
    # Unlike a sum of squares, SciPy's norm neither overflows nor underflows.
    return total, mean, *(norm(np.sqrt(shares) * (y - other)) for other in (mean, predicted))
