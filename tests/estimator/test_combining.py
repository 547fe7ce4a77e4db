"""Our estimators inside scikit-learn's ensembles, and the vote that those lack."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import ensemble
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.exceptions import NotFittedError
from sklearn.inspection import partial_dependence
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    MajorityVoteClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)

from support import smooth

CLASSIFIERS = [
    ("stumps", AdaBoostClassifier(n_estimators=10)),
    ("gentle", AdaBoostClassifier(algorithm="gentle", n_estimators=10)),
    ("forest", RandomForestClassifier(10, random_state=0)),
]
REGRESSORS = [
    ("r2", AdaBoostRegressor(n_estimators=5, sampling=None)),
    ("forest", RandomForestRegressor(5, random_state=0)),
]


def table(classes):
    X, y = smooth(150, 3, classes)
    frame = pd.DataFrame(X, columns=list("abc")).assign(d=np.where(X[:, 0] > 1, "high", None))
    return frame, np.array(list("xyz"))[y] if classes else y


def test_plurality_weighted_and_soft_votes():
    X, y = table(3)
    members = [clone(member).fit(X[:100], y[:100]) for _, member in CLASSIFIERS]
    votes = np.array([member.predict(X)[:, None] == member.classes_ for member in members])
    for voting, each in [
        ("hard", votes),
        ("soft", [member.predict_proba(X) for member in members]),
    ]:
        for weights in (None, [3, 2, 2]):
            found = ensemble.VotingClassifier(CLASSIFIERS, voting=voting, weights=weights).fit(
                X[:100], y[:100]
            )
            expected = found.classes_[np.average(each, axis=0, weights=weights).argmax(axis=1)]
            np.testing.assert_array_equal(found.predict(X), expected)


def test_averaging():
    X, y = table(0)
    each = [clone(member).fit(X, y).predict(X) for _, member in REGRESSORS]
    found = ensemble.VotingRegressor(REGRESSORS, weights=[1, 3]).fit(X, y).predict(X)
    np.testing.assert_allclose(found, np.average(each, axis=0, weights=[1, 3]))


def test_stacking():
    X, y = table(2)
    held_out = [
        cross_val_predict(member, X, y, cv=3, method="predict_proba")[:, 1]
        for _, member in CLASSIFIERS
    ]
    found = ensemble.StackingClassifier(CLASSIFIERS, cv=3).fit(X, y).final_estimator_
    np.testing.assert_allclose(
        found.coef_, LogisticRegression().fit(np.transpose(held_out), y).coef_, atol=1e-9
    )
    X, y = table(0)
    stack = ensemble.StackingRegressor(REGRESSORS, final_estimator=REGRESSORS[1][1], cv=3)
    assert stack.fit(X[:100], y[:100]).score(X[100:], y[100:]) > 0


@pytest.mark.parametrize("classes", [0, 3])
def test_bagging(classes):
    X, y = smooth(150, 3, classes)
    X[::9, 1] = np.nan
    kind = ensemble.BaggingClassifier if classes else ensemble.BaggingRegressor
    member = (CLASSIFIERS if classes else REGRESSORS)[0][1]
    bag, method = (
        kind(member, 4, random_state=0).fit(X, y),
        "predict_proba" if classes else "predict",
    )
    each = [
        getattr(clone(member).fit(X[rows], y[rows]), method)(X) for rows in bag.estimators_samples_
    ]
    np.testing.assert_allclose(getattr(bag, method)(X), np.mean(each, axis=0), atol=1e-9)


def test_partial_dependence_of_stumps_is_their_step_function():
    X, y = smooth()
    model = AdaBoostClassifier().fit(X, y)
    found = partial_dependence(
        model, X, [0], response_method="decision_function", grid_resolution=9
    )
    rows = np.zeros((9, 5))
    rows[:, 0] = found["grid_values"][0]
    explained = model.explain(rows)
    expected = (explained.base_values + explained.values[:, 0]) * 2 / model.history_["alpha"].sum()
    np.testing.assert_allclose(found["average"][0], expected, atol=1e-12)


class Column(ClassifierMixin, BaseEstimator):
    """Votes for the class whose position is in a column."""

    def __init__(self, column=0):
        self.column = column

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[np.asarray(X)[:, self.column]]


def committee(size, labels, **parameters):
    voters = [(f"voter{k}", Column(k)) for k in range(size)]
    return MajorityVoteClassifier(voters, **parameters).fit(
        np.zeros((len(labels), size), int), labels
    )


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 5)), min_size=1, max_size=6))
def test_a_class_wins_with_more_than_half_of_the_votes(ballots):
    choices, tenths = zip(*ballots, strict=True)
    model = committee(len(ballots), ["a", "b", "c"], weights=[tenth / 10 for tenth in tenths])
    shares = [
        Fraction(sum(t for choice, t in ballots if choice == k), sum(tenths)) for k in range(3)
    ]
    winners = [label for label, share in zip("abc", shares, strict=True) if share > Fraction(1, 2)]
    assert model.predict([choices]).tolist() == (winners or [None])
    assert model.abstains([choices]).tolist() == [not winners]
    np.testing.assert_allclose(model.vote_shares([choices])[0], list(map(float, shares)))


@pytest.mark.parametrize(
    ("labels", "abstain", "kind"),
    [
        ([3, 4], -1, "i"),
        (np.array([3, 4], np.uint8), -1, "i"),
        (["a", "b"], "undecided", "U"),
        ([3, 4], "none", "O"),
        ([False, True], -1, "O"),
    ],
)
def test_labels_and_the_mark_of_abstention_keep_their_values(labels, abstain, kind):
    model = committee(2, labels, abstain=abstain)
    found = model.predict([[1, 1], [0, 1]])
    assert (found.tolist(), found.dtype.kind) == ([labels[1], abstain], kind)
    assert model.score([[1, 1], [0, 1]], [labels[1]] * 2, sample_weight=[3, 1]) == 0.75


def test_a_dropped_estimator_has_no_vote():
    model = (
        committee(3, [0, 1], weights=[5, 1, 1]).set_params(voter0="drop").fit([[0] * 3] * 2, [0, 1])
    )
    assert model.predict([[0, 1, 1], [0, 0, 1]]).tolist() == [1, None]


def test_a_majority_vote_can_be_tuned():
    X, y = table(3)
    grid = {"stumps__n_estimators": [3, 9]}
    search = GridSearchCV(MajorityVoteClassifier(CLASSIFIERS), grid, cv=2).fit(X, y)
    assert search.score(X, y) == np.mean(search.predict(X) == y)


def test_bad_votes_are_named():
    with pytest.raises(ValueError, match="abstain is -1, which is a label"):
        committee(2, [-1, 1], abstain=-1)
    for weights in ([1], [1, -1], [1, np.nan]):
        with pytest.raises(ValueError, match="weights must be 2 finite numbers"):
            committee(2, [0, 1], weights=weights)
    with pytest.raises(ValueError, match="No estimator has a vote"):
        committee(2, [0, 1], weights=[0, 0])
    with pytest.raises(NotFittedError):
        MajorityVoteClassifier(CLASSIFIERS).predict([[0]])
