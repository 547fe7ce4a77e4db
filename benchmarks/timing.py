"""Timing, and the peers at equal rounds and depth."""

import time
from collections.abc import Callable
from functools import partial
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


def fastest_fit(
    peers: Callable[[int], dict[str, Any]], X: Any, y: Any, rounds: int
) -> tuple[float, str]:
    """The time and name of the quickest of `peers(rounds)`.

    Each is timed on one round and on a fifth more, and scaled. Early rounds can cost more than late
    ones, so the leaders are then timed on all rounds, unless that would take over ten seconds.
    """

    def seconds(name: str, count: int, budget: float) -> float:
        return best_time(partial(peers(count)[name].fit, X, y), budget)

    def scaled(name: str) -> float:
        start, more = seconds(name, 1, 0.03), max(1, rounds // 5)
        return start + max(seconds(name, 1 + more, 0.03) - start, 0) * (rounds - 1) / more

    guesses = {name: scaled(name) for name in peers(1)}
    least, quickest = min((guess, name) for name, guess in guesses.items())
    if least > 10:
        return least, quickest
    leaders = (name for name, guess in guesses.items() if guess < least + 0.3)
    return min((seconds(name, rounds, 0.3), name) for name in leaders)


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
