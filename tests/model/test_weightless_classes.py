"""A class without weight has the probability 0. All else is as if its rows had been dropped."""

import json
import pickle

import numpy as np
import pytest
from runners import assert_exports_agree
from sklearn import ensemble
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import load_iris
from sklearn.naive_bayes import GaussianNB

from adaboost_cpp import AdaBoostClassifier, RandomForestClassifier, load

from oracle import model_file
from support import ALGORITHMS, assert_identical, smooth

BUILT_IN = {
    name: AdaBoostClassifier(algorithm=name, n_estimators=6, max_depth=2) for name in ALGORITHMS
} | {"forest": RandomForestClassifier(6, random_state=0)}
ALL = BUILT_IN | {"foreign": AdaBoostClassifier(GaussianNB(), n_estimators=6)}
each_gap = pytest.mark.parametrize(
    ("classes", "gaps"), [(2, [0]), (2, [1]), (3, [0]), (3, [0, 2]), (5, [1, 4])]
)


def weighted(classes, gaps):
    X, y = smooth(200, 4, classes)
    return X, y, 1.0 * ~np.isin(y, gaps)


@each_gap
@pytest.mark.parametrize("name", ALL)
def test_nothing_else_changes(name, classes, gaps):
    X, y, weights = weighted(classes, gaps)
    model = clone(ALL[name]).fit(X, y, weights)
    without = clone(ALL[name]).fit(X[weights > 0], y[weights > 0])
    assert model.classes_.tolist() == list(range(classes))
    np.testing.assert_array_equal(list(model.staged_predict(X)), list(without.staged_predict(X)))
    for rounds in (1, model.n_estimators_):
        found = model.truncate(rounds).predict_proba(X)
        assert not found[:, gaps].any()
        expected = without.truncate(rounds).predict_proba(X)
        np.testing.assert_allclose(np.delete(found, gaps, 1), expected, rtol=1e-11)
    assert np.isneginf(model.predict_log_proba(X)[:, gaps]).all()
    if name == "forest":
        return
    *_, last = model.staged_predict_proba(X)
    np.testing.assert_array_equal(last, model.predict_proba(X))
    kept = weights > 0
    np.testing.assert_allclose(
        model.margins(X, y)[kept], without.margins(X[kept], y[kept]), atol=1e-12
    )
    np.testing.assert_allclose(
        model.row_weights(X, y, weights)[kept], without.row_weights(X[kept], y[kept])
    )
    if without.n_classes_ > 1:
        decisions = np.delete(model.decision_function(X), gaps, 1)
        decisions = decisions if without.n_classes_ > 2 else decisions[:, 1] - decisions[:, 0]
        np.testing.assert_allclose(decisions, without.decision_function(X), atol=1e-12)


@each_gap
@pytest.mark.parametrize("name", BUILT_IN)
def test_files_exports_explanations_and_warm_starts_agree(name, classes, gaps, tmp_path):
    X, y, weights = weighted(classes, gaps)
    model = clone(ALL[name]).fit(X, y, weights)
    model.save(tmp_path / "model.json")
    for copy in (load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert_identical(model, copy)
    document = model_file.unpacked(json.loads((tmp_path / "model.json").read_text()))
    documented = [model_file.answers(document, row)["predict_proba"] for row in X[:20]]
    np.testing.assert_allclose(documented, model.predict_proba(X[:20]), rtol=1e-11)
    assert_exports_agree(model.model_, X, tmp_path)
    explanation = model.explain(X)
    np.testing.assert_allclose(
        explanation.base_values + explanation.values.sum(axis=1), model.raw_score(X), atol=1e-11
    )
    if model.n_estimators_ > 1:
        growing = clone(model).set_params(n_estimators=3, warm_start=True).fit(X, y, weights)
        assert_identical(model, growing.set_params(n_estimators=6).fit(X, y, weights))


@pytest.mark.parametrize("algorithm", ALGORITHMS[1:])
def test_it_loses_even_where_all_others_tie(algorithm):
    model = AdaBoostClassifier(algorithm=algorithm, class_weight={0: 0}, n_estimators=2)
    model.fit([[0]] * 3 + [[1]] * 4, [1, 2, 3, 0, 1, 1, 2])
    assert model.predict([[0]]) != 0


def test_out_of_bag_probabilities_have_its_column():
    X, y, weights = weighted(3, [1])
    forest = RandomForestClassifier(40, oob_score=True, random_state=0)
    without = clone(forest).fit(X[y != 1], y[y != 1])
    found = forest.fit(X, y, weights).oob_decision_function_[y != 1]
    np.testing.assert_array_equal(found, np.insert(without.oob_decision_function_, 1, 0, axis=1))
    assert forest.oob_score_ == without.oob_score_


MEMBERS = [("forest", BUILT_IN["forest"]), ("boost", BUILT_IN["real"])]


@pytest.mark.parametrize(
    "combined",
    [
        ensemble.VotingClassifier(MEMBERS, voting="soft"),
        ensemble.StackingClassifier(MEMBERS),
        ensemble.BaggingClassifier(BUILT_IN["samme"], random_state=0),
        CalibratedClassifierCV(BUILT_IN["samme"]),
    ],
)
def test_scikit_learn_can_combine_such_models(combined):
    X, y = load_iris(return_X_y=True)
    combined = clone(combined).fit(X, y, sample_weight=1.0 * (y > 0))
    assert combined.score(X[y > 0], y[y > 0]) > 0.9


@pytest.mark.parametrize("weightless", [[3], [-1], [1], [0, 0], [0, 1, 2]])
def test_a_damaged_list_of_them_is_refused(weightless, tmp_path):
    clone(ALL["samme"]).fit(*weighted(3, [0])).save(tmp_path / "model.json")
    document = model_file.unpacked(json.loads((tmp_path / "model.json").read_text()))
    document["history"]["weightless"] = weightless
    (tmp_path / "model.json").write_text(json.dumps(document))
    with pytest.raises(ValueError, match="'weightless'"):
        load(tmp_path / "model.json")
