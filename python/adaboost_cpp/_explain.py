"""Shapley values of a model's raw scores."""

from functools import lru_cache
from typing import Any

import numpy as np

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._input.table import read_table
from adaboost_cpp._support.cached import cached_property
from adaboost_cpp._support.types import Array, Floats, TableLike


class Explanation:
    """How much each feature moved each row's raw score from the training rows' mean.

    ``base_values + values.sum(axis=1)`` is ``raw_score(X)``. The attributes have the names and
    shapes of those of ``shap.Explanation``.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_features)
        With more than two classes, a last axis has one entry per class.
    base_values : ndarray of shape (n_samples,) or (n_samples, n_classes)
    feature_names : list of str
    output_names : list of str or None
        The classes, if there are more than two.

    Examples
    --------
    >>> from adaboost_cpp import AdaBoostClassifier
    >>> model = AdaBoostClassifier().fit([[0, 5], [1, 5], [2, 5], [3, 5]], [0, 1, 1, 1])
    >>> explanation = model.explain([[0, 5]])
    >>> explanation.base_values, explanation.values, model.raw_score([[0, 5]])
    (array([0.25]), array([[-0.75,  0.  ]]), array([-0.5]))
    """

    def __init__(
        self,
        values: Floats,
        base_values: Floats,
        feature_names: list[str],
        output_names: list[str] | None,
        X: TableLike,
    ) -> None:
        self.values = values
        self.base_values = base_values
        self.feature_names = feature_names
        self.output_names = output_names
        self._rows = X

    @cached_property
    def data(self) -> Array:
        """The explained rows as a 2-D array; of objects, unless all columns hold numbers."""
        if hasattr(self._rows, "tocsr"):
            return np.asarray(self._rows.toarray())
        table = read_table(self._rows, "X", check_precision=False)
        if isinstance(table.numbers, np.ndarray):
            return table.numbers
        assert table.column is not None
        columns = [table.column(k) for k in range(table.shape[1])]
        numeric = all(column.kind in ("number", "empty") for column in columns)
        data = np.full(table.shape, np.nan, dtype=float if numeric else object)
        for k, column in enumerate(columns):
            if column.kind == "number":
                data[:, k] = column.numbers(check_precision=False)
            elif column.kind != "empty":
                distinct = column.distinct
                data[:, k] = np.array([*map(str, distinct.values), "missing"], object)[
                    distinct.codes
                ]
        return data

    def to_shap(self) -> Any:
        """Return the same as a ``shap.Explanation``, for ``shap.plots``. Needs shap."""
        import shap

        return shap.Explanation(
            self.values,
            self.base_values,
            self.data,
            feature_names=self.feature_names,
            output_names=self.output_names,
        )

    def __repr__(self) -> str:
        return f"<Explanation: values of shape {self.values.shape}>"


def feature_names(model: Ensemble) -> list[str]:
    names = model.feature_names
    if names is not None:
        return list(map(str, names))
    # The cache would hold a gigabyte for the names of hashed features.
    numbered = _numbered_names if model.n_features <= 2**16 else _numbered_names.__wrapped__
    return list(numbered(model.n_features))


@lru_cache(maxsize=1)
def _numbered_names(count: int) -> tuple[str, ...]:
    return tuple(f"x{k}" for k in range(count))


def output_names(model: Ensemble) -> list[str] | None:
    classes = model._classes
    return None if classes is None or len(classes) <= 2 else list(map(str, classes))
