"""Timing, and the peers at equal rounds and depth."""

import time
from collections.abc import Callable
from typing import Any

import catboost
import lightgbm
import xgboost
from sklearn import ensemble, tree


def best_time(job: Callable[[], Any], budget: float = 1.0, most: int = 15) -> float:
    """The least of as many runs as fit the budget, in seconds."""
    # Other libraries' threads spin for a while after their last job.
    time.sleep(0.05)
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < most):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def time_per_call(job: Callable[[], Any]) -> float:
    calls = max(1, int(0.01 / best_time(job, most=3)))
    return best_time(lambda: [job() for _ in range(calls)], budget=0.1) / calls


def gradient_boosters(rounds: int, depth: int) -> dict[str, Any]:
    return {
        "LightGBM": lightgbm.LGBMClassifier(
            n_estimators=rounds, max_depth=depth, num_leaves=2**depth, verbose=-1
        ),
        "XGBoost": xgboost.XGBClassifier(n_estimators=rounds, max_depth=depth),
        "CatBoost": catboost.CatBoostClassifier(
            iterations=rounds, depth=depth, verbose=0, allow_writing_files=False
        ),
        "HistGB": ensemble.HistGradientBoostingClassifier(
            max_iter=rounds, max_depth=depth, early_stopping=False
        ),
    }


def fastest(
    jobs: dict[str, Callable[[], Any]], timer: Callable[..., float] = best_time
) -> tuple[float, str]:
    return min((timer(job), name) for name, job in jobs.items())


def sklearn_adaboost(rounds: int, depth: int | None, regression: bool = False, **shape: Any) -> Any:
    if regression:
        return ensemble.AdaBoostRegressor(
            tree.DecisionTreeRegressor(max_depth=depth, **shape),
            n_estimators=rounds,
            random_state=0,
        )
    return ensemble.AdaBoostClassifier(
        tree.DecisionTreeClassifier(max_depth=depth, **shape), n_estimators=rounds, random_state=0
    )


def sklearn_fit_time(
    X: Any,
    y: Any,
    rounds: int,
    depth: int | None,
    budget: float,
    regression: bool = False,
    **shape: Any,
) -> float:
    """Its rounds all cost the same, so as many as fit the budget are timed, and scaled up."""
    model = sklearn_adaboost(1, depth, regression, **shape)
    seconds = best_time(lambda: model.fit(X, y), most=1)
    if (affordable := min(rounds, int(budget / seconds))) > 1:
        model.set_params(n_estimators=affordable)
        seconds = best_time(lambda: model.fit(X, y), most=1)
    return seconds * rounds / len(model.estimators_)


def show(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            return f"{seconds / size:.3g} {unit}"
    raise AssertionError


def ratio(peer: float, own: float) -> str:
    times = peer / own
    return f"{times:,.0f}x" if times >= 20 else f"{times:.1f}x"


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
