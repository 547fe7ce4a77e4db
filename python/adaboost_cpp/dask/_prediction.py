"""A model's answers for Dask arrays and frames, partition by partition."""

import functools
from collections.abc import Callable
from typing import Any

import dask
import dask.array as da
import numpy as np
from sklearn.metrics import accuracy_score

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._input.table import names_of
from adaboost_cpp._types import Array
from adaboost_cpp.dask._partitions import Partition, aligned, check_rows, delayed_partitions, naming
from adaboost_cpp.dask._survey import read_weights


def lazily(model: Ensemble, method: str, X: Any, n_jobs: int | None) -> Any:
    """An array for an array; for a frame, a series or a frame with the same index."""
    is_array = isinstance(X, da.Array)
    model._schema.check(
        X.shape[1] if is_array else len(X.columns), None if is_array else names_of(X), "X"
    )
    classes = np.asarray(model.classes)
    wide = method == "predict_proba" or (method != "predict" and len(classes) > 2)
    empty = classes[:0] if method == "predict" else np.empty((0, len(classes)) if wide else 0)
    # Dask already runs a task on each of a worker's threads.
    answer = functools.partial(_answer, model, method, n_jobs or 1, empty)
    if not is_array:
        indexed = functools.partial(_indexed, answer, classes)
        return X.map_partitions(indexed, meta=indexed(X._meta))
    if wide:
        return X.map_blocks(answer, chunks=(X.chunks[0], (len(classes),)), meta=empty)
    return X.map_blocks(answer, drop_axis=1, meta=empty)


def _answer(model: Ensemble, method: str, n_jobs: int, empty: Array, X: Any) -> Array:
    return getattr(model, method)(X, n_jobs=n_jobs) if X.shape[0] else empty


def _indexed(answer: Callable[[Any], Array], classes: Array, X: Any) -> Any:
    import pandas as pd

    values = answer(X)
    if values.ndim == 2:
        return pd.DataFrame(values, X.index, classes)
    return pd.Series(values, X.index, dtype=object if values.dtype.kind in "OSU" else None)


def accuracy(model: Ensemble, X: Any, y: Any, weights: Any, n_jobs: int | None) -> float:
    parts = delayed_partitions(aligned(X, y, weights), optimize=True)
    shared = dask.delayed(model, traverse=False)
    counts = [dask.delayed(_count_right)(shared, n_jobs or 1, *part) for part in parts]
    right, total = np.sum(dask.compute(*counts), axis=0)
    if not total:
        raise ValueError("X has no row of positive weight to score.")
    return float(right / total)


def _count_right(model: Ensemble, n_jobs: int, *fields: Any) -> tuple[float, float]:
    part = Partition(*fields)
    with naming(part):
        check_rows(part)
        weights = read_weights(part)
        total = part.X.shape[0] if weights is None else weights.sum()
        if not total:
            return 0, 0
        predicted = model.predict(part.X, n_jobs=n_jobs)
        return accuracy_score(part.y, predicted, normalize=False, sample_weight=weights), total
