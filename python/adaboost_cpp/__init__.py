"""AdaBoost, gradient boosting and forests, with a C++ core and scikit-learn's interface.

Importing the package, and predicting with `Model`, needs NumPy alone. scikit-learn is imported
when an estimator is first asked for.
"""

from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, Any

from adaboost_cpp._core import instruction_set
from adaboost_cpp._model import Model
from adaboost_cpp._support.library import get_cmake_dir, get_include

# threadpoolctl can limit only libraries that have registered. Model also works where it is
# missing, or too old to have LibController.
with suppress(ImportError, AttributeError):
    import_module(f"{__name__}._support.threadpool")

if TYPE_CHECKING:
    from adaboost_cpp._auto_boost import AutoBoostClassifier as AutoBoostClassifier
    from adaboost_cpp._auto_boost import AutoBoostRegressor as AutoBoostRegressor
    from adaboost_cpp._classifier import AdaBoostClassifier as AdaBoostClassifier
    from adaboost_cpp._forest import RandomForestClassifier as RandomForestClassifier
    from adaboost_cpp._forest import RandomForestRegressor as RandomForestRegressor
    from adaboost_cpp._gradient_boosting import (
        GradientBoostingClassifier as GradientBoostingClassifier,
    )
    from adaboost_cpp._gradient_boosting import (
        GradientBoostingRegressor as GradientBoostingRegressor,
    )
    from adaboost_cpp._loading import load as load
    from adaboost_cpp._regressor import AdaBoostRegressor as AdaBoostRegressor
    from adaboost_cpp._voting import MajorityVoteClassifier as MajorityVoteClassifier

# Each public name that needs scikit-learn, and its module.
_LAZY = {
    "AdaBoostClassifier": "_classifier",
    "AdaBoostRegressor": "_regressor",
    "AutoBoostClassifier": "_auto_boost",
    "AutoBoostRegressor": "_auto_boost",
    "GradientBoostingClassifier": "_gradient_boosting",
    "GradientBoostingRegressor": "_gradient_boosting",
    "MajorityVoteClassifier": "_voting",
    "RandomForestClassifier": "_forest",
    "RandomForestRegressor": "_forest",
    "load": "_loading",
}

__version__ = "0.3.0"
__all__ = ["Model", "get_cmake_dir", "get_include", "instruction_set"]
__all__ += _LAZY


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
