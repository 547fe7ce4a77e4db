"""Estimators that are boosted through their own fit."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, Model

from support import smooth


class OwnTree(DecisionTreeClassifier):
    """A subclass may do anything, so it fits itself."""

    def fit(self, X, y, sample_weight=None):
        self.given_ = X, y, sample_weight
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("learner", [GaussianNB(), OwnTree(max_depth=1)])
def test_the_result_equals_scikit_learns(learner, classes):
    X, y = smooth(classes=classes)
    theirs = ensemble.AdaBoostClassifier(learner, n_estimators=3).fit(X, y)
    ours = AdaBoostClassifier(learner, n_estimators=3).fit(X, y)
    assert_allclose(ours.estimator_weights_, theirs.estimator_weights_, atol=1e-9)
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-9)
    assert_array_equal(list(ours.staged_predict(X)), list(theirs.staged_predict(X)))
    assert_array_equal(ours.predict_proba(X).argmax(axis=1), ours.predict(X))


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame])
def test_a_learner_gets_x_as_given_and_weights_of_mean_one(library):
    X, y = smooth(features=2)
    frame, labels = library({"a": X[:, 0], "b": X[:, 1]}), np.array(["no", "yes"])[y]
    model = AdaBoostClassifier(OwnTree(max_depth=1), n_estimators=3).fit(frame, labels)
    for learner in model:
        assert learner.given_[0] is frame
        assert_array_equal(learner.given_[1], labels)
        assert learner.given_[2].mean() == pytest.approx(1)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[["b", "a"]])


def test_rows_without_weight_never_reach_a_learner():
    X, y = smooth(classes=3)
    kept = y < 2
    weighted = AdaBoostClassifier(GaussianNB(), n_estimators=4).fit(X, y, kept * 7.0)
    dropped = AdaBoostClassifier(GaussianNB(), n_estimators=4).fit(X[kept], y[kept])
    assert weighted[0].classes_.tolist() == [0, 1]
    assert_allclose(weighted.predict_proba(X)[:, :2], dropped.predict_proba(X))


@pytest.mark.parametrize("learner", [SVC(), LogisticRegression()])
def test_a_regularised_learner_is_as_strong_as_on_its_own(learner):
    X, y = smooth()
    first = AdaBoostClassifier(learner, n_estimators=1).fit(X, y)
    assert_array_equal(first.predict(X), learner.fit(X, y).predict(X))


@pytest.mark.parametrize(
    "tree",
    [
        DecisionTreeClassifier(max_depth=2, class_weight={0: 3, 1: 1}),
        DecisionTreeClassifier(max_depth=2, splitter="random"),
        DecisionTreeClassifier(max_depth=2, monotonic_cst=[1, 0, 0, 0, 0]),
        ExtraTreeClassifier(max_depth=2),
        DecisionTreeRegressor(max_depth=2, criterion="absolute_error"),
    ],
)
def test_a_tree_option_that_the_core_lacks_is_not_ignored(tree):
    kind = AdaBoostRegressor if isinstance(tree, DecisionTreeRegressor) else AdaBoostClassifier
    model = kind(tree, n_estimators=2, random_state=0).fit(*smooth())
    assert not isinstance(model.model_, Model)
    assert type(model[0]) is type(tree)
    assert model[0].get_params() | {"random_state": None} == tree.get_params()
    assert model.feature_importances_.sum() == pytest.approx(1)


@pytest.mark.parametrize("option", [{"max_depth": 3}, {"splitter": "hist"}, {"algorithm": "real"}])
def test_an_option_of_the_built_in_trees_is_not_ignored(option):
    with pytest.raises(ValueError, match=next(iter(option))):
        AdaBoostClassifier(GaussianNB(), **option).fit(*smooth())


def test_a_classifier_without_weights_is_pointed_to_resampling():
    X, y = smooth()
    model = AdaBoostClassifier(KNeighborsClassifier(), n_estimators=3, random_state=0)
    with pytest.raises(ValueError, match=r"doesn't support sample_weight.*bootstrap"):
        model.fit(X, y)
    assert model.set_params(sampling="bootstrap").fit(X, y).score(X, y) > 0.8


def test_a_pipeline_can_read_raw_documents():
    texts, y = ["good fine", "bad poor", "fine day", "poor day"] * 10, [1, 0, 1, 0] * 10
    learner = make_pipeline(CountVectorizer(), MultinomialNB())
    model = AdaBoostClassifier(learner, sampling="bootstrap", random_state=0).fit(texts, y)
    assert model.predict(["so good", "so bad"]).tolist() == [1, 0]


def test_a_regressor_is_resampled_and_predicts_the_weighted_median():
    X, y = smooth(classes=0)
    model = AdaBoostRegressor(LinearRegression(), n_estimators=7, random_state=0).fit(X, y)
    assert len({learner.intercept_ for learner in model}) == len(model) > 1
    each, weights = np.array([learner.predict(X) for learner in model]), model.estimator_weights_
    median = np.quantile(each, 0.5, axis=0, weights=weights, method="inverted_cdf")
    assert_array_equal(model.predict(X), median)
    assert_array_equal(list(model.staged_predict(X))[1], model.truncate(2).predict(X))


def test_the_seed_fixes_a_random_learner_and_survives_a_warm_start():
    X, y = smooth()
    model = AdaBoostClassifier(ExtraTreeClassifier(max_depth=2), n_estimators=6, random_state=3)
    expected = model.fit(X, y).decision_function(X)
    assert len({learner.random_state for learner in model}) == 6
    model.set_params(n_estimators=2).fit(X, y).set_params(n_estimators=6, warm_start=True)
    assert_array_equal(model.fit(X, y).decision_function(X), expected)


def test_such_a_model_pickles_but_says_why_it_has_no_json(tmp_path):
    X, y = smooth()
    model = AdaBoostClassifier(GaussianNB(), n_estimators=3).fit(X, y)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))
    with pytest.raises(TypeError, match=r"GaussianNB.*pickled"):
        model.save(tmp_path / "model.json")
    assert not list(tmp_path.iterdir())
    assert not hasattr(model, "feature_importances_")


def test_a_learners_own_error_reaches_the_caller_and_spares_the_old_model():
    X, y = smooth()
    model = AdaBoostClassifier(GaussianNB(), n_estimators=3).fit(X, y)
    before = model.model_
    with pytest.raises(ValueError, match="GaussianNB does not accept missing"):
        model.fit(X * np.nan, y)
    assert model.model_ is before


def test_the_tree_option_that_bars_an_algorithm_is_named():
    tree = DecisionTreeClassifier(max_depth=1, class_weight="balanced")
    with pytest.raises(ValueError, match=r"'SAMME.R' needs.*class_weight='balanced'"):
        AdaBoostClassifier(tree, algorithm="SAMME.R").fit(*smooth())
