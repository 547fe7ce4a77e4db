"""Draws the pictures in this folder: python docs/images/draw.py"""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from sklearn.datasets import make_hastie_10_2, make_moons

from adaboost_cpp import AdaBoostClassifier, plot

FOLDER = Path(__file__).parent


def first_rounds() -> Figure:
    X, y = make_moons(60, noise=0.15, random_state=3)
    model = AdaBoostClassifier().fit(X, y)
    figure = Figure(figsize=(10.5, 3.1), layout="constrained")
    return plot.first_rounds(model, X, y, rounds=[1, 2, 3, 12], figure=figure)


def errors_and_margins() -> Figure:
    X, y = make_hastie_10_2(12_000, random_state=1)
    train, test = slice(2000), slice(2000, None)
    model = AdaBoostClassifier(algorithm="real", n_estimators=400).fit(X[train], y[train])
    figure = Figure(figsize=(10.5, 3.4), layout="constrained")
    left, right = figure.subplots(1, 2)
    plot.error_by_round(model, X[train], y[train], X_test=X[test], y_test=y[test], ax=left)
    plot.margins(model, X[train], y[train], after=[10, 50, 400], ax=right)
    return figure


def scorecard() -> Figure:
    """Runs the first example of the page that shows it."""
    page = (FOLDER.parent / "scorecard.md").read_text(encoding="utf-8")
    example: dict[str, Any] = {}
    exec(page.split("```python\n")[1].split("plot.step_functions")[0], example)
    figure = Figure(figsize=(10.5, 3.4), layout="constrained")
    return plot.step_functions(example["model"], scale="log_odds", figure=figure)


if __name__ == "__main__":
    for draw in (first_rounds, errors_and_margins, scorecard):
        draw().savefig(FOLDER / f"{draw.__name__}.png", dpi=90)
