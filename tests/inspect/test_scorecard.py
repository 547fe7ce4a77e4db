"""Units, shares of rows, reasons and the table of points."""

import itertools
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import softmax

from adaboost_cpp import (
    AdaBoostClassifier,
    AutoBoostClassifier,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    Model,
    RandomForestClassifier,
)
from adaboost_cpp._inspect.coarsening import best_runs

GRADES = ["low", "mid", "high"]


def applicants(rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    town, grade = rng.integers(30, size=rows), rng.integers(3, size=rows)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "debt": np.where(rng.random(rows) < 0.2, np.nan, rng.exponential(size=rows).round(2)),
            "home": rng.choice(["own", "rent", "family", None], rows, p=[0.5, 0.3, 0.1, 0.1]),
            "town": [f"t{k}" for k in town],
            "grade": pd.Categorical.from_codes(grade, GRADES, ordered=True),
        }
    )
    logit = X.age / 20 - X.debt.fillna(2) + (X.home == "own") + town % 3 + grade - 3
    return X, np.where(logit + rng.logistic(size=rows) > 0, "good", "bad")


def rows_in(step, X):
    column = X[step.feature]
    if step.step == "missing":
        return column.isna()
    if step.step == "other":
        return np.zeros(len(X), bool)
    if pd.notna(step.category):
        return column == step.category
    return (column > step.above) & (column <= step.up_to)


STUMPS = [
    AdaBoostClassifier(n_estimators=150),
    AdaBoostClassifier(algorithm="real", calibration="sklearn", n_estimators=150),
    GradientBoostingClassifier(max_depth=1, loss="exponential", subsample=0.5, random_state=0),
    AutoBoostClassifier(max_depth=1, random_state=0),
]


@pytest.mark.parametrize("model", STUMPS)
def test_steps_in_log_odds_give_the_probabilities_and_carry_their_shares(model):
    X, y = applicants()
    weights = np.random.default_rng(0).random(len(y))
    steps = pd.DataFrame(model.fit(X, y, weights).step_table(scale="log_odds"))
    logits = steps.score[0]
    for step in steps[1:].itertuples():
        logits = logits + step.score * rows_in(step, X).astype(float)
        assert step.share == pytest.approx(np.average(rows_in(step, X), weights=weights), abs=1e-6)
    np.testing.assert_allclose(1 / (1 + np.exp(-logits)), model.predict_proba(X)[:, 1], atol=1e-12)
    np.testing.assert_allclose(logits, model.raw_score(X) * model.model_.log_odds_factor)


def test_sparse_stumps_carry_their_shares():
    X, y = applicants()
    X = X[["age", "debt"]] - [40, 0]
    for model in STUMPS[::3]:
        model.fit(sparse.csr_array(X.to_numpy()), y)
        for step in pd.DataFrame(model.step_table(feature_names=X.columns))[1:].itertuples():
            assert step.share == pytest.approx(rows_in(step, X).mean())


def test_explanations_add_up_in_each_unit():
    X, y = applicants(400)
    three = AdaBoostClassifier(max_depth=2).fit(X.drop(columns="grade"), X.grade.cat.codes)
    found = three.explain(X.drop(columns="grade"), scale="log_odds")
    np.testing.assert_allclose(
        softmax(found.base_values + found.values.sum(axis=1), axis=1),
        three.predict_proba(X.drop(columns="grade")),
    )
    counts = GradientBoostingRegressor(loss="poisson", max_depth=1).fit(X, X.age * (y == "good"))
    found = counts.explain(X, scale="target")
    np.testing.assert_allclose(found.base_values + found.values.sum(axis=1), counts.predict(X))
    steps = pd.DataFrame(counts.step_table(scale="target"))
    factors = [np.where(rows_in(step, X), step.factor, 1) for step in steps[1:].itertuples()]
    np.testing.assert_allclose(steps.factor[0] * np.prod(factors, axis=0), counts.predict(X))


def test_units_that_a_model_lacks_are_refused():
    X, y = applicants(100)
    with pytest.raises(ValueError, match="Log odds are for boosted classifiers"):
        RandomForestClassifier(3).fit(X, y).explain(X, scale="log_odds")
    with pytest.raises(ValueError, match="is for regression"):
        AdaBoostClassifier().fit(X, y).step_table(scale="target")


def test_reasons_are_the_largest_values_in_words():
    X, y = applicants()
    found = GradientBoostingClassifier().fit(X, y).explain(X[:60], scale="log_odds")
    for row, (reasons, values) in enumerate(zip(found.reasons(2), found.values, strict=True)):
        assert [text.split()[0] for text in reasons] == list(
            X.columns[np.argsort(-abs(values))[:2]]
        )
        top = values[abs(values).argmax()]
        verb, cell = "raises" if top > 0 else "lowers", X.iloc[row, abs(values).argmax()]
        assert reasons[0].endswith(f"{verb} the log odds of good by {abs(top):.3g}")
        assert ("is missing" if pd.isna(cell) else str(cell).removesuffix(".0")) in reasons[0]
    lowering = found.reasons(9, direction="down")
    assert list(map(len, lowering)) == (found.values < 0).sum(axis=1).tolist()


def test_reasons_of_many_classes_are_for_the_predicted_one_or_a_chosen_one():
    X = np.arange(30.0)[:, None]
    found = AdaBoostClassifier().fit(X, np.repeat(list("abc"), 10)).explain(X[[0, 29]])
    assert [own[0].split(" by ")[0] for own in found.reasons()] == [
        "x0 = 0 raises the score of a",
        "x0 = 29 raises the score of c",
    ]
    assert "lowers the score of a" in found.reasons(label="a")[1][0]
    with pytest.raises(ValueError, match="label must be"):
        found.reasons(label="d")


def test_names_can_be_given_to_a_model_of_arrays():
    model = AdaBoostClassifier().fit([[0, 5], [1, 5]], [0, 1])
    assert "debt <= 0.5" in model.to_text(feature_names=["debt", "age"])
    assert model.explain([[0, 5]], feature_names=np.array(["a", "b"])).feature_names == ["a", "b"]
    for names in (["debt"], "ab", ["a", "a"]):
        with pytest.raises(ValueError, match="feature_names"):
            model.step_table(feature_names=names)


def test_sparse_rows_are_explained_without_a_dense_matrix():
    rng = np.random.default_rng(0)
    words = sparse.random_array((500, 40), density=0.2, random_state=rng, format="csr")
    y = words[:, [3, 7]].sum(axis=1) > 0.3
    X = sparse.csr_array((words.data, words.indices * 1000, words.indptr), (500, 40_000))
    model = GradientBoostingClassifier(n_estimators=20).fit(X, y)
    tracemalloc.start()
    found = model.explain(X)
    values, reasons = found.sparse_values, found.reasons(1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500 * 40_000 * 8 / 20
    np.testing.assert_allclose(found.base_values + values.sum(axis=1), model.raw_score(X))
    np.testing.assert_array_equal(values[:9].toarray(), model.explain(X[:9].toarray()).values)
    assert reasons[:9] == model.explain(X[:9].toarray()).reasons(1)


@pytest.mark.parametrize("seed", range(10))
def test_merged_steps_are_the_best_of_all_ways_to_merge(seed):
    values, weights = np.random.default_rng(seed).random((2, 9))

    def error(starts):
        runs = zip(np.split(values, starts), np.split(weights, starts), strict=True)
        return sum(w @ (v - np.average(v, weights=w)) ** 2 for v, w in runs)

    least = min(map(error, itertools.combinations(range(1, 9), 3)))
    assert error(best_runs(values, weights, 4)[1:]) == pytest.approx(least)


def by_hand(card, row):
    """A row's total, read from the printed words."""
    table, total = pd.DataFrame(card.table), card.table["points"][0]
    for feature, steps in table[1:].groupby("feature"):
        value, points = row[feature], dict(zip(steps.step, steps.points, strict=True))
        if "missing" not in points:
            total += next(own for s, own in points.items() if repr(value) in s or "any other" in s)
        elif pd.isna(value):
            total += points["missing"]
        else:
            number = (lambda text: GRADES.index(text.strip("'"))) if feature == "grade" else float
            for step, own in list(points.items())[:-1]:
                bounds = [part.split() for part in step.split(" and ")]
                total += own * all(
                    sign == "not" or (number(value) > number(edge)) == (sign == ">")
                    for sign, edge in bounds
                )
    return total


@pytest.mark.parametrize("model", STUMPS)
def test_the_points_are_those_of_the_table_and_stand_for_the_models_odds(model, tmp_path):
    model.fit(*applicants())
    card, (X, _) = model.scorecard(), applicants(200, seed=1)
    X.loc[0, "town"] = "nowhere"
    points = card.points(X)
    assert points.tolist() == [by_hand(card, row) for _, row in X.iterrows()]
    assert np.abs(card.probability(points) - model.predict_proba(X)[:, 1]).mean() < 0.025
    assert card.probability([600, 620]) == pytest.approx([50 / 51, 100 / 101])
    steps = pd.DataFrame(card.table)[1:].groupby("feature")
    assert steps.size().max() <= 7
    np.testing.assert_allclose(steps.share.sum(), 1)
    card.model.save(tmp_path / "card.json")
    np.testing.assert_array_equal(Model.load(tmp_path / "card.json").predict(X), points)
    assert repr(pickle.loads(pickle.dumps(card))) == repr(card)


def test_a_scorecard_keeps_monotonic_constraints_for_either_good_class():
    model = AutoBoostClassifier(max_depth=1, monotonic_cst={"age": 1, "debt": -1}, random_state=0)
    X, y = applicants()
    model.fit(X, y)
    for good, sign in (("good", 1), ("bad", -1)):
        card = model.scorecard(max_steps=4, good=good)
        steps = pd.DataFrame(card.table).query("step != 'missing'")
        assert (np.diff(steps.points[steps.feature == "age"]) * sign > 0).tolist() == [True] * 3
        assert (np.diff(steps.points[steps.feature == "debt"]) * sign < 0).all()
    young = X[:1].assign(age=18)
    assert any(text.startswith("age = 18 lowers") for text in model.scorecard().reasons(young)[0])


def test_a_model_without_a_split_has_only_base_points():
    card = GradientBoostingClassifier(max_depth=1).fit([[1]] * 4, [0, 1, 0, 1]).scorecard(odds=1)
    assert (card.table["points"], card.points([[5]]).tolist()) == ([600], [600])


@pytest.mark.parametrize(
    "arguments", [{"good": "fine"}, {"max_steps": 1}, {"odds": 0}, {"points_to_double": np.nan}]
)
def test_bad_arguments_are_named(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        AdaBoostClassifier().fit(*applicants(50)).scorecard(**arguments)


def test_a_card_without_steps_saves_although_the_first_feature_is_text(tmp_path):
    X, y = pd.DataFrame({"town": list("aabb") * 5}), [0, 0, 1, 1] * 5
    model = GradientBoostingClassifier(max_depth=1, n_estimators=1, learning_rate=1e-6).fit(X, y)
    card = model.scorecard(odds=1)
    card.model.save(tmp_path / "card.json")
    assert card.table["points"] == [600]
    assert Model.load(tmp_path / "card.json").predict(X).tolist() == [600] * 20
    assert card.reasons(X[:1]) == [[]]
