"""scikit-learn's warnings for feature names that only the fit, or only the prediction, has."""

import numpy as np

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._support.types import TableLike
from adaboost_cpp._support.warnings import warn_caller


def warn_of_names(model: Ensemble, X: TableLike, estimator: str) -> None:
    names = model.feature_names
    if names is None:
        if _has_text_names(X):
            warn_caller(f"X has feature names, but {estimator} was fitted without feature names")
    elif _lacks_names(X) and all(isinstance(name, str) for name in names):
        warn_caller(
            f"X does not have valid feature names, but {estimator} was fitted with feature names"
        )


def _lacks_names(X: TableLike) -> bool:
    if isinstance(X, np.ndarray | list | tuple) or hasattr(type(X), "tocsr"):
        return True
    # pandas numbers the columns that it was given no names for.
    return hasattr(X, "iloc") and X.ndim == 2 and X.columns.dtype.kind == "i"


def _has_text_names(X: TableLike) -> bool:
    # An Arrow table's `columns` are its data.
    names = X.column_names if hasattr(type(X), "column_names") else getattr(X, "columns", ())
    return len(names) > 0 and all(isinstance(name, str) for name in names)
