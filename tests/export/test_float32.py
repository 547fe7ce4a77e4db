"""to_c(precision="float32") takes the model's branches, and stumps merge in both precisions."""

import re

import numpy as np
import pandas as pd
import pytest
from built_models import FORMS, random_rows, summed_model, with_encodings, with_trees
from runners import run_c
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits, load_wine

from adaboost_cpp import (
    AdaBoostClassifier,
    AdaBoostRegressor,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from adaboost_cpp._cli import main

from support import ALGORITHMS, estimator_for, messy, smooth

ODD_FLOATS = np.float32([np.nan, -np.nan, np.inf, -np.inf, -0.0, 0, 1e-45, -1e-45, 3.4e38, 2.5])


def float32_probes(model, X):
    """The rows, and copies with odd values and with the float32 values around each threshold."""
    rng, trees, X = np.random.default_rng(0), model._trees, X.astype(np.float32)
    nodes = rng.permutation(np.flatnonzero(trees["feature"] >= 0))[:150]
    near = trees["threshold"][nodes].astype(np.float32)
    parts = [X, np.where(rng.random(X.shape) < 0.3, rng.choice(ODD_FLOATS, X.shape), X)]
    for values in (np.nextafter(near, -np.inf), near, np.nextafter(near, np.inf)):
        parts.append(X[rng.integers(len(X), size=len(nodes))])
        parts[-1][np.arange(len(nodes)), trees["feature"][nodes]] = values
    return np.vstack(parts)


def assert_float32_agrees(model, X, folder, columns=None):
    """A wrong branch would move a score by a leaf, which is far more than is allowed here."""
    answers = run_c(model, list(X.T) if columns is None else columns, folder, "float32")
    expected = model.predict(X) if model.classes is None else model.raw_score(X)
    found = answers.predictions if model.classes is None else answers.scores
    np.testing.assert_allclose(
        np.ravel(found), expected.ravel(), rtol=0, atol=2e-6 * np.abs(expected).max()
    )
    if model.classes is not None:
        assert answers.predictions == model.predict(X).tolist()
        np.testing.assert_allclose(answers.probabilities, model.predict_proba(X), rtol=0, atol=2e-6)


@pytest.mark.parametrize(
    ("algorithm", "classes"), [(name, k) for name in ALGORITHMS for k in (2, 4)] + [("r2", 0)]
)
@pytest.mark.parametrize("depth", [1, 4])
def test_every_algorithm_takes_its_own_branches(algorithm, classes, depth, tmp_path):
    X, y, weights = messy(300, classes, missing=True)
    options = {"n_estimators": 60 // depth, "max_depth": depth, "categorical_features": [2, 7]}
    model = estimator_for(algorithm, **options, random_state=0).fit(X, y, weights).model_
    assert_float32_agrees(model, float32_probes(model, X), tmp_path)
    assert "double" not in model.to_c(precision="float32")


@pytest.mark.parametrize("classes", [0, 1, 2, 4])
@pytest.mark.parametrize("depth", [1, None])
def test_forests_take_their_own_branches_and_keep_their_ties(classes, depth, tmp_path):
    X, y, _ = messy(200, classes, missing=True)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    model = kind(12, max_depth=depth, categorical_features=[2], random_state=0).fit(X, y).model_
    assert_float32_agrees(model, float32_probes(model, X), tmp_path)


@pytest.mark.parametrize(("link", "classes"), FORMS)
@pytest.mark.parametrize("leaves", [[1], [2], [1, 2, 2, 6]])
def test_mixtures_of_leaves_stumps_and_encodings_agree(link, classes, leaves, tmp_path):
    model = with_encodings(summed_model(link, classes, leaves, rounds=40 if leaves == [2] else 9))
    X = float32_probes(model, random_rows(100))
    assert_float32_agrees(model, X, tmp_path)
    full = run_c(model, list(X.T), tmp_path)
    if classes:
        np.testing.assert_array_equal(full.scores.ravel(), model.raw_score(X).ravel())
    else:
        np.testing.assert_allclose(full.predictions, model.predict(X), rtol=1e-12)


def test_text_goes_in_as_text(tmp_path):
    rng = np.random.default_rng(0)
    codes = rng.integers(40, size=500)
    frame = pd.DataFrame({"word": [f"w{code}" for code in codes], "size": rng.random(500, "f4")})
    model = AdaBoostClassifier(max_depth=2).fit(frame, codes % 3 + frame["size"] > 1.3).model_
    frame.loc[:9, "word"] = "unseen"
    assert_float32_agrees(model, frame, tmp_path, [frame["word"].tolist(), frame["size"]])


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_stumps_become_one_table_per_feature(precision, tmp_path):
    X, y = smooth(2000, 3)
    model = AdaBoostClassifier(n_estimators=600).fit(X, y).model_
    source = model.to_c(precision=precision)
    assert "model_merged + 3;" in source and not re.search("model_(splits|tree_0)", source)
    X = float32_probes(model, X[:50])
    assert run_c(model, list(X.T), tmp_path, precision).predictions == model.predict(X).tolist()


def test_a_sum_that_depends_on_its_order_keeps_its_bits(tmp_path):
    X, y = smooth(classes=0)
    model = RandomForestRegressor(30, max_depth=1, max_features=1, random_state=0).fit(X, y).model_
    assert run_c(model, list(X.T), tmp_path).predictions == model.predict(X).tolist()


def test_a_very_deep_tree_compiles(tmp_path):
    X = np.arange(400.0)[:, None]
    model = AdaBoostClassifier(max_depth=None).fit(X, np.arange(400) % 2).model_
    assert_float32_agrees(model, X, tmp_path)


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine, load_digits, load_diabetes])
def test_ordinary_tables_are_not_refused(load):
    X, y = load(return_X_y=True)
    kinds = [AdaBoostClassifier, GradientBoostingClassifier, RandomForestClassifier]
    if load is load_diabetes:
        kinds = [AdaBoostRegressor, GradientBoostingRegressor, RandomForestRegressor]
    for kind in kinds:
        source = kind(n_estimators=20, random_state=0).fit(X, y).to_c(precision="float32")
        assert "_predict(const float *x)" in source


STEPS = np.arange(200)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (pd.Timestamp("2024") + pd.to_timedelta(STEPS, "s"), "holds times"),
        (1.7e9 + STEPS, "more finely"),
        (1.7e12 + STEPS * 1001, "more finely"),
        (1 + STEPS * 1e-9, "more finely"),
        (1e6 + STEPS * 0.0123, "more finely"),
        (STEPS * 1e40, "more finely"),
        (STEPS * 1e-50, "more finely"),
        (pd.Categorical(STEPS // 40 + 2**24), "the category 1677"),
        (pd.Categorical(STEPS // 40 / 10), r"the category 0\."),
    ],
)
def test_a_feature_that_needs_more_digits_is_refused_by_name(column, message):
    frame = pd.DataFrame({"other": 0.0, "when": column})
    estimator = AdaBoostClassifier(max_depth=None).fit(frame, STEPS // 40 % 2)
    with pytest.raises(ValueError, match=f"feature 'when'.*{message}.*precision='float64'"):
        estimator.to_c(precision="float32")


def test_one_split_on_a_timestamp_is_refused_unless_the_fit_was_on_float32(tmp_path):
    X = 1.7e9 + 100.0 * STEPS[:, None]
    with pytest.raises(ValueError, match="feature 0 is split near 17"):
        AdaBoostClassifier().fit(X, STEPS > 77).to_c(precision="float32")
    X = X.astype(np.float32)
    assert_float32_agrees(AdaBoostClassifier().fit(X, STEPS > 77).model_, X, tmp_path)


@pytest.mark.parametrize(
    "kind", [AdaBoostRegressor, GradientBoostingRegressor, RandomForestRegressor]
)
@pytest.mark.parametrize("y", [1.7e9 + STEPS, STEPS * 1e40, STEPS * 1e-50])
def test_targets_that_need_more_digits_are_refused(kind, y):
    with pytest.raises(ValueError, match="its targets lie"):
        kind(n_estimators=5).fit(STEPS[:, None], y).to_c(precision="float32")


def test_a_huge_leaf_does_not_blur_the_other_rows(tmp_path):
    model = summed_model("logit", 3, [2, 6])
    values = model._trees["value"].copy()
    values[np.flatnonzero(values)[0]] = 1e9
    model, X = with_trees(model, value=values), random_rows(200).astype(np.float32)
    answers = run_c(model, list(X.T), tmp_path, "float32")
    np.testing.assert_allclose(answers.scores, model.raw_score(X), rtol=1e-6, atol=1e-6)
    np.testing.assert_allclose(answers.probabilities, model.predict_proba(X), rtol=0, atol=2e-6)


def test_huge_scores_and_long_labels_are_refused():
    X, y = smooth()
    model = summed_model("logit", 2, [2])
    with pytest.raises(ValueError, match="its scores"):
        with_trees(model, value=model._trees["value"] * 1e40).to_c(precision="float32")
    with pytest.raises(ValueError, match="its labels"):
        AdaBoostClassifier().fit(X, y + 2.0**24).to_c(precision="float32")


@pytest.mark.parametrize("precision", ["float16", 32, None, np.float32, ["float32"]])
def test_an_unknown_precision_is_refused(precision):
    with pytest.raises(ValueError, match="precision must be 'float64' or 'float32'"):
        AdaBoostClassifier().fit([[0], [1]], [0, 1]).to_c(precision=precision)


def test_the_command_line_has_the_option_for_c_alone(tmp_path, capsys):
    estimator = AdaBoostClassifier().fit([[0], [1]], [0, 1])
    estimator.save(tmp_path / "model.json")
    command = ["export", str(tmp_path / "model.json"), "--precision", "float32", "--output"]
    assert main([*command, str(tmp_path / "model.c")]) == 0
    assert (tmp_path / "model.c").read_text() == estimator.to_c(precision="float32")
    assert main([*command, str(tmp_path / "model.onnx")]) == 1
    assert "--precision is for C" in capsys.readouterr().err
