"""Columns of many categories: all are learnt from, and no row's own target leaks into it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from built_models import documented_answers, random_rows, summed_model, with_encodings
from numpy.testing import assert_allclose, assert_array_equal
from runners import assert_exports_agree
from scipy import sparse, special
from shards import arrays, fit_shards, options_of
from sklearn.base import clone
from sklearn.metrics import log_loss, roc_auc_score

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
    _core,
    load,
)

from oracle import target_encoding
from support import assert_identical

ESTIMATORS = [
    AdaBoostClassifier(n_estimators=30),
    AdaBoostClassifier(n_estimators=20, algorithm="gentle", max_depth=3, learning_rate=0.3),
    AdaBoostRegressor(n_estimators=10, random_state=0),
    GradientBoostingClassifier(n_estimators=30),
    GradientBoostingRegressor(n_estimators=30),
    RandomForestClassifier(20, min_samples_leaf=5, random_state=0),
    RandomForestRegressor(20, min_samples_leaf=5, random_state=0),
]
each_estimator = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda own: repr(own)[:50])


def shops(rows=4000, levels=300, effect=1.5, classes=2, seed=0):
    """Column 0 is the shop, and some shops are far commoner than others."""
    rng = np.random.default_rng(seed)
    shop = (levels * rng.random(rows) ** 2).astype(int)
    X = np.column_stack([shop, rng.normal(size=(rows, 2))])
    odds = np.random.default_rng(9).normal(0, effect, (levels, classes))[shop]
    odds[:, 1] += X[:, 1]
    return X, (odds + rng.gumbel(size=odds.shape)).argmax(axis=1)


def named(X):
    return pd.DataFrame({"shop": [f"s{k:06.0f}" for k in X[:, 0]], "a": X[:, 1], "b": X[:, 2]})


def coded(estimator, **parameters):
    return clone(estimator).set_params(categorical_features=[0], **parameters)


def auc(estimator, X, y):
    return roc_auc_score(y, estimator.model_.raw_score(X))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("kind", [GradientBoostingClassifier, GradientBoostingRegressor])
def test_trees_are_those_of_the_oracles_numbers(kind, seed):
    X, y = shops(3000, 150 + 200 * seed, seed=seed)
    y = y if kind is GradientBoostingClassifier else 1e6 + y + X[:, 2] / 10
    # The classifier's signal marks the heavier class.
    signal = y == np.bincount(y).argmax() if kind is GradientBoostingClassifier else y
    column, table = target_encoding.encode(X.tolist(), 0, signal.astype(float).tolist())
    model = coded(kind(n_estimators=5)).fit(X, y)
    plain = kind(n_estimators=5).fit(np.column_stack([column, X[:, 1:]]), y)
    new, _ = shops(500, 900, seed=7)
    looked_up = np.column_stack([[table.get(key, table[None]) for key in new[:, 0]], new[:, 1:]])
    assert_array_equal(model.model_.raw_score(new), plain.model_.raw_score(looked_up))


@each_estimator
def test_every_estimator_learns_from_hundreds_of_levels(estimator):
    (X, y), (new, truth) = shops(), shops(seed=1)
    without = auc(clone(estimator).fit(X[:, 1:], y), new[:, 1:], truth)
    assert auc(clone(estimator).fit(named(X), y), named(new), truth) > without + 0.12


@each_estimator
def test_a_useless_column_is_not_used(estimator):
    X, y = shops(effect=0)
    X[:, 0] = np.random.default_rng(5).integers(300, size=len(X))
    model = clone(estimator).fit(named(X), y)
    assert model.feature_importances_[0] == 0
    assert b"s000" not in pickle.dumps(model)


@pytest.mark.parametrize("how", ["copies", "weights", "class_weight"])
def test_copies_of_a_row_do_not_give_its_label_away(how):
    (X, y), (new, truth) = shops(levels=1500, effect=0.5), shops(levels=1500, effect=0.5, seed=1)
    model = GradientBoostingClassifier(class_weight={0: 1, 1: 4} if how == "class_weight" else None)
    counts = 1 + 3 * y
    rows = np.repeat(np.arange(len(y)), counts if how == "copies" else 1)
    weights = counts if how == "weights" else None
    without = auc(clone(model).fit(X[rows, 1:], y[rows], weights), new[:, 1:], truth)
    assert auc(coded(model).fit(X[rows], y[rows], weights), new, truth) > without - 0.01


@pytest.mark.parametrize(
    ("rows_each", "counted"), [(3, False), (10, False), (100, False), (30, True), (1000, True)]
)
def test_probabilities_are_as_sure_as_the_evidence(rows_each, counted):
    """With no other column, equal rows are separate observations, however they are listed."""
    rng = np.random.default_rng(0)
    rates = special.expit(rng.normal(0, 1, 1000))
    hits = rng.binomial(rows_each, rates)
    X, y = np.arange(1000.0).repeat(2)[:, None], np.tile([0, 1], 1000)
    counts = np.column_stack([rows_each - hits, hits]).ravel()
    given = (X, y, counts) if counted else (X.repeat(counts, axis=0), y.repeat(counts))
    model = coded(GradientBoostingClassifier(n_estimators=40)).fit(*given)

    def loss(chances):
        return log_loss(
            y, chances.repeat(2), sample_weight=np.column_stack([1 - rates, rates]).ravel()
        )

    # Near the posterior mean, for these rates.
    best = loss((hits + 2.4) / (rows_each + 4.8))
    assert loss(model.predict_proba(X[::2])[:, 1]) < best + 0.015 < np.log(2)


def test_rare_levels_beside_a_few_common_ones_count():
    rng = np.random.default_rng(0)
    level = np.append(rng.integers(3, size=3000), np.arange(3, 13).repeat(8))
    X, y = np.column_stack([level, rng.normal(size=len(level))]), (level % 2 == 1) & (level > 2)
    assert coded(AdaBoostClassifier()).fit(X, y).score(X[3000:] + np.array([0, 0.1]), y[3000:]) == 1


def test_levels_that_matter_only_with_another_feature_count():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(24, size=8000), rng.normal(size=8000)])
    y = (X[:, 0] % 2 == 0) == (X[:, 1] > 0)
    model = coded(GradientBoostingClassifier(max_depth=6, learning_rate=0.5, n_estimators=40))
    assert model.fit(X[:6000], y[:6000]).score(X[6000:], y[6000:]) > 0.95


@pytest.mark.parametrize("how", ["beside a large effect", "as a slope"])
def test_an_effect_that_other_features_hide_is_found(how):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(200, size=12_000), rng.normal(size=(12_000, 2))])
    effect, noise = rng.normal(size=200)[X[:, 0].astype(int)], rng.normal(size=12_000)
    y = noise + (X[:, 1] * effect if how == "as a slope" else 20 * X[:, 1] + effect)
    model = coded(GradientBoostingRegressor(max_depth=4)).fit(X[:8000], y[:8000])
    # Without the column, the error is the root of 2.
    assert np.std(model.predict(X[8000:]) - y[8000:]) < 1.25


def test_many_classes_take_a_bounded_number_of_columns():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(200, size=4000), rng.normal(size=4000)])
    y = X[:, 0].astype(int) % 50
    model = coded(RandomForestClassifier(5, random_state=0)).fit(X[:3000], y[:3000])
    assert len(model.model_._trees["encoding_feature"]) <= 8
    assert model.score(X[3000:], y[3000:]) > 0.9


def test_a_wild_target_does_not_hide_the_levels():
    (X, y), (new, truth) = shops(), shops(seed=1)
    y = np.append(1e30, y[1:] + X[1:, 2] / 10)
    assert auc(coded(GradientBoostingRegressor(loss="absolute_error")).fit(X, y), new, truth) > 0.8


@pytest.mark.parametrize("columns", [1, 3])
def test_weights_of_zero_drop_rows_and_whole_ones_repeat_them(columns):
    X, y = shops(levels=40, classes=3)
    X, counts = named(X).iloc[:, :columns], np.random.default_rng(0).integers(4, size=len(y))
    counts[X["shop"] == "s000003"] = 0
    weighted = AdaBoostClassifier(n_estimators=10, algorithm="real").fit(X, y, counts)
    assert_identical(
        weighted, clone(weighted).fit(X[counts > 0], y[counts > 0], counts[counts > 0])
    )
    rows = np.repeat(np.arange(len(y)), counts)
    assert_allclose(
        clone(weighted).fit(X.iloc[rows], y[rows]).raw_score(X), weighted.raw_score(X), atol=1e-9
    )


def test_layout_threads_and_row_order_do_not_matter():
    X, y = shops(classes=3)
    X = X.astype(np.float32)
    X[::9, 0], X[::5, 2] = np.nan, 0
    first = coded(ESTIMATORS[1], n_jobs=1).fit(X, y)
    for layout in (np.asfortranarray, sparse.csr_array, sparse.csc_array):
        assert_identical(first, coded(ESTIMATORS[1], n_jobs=2).fit(layout(X), y))
    assert_allclose(clone(first).fit(X[::-1], y[::-1]).raw_score(X), first.raw_score(X), atol=1e-9)


@pytest.mark.parametrize(("columns", "weighted"), [(3, False), (3, True), (1, False), (1, True)])
def test_shards_fit_one_machines_model(columns, weighted):
    X, y = shops(classes=3)
    X, weights = X[:, :columns], np.arange(len(y)) % 4.0 if weighted else None
    options = options_of(categorical_features=[0], max_depth=2)
    whole = _core.train(_core.Data(X, labels=y, weights=weights), options, None, None, None)
    for earlier in (None, whole.truncate(5)):
        found, _ = fit_shards(X, y, weights, [700, 1500], options, earlier)
        for name, array in arrays(whole).items():
            assert_allclose(arrays(found)[name], array, rtol=1e-9, err_msg=name)
    assert len(arrays(whole)["encoding"])


@each_estimator
def test_a_warm_start_continues_the_unbroken_fit(estimator, tmp_path):
    X, y = shops()
    if isinstance(estimator, AdaBoostRegressor):
        estimator = clone(estimator).set_params(learning_rate=0.1)
    clone(estimator).set_params(n_estimators=3, warm_start=True).fit(named(X), y).save(
        tmp_path / "m"
    )
    continued = (
        load(tmp_path / "m").set_params(n_estimators=estimator.n_estimators).fit(named(X), y)
    )
    assert_identical(continued, clone(estimator).fit(named(X), y))


def test_a_warm_start_on_other_rows_keeps_the_old_trees_and_adds_new_encodings():
    (X, y), (more, labels) = shops(), shops(levels=400, seed=1)
    model = GradientBoostingClassifier(n_estimators=5, warm_start=True).fit(named(X), y)
    before = model.model_.raw_score(named(more))
    model.set_params(n_estimators=10).fit(named(more), labels)
    assert_allclose(model.truncate(5).model_.raw_score(named(more)), before, atol=1e-12)
    trees = model.model_._trees
    old, new = (set(part) - {-1} for part in np.split(trees["encoding"], [trees["tree_start"][5]]))
    assert len(old) == len(new) == 1
    assert old != new


def test_held_out_scores_do_not_flatter():
    (X, y), (new, truth) = shops(levels=1500), shops(levels=1500, seed=1)
    forest = RandomForestClassifier(40, oob_score=True, random_state=0).fit(named(X), y)
    assert forest.oob_score_ == pytest.approx(forest.score(named(new), truth), abs=0.03)
    model = AdaBoostClassifier().fit(named(X), y, X_val=named(new), y_val=truth)
    assert model.history_["validation_error"][-1] == pytest.approx(
        1 - model.score(named(new), truth)
    )


@pytest.mark.parametrize("columns", [1, 3])
def test_row_weights_are_replayed(columns):
    X, y = shops()
    X, counts = named(X).iloc[:, :columns], 1 + np.arange(len(y)) % 3
    model = AdaBoostClassifier(n_estimators=5).fit(X, y, counts)
    assert_allclose(model.row_weights(X, y, counts, after=0), counts / counts.sum())


@pytest.mark.parametrize("constraint", ["no_interactions", [[0, 2], [1]]])
def test_a_features_columns_count_as_one_in_constraints(constraint):
    X, y = shops(classes=3)
    model = coded(GradientBoostingClassifier(n_estimators=5), interaction_cst=constraint).fit(X, y)
    trees = model.model_._trees
    cut = [np.split(trees[name], trees["tree_start"][1:-1]) for name in ("feature", "encoding")]
    assert not any({0, 1} <= set(features) for features in cut[0])
    assert any(len(set(encodings) - {-1}) > 1 for encodings in cut[1])


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("depth", [1, 3])
def test_files_exports_and_explanations_agree(classes, depth, tmp_path):
    (X, y), (new, _) = shops(classes=classes), shops(200, 900, seed=1)
    model = AdaBoostClassifier(n_estimators=12, max_depth=depth).fit(named(X), y).model_
    new = named(new)
    expected = documented_answers(model, new.to_numpy().tolist(), tmp_path)
    assert_allclose(model.predict_proba(new), expected["predict_proba"], atol=1e-12)
    assert_exports_agree(model, new, tmp_path, [list(new["shop"]), *new[["a", "b"]].to_numpy().T])
    explanation = model.explain(new)
    assert_allclose(
        explanation.base_values + explanation.values.sum(axis=1), model.raw_score(new), atol=1e-12
    )


@pytest.mark.parametrize("leaves", [[2], [2, 9]])
def test_any_mix_of_sets_and_encodings_is_exported_and_explained(leaves, tmp_path):
    model, X = with_encodings(summed_model("log", 0, leaves, rounds=40)), random_rows(200)
    assert_exports_agree(model, X, tmp_path)
    explanation = model.explain(X)
    assert_allclose(
        explanation.base_values + explanation.values.sum(axis=1), model.raw_score(X), atol=1e-12
    )


def test_views_text_and_steps_name_the_levels():
    X, y = shops()
    X = named(X)[["shop"]]
    model = AdaBoostClassifier(n_estimators=6).fit(X, y)
    for view in model:
        tree = view.tree_
        sides = np.where(
            X["shop"].isin(tree.categories[0]), tree.children_left[0], tree.children_right[0]
        )
        assert_array_equal(view.apply(X), sides)
    assert all("'s000000'" in tree for tree in model.to_text().split("\ntree ")[1:])
    steps = pd.DataFrame(model.step_table()).set_index("step")["score"]
    found = [steps["base"] + steps.get(f"is '{shop}'", steps["other"]) for shop in X["shop"]]
    assert_allclose(found, model.raw_score(X), atol=1e-12)


def test_the_level_that_no_split_names_is_named_too():
    X = pd.DataFrame({"sex": ["Female"] * 10 + ["Male"] * 20})
    model = AdaBoostClassifier().fit(X, X["sex"] == "Male")
    assert model.step_table()["category"][1:3] == ["Female", "Male"]
    assert "sex in {'Male'}, any other, or missing -> True" in model.to_text()


@pytest.mark.parametrize("columns", [1, 3])
def test_a_value_of_one_row_is_never_stored(columns):
    X, y = shops(levels=1500)
    weights = 1 + np.arange(len(y)) % 5
    model = coded(ESTIMATORS[1]).fit(X[:, :columns], y, weights).model_
    values, rows = np.unique(X[:, 0], return_counts=True)
    assert set(model._trees["encoding_categories"]) == set(values[rows > 1])
    assert set(model._trees["levels"]).isdisjoint(values[rows == 1])


@each_estimator
def test_nothing_but_ids_is_an_error(estimator):
    X = pd.DataFrame({"id": [f"u{k}" for k in range(50)], "note": [f"a {k}" for k in range(50)]})
    with pytest.raises(ValueError, match="no value occurs in more than one row"):
        clone(estimator).fit(X, np.arange(50) % 2)


def test_a_warm_start_on_a_table_of_counts_replays_the_categories_that_it_lacks():
    rng = np.random.default_rng(0)
    effects = 5 * rng.normal(size=16)

    def table(levels, rows):
        codes = np.repeat(levels, rows)
        y = effects[codes] + rng.normal(size=len(codes))
        return codes[:, None], y, rng.integers(1, 5, len(codes))

    model = GradientBoostingRegressor(n_estimators=5, categorical_features=[0], warm_start=True)
    model.fit(*table(range(6), 100))
    X, y, _ = table(range(16), 5)
    # The rare levels are encoded, and that divides each row's count among the folds.
    counts = table(range(3, 16), [100] * 7 + [3] * 6)
    model.set_params(n_estimators=8).fit(*counts, X_val=X, y_val=y)
    losses = [np.mean((y - stage) ** 2) for stage in model.staged_predict(X)]
    assert_allclose(model.history_["validation_loss"], losses, rtol=1e-9)
