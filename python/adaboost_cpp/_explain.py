"""Shapley values of a model's scores."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._input.column import as_array
from adaboost_cpp._input.table import read_table, sparse_rows
from adaboost_cpp._support.types import Array, Floats, TableLike

_SIGNS = {"both": 0, "up": 1, "down": -1}


class Explanation:
    """How much each feature moved each row's score from the training rows' mean.

    ``base_values + values.sum(axis=1)`` is the score: ``raw_score(X)``, unless another `scale` was
    asked for. The first four attributes have the names and shapes of those of ``shap.Explanation``.

    Attributes
    ----------
    values : ndarray of shape (n_samples, n_features)
        With more than two classes, a last axis has one entry per class. For sparse rows, it is
        built only when it is read; `sparse_values` and `reasons` do without it.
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

    # The defaults are for pickles of earlier releases.
    _subject = "the score"
    _columns: Array | None = None

    def __init__(
        self,
        values: Floats,
        base_values: Floats,
        feature_names: list[str],
        output_names: list[str] | None,
        X: TableLike,
        subject: str,
        columns: Array | None = None,
    ) -> None:
        """`subject` names the score. With `columns`, `values` has only those features."""
        setattr(self, "values" if columns is None else "_stored", values)
        self.base_values = base_values
        self.feature_names = feature_names
        self.output_names = output_names
        self._rows, self._subject, self._columns = _snapshot(X), subject, columns

    @cached_property
    def _stored(self) -> Floats:
        return self.values

    @cached_property
    def values(self) -> Floats:
        whole = np.zeros((len(self._stored), len(self.feature_names), *self._stored.shape[2:]))
        whole[:, self._columns] = self._stored
        return whole

    @property
    def sparse_values(self) -> Any:
        """`values` as a SciPy CSR array; with more than two classes, a list of one for each."""
        from scipy.sparse import csr_array

        def widen(values: Floats) -> Any:
            own = csr_array(values)
            columns = own.indices if self._columns is None else self._columns[own.indices]
            return csr_array(
                (own.data, columns, own.indptr), (len(values), len(self.feature_names))
            )

        if self.output_names is None:
            return widen(self._stored)
        return list(map(widen, np.moveaxis(self._stored, 2, 0)))

    @cached_property
    def data(self) -> Array:
        """The explained rows as a 2-D array; of objects, unless all columns hold numbers."""
        if (rows := sparse_rows(self._rows)) is not None:
            return np.asarray(rows.toarray())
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

    def reasons(
        self, count: int = 3, *, direction: str = "both", label: Any = None
    ) -> list[list[str]]:
        """Return, for each row, the features that moved its score most, in words.

        Parameters
        ----------
        count : int, default=3
            The most reasons for a row. A feature without effect is none.
        direction : {"both", "up", "down"}, default="both"
            "down" gives only what lowered the score, as a refusal must.
        label : default=None
            With more than two classes, the one whose score to explain. None takes each row's best.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> model = AdaBoostClassifier().fit([[0, 5], [1, 5], [2, 5], [3, 5]], [0, 1, 1, 1])
        >>> model.explain([[0, 5]], feature_names=["debt", "age"]).reasons()
        [['debt = 0 lowers the score of 1 by 0.75']]
        """
        if isinstance(count, bool) or not isinstance(count, int | np.integer) or count < 1:
            raise ValueError(f"count must be an integer of at least 1, but it is {count!r}.")
        if not isinstance(direction, str) or direction not in _SIGNS:
            raise ValueError(f"direction must be 'both', 'up' or 'down', but it is {direction!r}.")
        values, subjects = self._one_output(label)
        strengths = values * _SIGNS[direction] if _SIGNS[direction] else np.abs(values)
        columns = np.arange(values.shape[1]) if self._columns is None else self._columns
        cells = (
            self.data if self._columns is None else sparse_rows(self._rows)[:, columns].toarray()
        )
        return [
            [
                f"{_state(self.feature_names[columns[k]], cells[row, k])} "
                f"{'raises' if values[row, k] > 0 else 'lowers'} {subjects[row]} "
                f"by {_amount(abs(values[row, k]))}"
                for k in top
                if strengths[row, k] > 0
            ]
            for row, top in enumerate(np.argsort(-strengths, axis=1, kind="stable")[:, :count])
        ]

    def _one_output(self, label: Any) -> tuple[Floats, list[str]]:
        values, names = self._stored, self.output_names
        if label is not None and str(label) not in (names or ()):
            raise ValueError(
                f"label must be one of more than two classes, or None, but it is {label!r:.80}."
            )
        if names is None:
            return values, [self._subject] * len(values)
        chosen = (self.base_values + values.sum(axis=1)).argmax(axis=1)
        if label is not None:
            chosen[:] = names.index(str(label))
        subjects = [f"{self._subject} of {names[k]}" for k in chosen]
        return values[np.arange(len(values)), :, chosen], subjects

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
        shape = (len(self._stored), len(self.feature_names), *self._stored.shape[2:])
        return f"<Explanation: values of shape {shape}>"


def _state(name: str, cell: Any) -> str:
    if cell != cell or cell == "missing":
        return f"{name} is missing, which"
    return f"{name} = {cell if isinstance(cell, str) else str(cell).removesuffix('.0')}"


def _amount(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e15 else f"{value:.3g}"


def _snapshot(X: TableLike) -> TableLike:
    """The rows are read only when they are needed, and the caller may have changed X by then."""
    if isinstance(X, list | tuple):
        return as_array(X)
    # That is `clone` in Polars. An Arrow table is immutable.
    method = next((name for name in ("copy", "clone") if hasattr(type(X), name)), None)
    return X if method is None else getattr(X, method)()


def read_names(given: Any, count: int) -> tuple[str, ...]:
    listed = not isinstance(given, str | bytes | set | dict) and hasattr(given, "__len__")
    if not listed or len(given) != count:
        raise ValueError(
            f"feature_names must list a name for each of the {count} features, "
            f"but it {f'has {len(given)}' if listed else f'is {given!r:.80}'}."
        )
    names = tuple(map(str, given))
    if len(set(names)) < count:
        raise ValueError("feature_names has a name twice.")
    return names


def feature_names(model: Ensemble, given: Sequence[str] | None = None) -> list[str]:
    names = model.feature_names if given is None else read_names(given, model.n_features)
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
