"""Results that textbooks print, and the examples in our own docstrings."""

import doctest
import importlib
import pathlib
import pkgutil
import runpy
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.base import BaseEstimator

import adaboost_cpp
from adaboost_cpp import AdaBoostClassifier

from oracle import boosting
from support import smooth


class FirstColumn(BaseEstimator):
    """A learner whose votes are given in advance."""

    def fit(self, X, y, sample_weight):
        self.weights_ = sample_weight
        return self

    def predict(self, X):
        return X[:, 0]


def test_a_round_with_half_wrong_earns_no_weight():
    with pytest.raises(ValueError, match=r"worse than random.*error is 0\.5\."):
        AdaBoostClassifier(FirstColumn()).fit([[1], [-1], [-1], [1]], [1, 1, -1, -1])


@pytest.mark.parametrize(("wrong", "alpha"), [(4, 0.202733), (2, 0.693147), (1, 1.098612)])
def test_one_round_by_hand(wrong, alpha):
    y = np.array([1, -1] * 5)
    votes = np.where(np.arange(10) < wrong, -y, y)
    model = AdaBoostClassifier(FirstColumn()).fit(votes[:, None], y)
    error = wrong / 10
    assert_allclose(model.history_["alpha"], [alpha], atol=5e-7)
    assert_allclose(model.history_["normalizer"], [2 * np.sqrt(error * (1 - error))])
    # The update leaves the same learner with exactly half of the weight wrong.
    assert model.stop_reason_ == "no_better_than_chance"


def test_harringtons_five_points():
    X, y = [[1, 2.1], [2, 1.1], [1.3, 1], [1, 1], [2, 1]], [1, 1, -1, -1, 1]
    model = AdaBoostClassifier(criterion="error", splitter="grid", stop_at_zero_error=True)
    model.fit(X, y)
    splits = [(tree.tree_.feature[0], tree.tree_.threshold[0]) for tree in model[:2]]
    assert splits == [(0, pytest.approx(1.3)), (1, 1.0)]
    assert model[2].predict([[-9, -9], *X, [9, 9]]).tolist() == [1] * 7
    assert model.stop_reason_ == "zero_training_error"
    assert_allclose(model.history_["error"], [1 / 5, 1 / 8, 1 / 7])
    assert_allclose(model.history_["alpha"], [0.693147, 0.972955, 0.895880], atol=5e-7)
    scores = [1.175688, 2.561982, -0.770223, -0.770223, 0.616072]
    assert_allclose(model.raw_score(X), scores, atol=5e-7)
    assert model.predict([[0, 0], [5, 5]]).tolist() == [-1, 1]


def test_li_hangs_ten_points():
    X, y = np.arange(10)[:, None], [1, 1, 1, -1, -1, -1, 1, 1, 1, -1]
    model = AdaBoostClassifier(n_estimators=3, criterion="error").fit(X, y)
    assert [tree.tree_.threshold[0] for tree in model] == [2.5, 8.5, 5.5]
    assert_allclose(model.estimator_errors_, [3 / 10, 3 / 14, 2 / 11])
    assert_allclose(model.history_["alpha"], [0.423649, 0.649641, 0.752039], atol=5e-7)
    assert_allclose(model.estimator_weights_, 2 * model.history_["alpha"])


def test_training_error_stays_under_the_product_of_the_normalizers():
    X, y = smooth()
    model = AdaBoostClassifier(n_estimators=200).fit(X, y)
    errors = 1 - np.array(list(model.staged_score(X, y)))
    assert (errors <= np.cumprod(model.history_["normalizer"])).all()


def test_the_horse_colic_script_counts_as_the_oracle_does(tmp_path, monkeypatch, capsys):
    X, y = smooth(90, 3)
    rows = np.column_stack([X, 2 * y - 1])
    paths = [tmp_path / "training.txt", tmp_path / "test.txt"]
    for path, part in zip(paths, (rows[:60], rows[60:]), strict=True):
        np.savetxt(path, part, delimiter="\t")
    monkeypatch.setattr(sys, "argv", ["horse_colic.py", *map(str, paths)])
    script = pathlib.Path(__file__).parents[2] / "examples" / "horse_colic.py"
    runpy.run_path(str(script), run_name="__main__")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()[1:]]
    assert [int(line[0]) for line in lines] == [1, 10, 50, 100, 500, 1000, 10000]

    classes, rounds = boosting.fit(
        X[:60].tolist(), y[:60].tolist(), None, n_estimators=50, criterion="error", splitter="grid"
    )
    for line in lines[:3]:
        scores = [boosting.raw_score(classes, rounds[: int(line[0])], row) for row in X.tolist()]
        wrong = (np.ravel(scores) > 0) != y
        assert [int(line[1]), int(line[5])] == [wrong[:60].sum(), wrong[60:].sum()]


def test_docstring_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = [found.name for found in pkgutil.walk_packages(adaboost_cpp.__path__, "adaboost_cpp.")]
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 10
    assert not any(result.failed for result in results)
