"""Gradient boosting's speed beside scikit-learn's, and its accuracy beside LightGBM's.

    python benchmarks/gradient_boosting.py FOLDER [PART ...]

FOLDER holds the tables reg_*.csv.gz and clf_*.csv.gz, shuffled and with the target last, and the
Adult data as tables.py describes it. The first 70% of a table's rows train, and the others test.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
from report import header, ratio, row, show
from scipy.stats import gmean
from sklearn import ensemble, metrics
from timing import best_time
from workloads import normal

import adaboost_cpp

LIKE_LIGHTGBM = {
    "criterion": "newton",
    "splitter": "hist",
    "max_depth": None,
    "max_leaf_nodes": 31,
    "min_samples_leaf": 20,
}
Parts = tuple[pd.DataFrame, pd.Series, pd.DataFrame, pd.Series]


def parts_of(frame: pd.DataFrame, training_rows: int) -> Parts:
    y = frame.pop(frame.columns[-1])
    X = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
    return X[:training_rows], y[:training_rows], X[training_rows:], y[training_rows:]


def tables(folder: Path, pattern: str) -> Iterator[tuple[str, Parts]]:
    for path in sorted(folder.glob(f"{pattern}.csv.gz")):
        frame = pd.read_csv(path)
        yield path.name.partition(".")[0], parts_of(frame, int(0.7 * len(frame)))


def regressors(loss: str = "squared_error", **shared: Any) -> tuple[Any, Any]:
    objective = "l2" if loss == "squared_error" else loss
    return (
        adaboost_cpp.GradientBoostingRegressor(loss=loss, **LIKE_LIGHTGBM, **shared),
        lightgbm.LGBMRegressor(objective=objective, verbose=-1, **shared),
    )


def classifiers() -> tuple[Any, Any]:
    ours = adaboost_cpp.GradientBoostingClassifier(**LIKE_LIGHTGBM)
    return ours, lightgbm.LGBMClassifier(verbose=-1)


def compare(title: str, folder: Path, pattern: str, models: tuple[Any, Any], loss: Any) -> None:
    header(title, "Ours", "LightGBM", "Ratio")
    ratios = []
    for name, (X, y, X_test, y_test) in tables(folder, pattern):
        own, peer = (
            loss(y_test, getattr(model.fit(X, y), "predict_proba", model.predict)(X_test))
            for model in models
        )
        ratios.append(own / peer)
        row(name, f"{own:.5g}", f"{peer:.5g}", f"{own / peer:.3f}")
    row("Geometric mean", "", "", f"{gmean(ratios):.3f}")


def accuracy(folder: Path) -> None:
    compare("RMSE", folder, "reg_*", regressors(), metrics.root_mean_squared_error)
    compare("Log loss", folder, "clf_*", classifiers(), metrics.log_loss)


def counts(folder: Path) -> None:
    deviance = metrics.mean_poisson_deviance
    compare("Poisson deviance", folder, "reg_doctor_visits", regressors("poisson"), deviance)


def shifted_bound(X: pd.DataFrame, y: pd.Series, X_test: pd.DataFrame) -> np.ndarray:
    """Split conformal prediction, with a fifth of the training rows held out."""
    model, count = regressors("quantile", alpha=0.9)[0], int(0.8 * len(y))
    errors = y[count:] - model.fit(X[:count], y[:count]).predict(X[count:])
    return model.predict(X_test) + np.quantile(errors, 0.9)


def quantiles(folder: Path) -> None:
    header("Pinball loss at 90%", "Ours", "LightGBM", "Ratio", "Covered", "By LightGBM", "Shifted")
    ratios = []
    for name, (X, y, X_test, y_test) in tables(folder, "reg_*"):
        bounds = [model.fit(X, y).predict(X_test) for model in regressors("quantile", alpha=0.9)]
        own, peer = (metrics.mean_pinball_loss(y_test, bound, alpha=0.9) for bound in bounds)
        ratios.append(own / peer)
        bounds.append(shifted_bound(X, y, X_test))
        covered = (f"{np.mean(y_test <= bound):.1%}" for bound in bounds)
        row(name, f"{own:.5g}", f"{peer:.5g}", f"{own / peer:.3f}", *covered)
    row("Geometric mean", "", "", f"{gmean(ratios):.3f}", "", "", "")


def monotonic(folder: Path) -> None:
    train, test = (pd.read_csv(folder / f"adult_{part}.csv.gz") for part in ("train", "test"))
    X, y, X_test, y_test = parts_of(pd.concat([train, test]), len(train))
    rising = [int(name in ("age", "education_num", "hours_per_week")) for name in X]
    (free, _), (ours, theirs) = classifiers(), classifiers()
    models = {
        "Ours, free": free,
        "Ours, monotonic": ours.set_params(monotonic_cst=rising),
        "LightGBM, monotonic": theirs.set_params(monotone_constraints=rising),
    }
    header("Adult", "Test AUC")
    for name, model in models.items():
        area = metrics.roc_auc_score(y_test, model.fit(X, y).predict_proba(X_test)[:, 1])
        row(name, f"{area:.4f}")


def speed(_: Path) -> None:
    """scikit-learn's rounds all cost about the same, so a few are timed and scaled up."""
    header("Default settings", "Rows x features", "Fit", "Faster", "Predict", "Faster")
    for name, classes in (("GradientBoostingClassifier", 2), ("GradientBoostingRegressor", 0)):
        for rows, features, timed in ((10_000, 20, 10), (100_000, 50, 2)):
            X, y = normal(rows, features, classes=classes)
            ours, theirs = getattr(adaboost_cpp, name)(), getattr(ensemble, name)
            own = best_time(partial(ours.fit, X, y))
            peer = best_time(partial(theirs(n_estimators=timed).fit, X, y), most=1) * 100 / timed
            # To predict, it needs all its trees, but not ones that saw all rows.
            whole = theirs().fit(X[:1000], y[:1000])
            quick, slow = (best_time(partial(model.predict, X), 0.3) for model in (ours, whole))
            size = f"{rows:,} x {features}"
            row(
                name.removeprefix("GradientBoosting"),
                size,
                show(own),
                ratio(peer, own),
                show(quick),
                ratio(slow, quick),
            )


def main() -> None:
    parts = {part.__name__: part for part in (speed, accuracy, counts, quantiles, monotonic)}
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(parts)}; all by default")
    arguments = parser.parse_args()
    if strangers := set(arguments.parts) - parts.keys():
        parser.error(f"{strangers.pop()!r} is not one of {', '.join(parts)}")
    for name in arguments.parts or parts:
        parts[name](arguments.folder)


if __name__ == "__main__":
    main()
