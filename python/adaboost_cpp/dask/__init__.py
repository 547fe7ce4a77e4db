"""Boosting on Dask arrays and frames, whose rows stay on the workers that hold them."""

try:
    import dask.array  # noqa: F401
    import distributed  # noqa: F401
except ImportError as error:
    raise ImportError(
        "adaboost_cpp.dask needs Dask. Install it with: pip install 'adaboost_cpp[dask]'"
    ) from error

from adaboost_cpp.dask._classifier import DaskAdaBoostClassifier
from adaboost_cpp.dask._gradient_boosting import (
    DaskGradientBoostingClassifier,
    DaskGradientBoostingRegressor,
)

__all__ = [
    "DaskAdaBoostClassifier",
    "DaskGradientBoostingClassifier",
    "DaskGradientBoostingRegressor",
]
