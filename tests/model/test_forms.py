"""Everything that reads a model follows its form: here, sums of scalar trees with a link."""

import pickle

import numpy as np
import pytest
from built_models import FORMS, documented_answers, random_rows, summed_model, with_trees
from runners import assert_exports_agree
from scipy import sparse

from adaboost_cpp import Model
from adaboost_cpp._inspect import readable, steps
from adaboost_cpp._scales import Scale

X = random_rows(300)
SIZES = {"stumps": [1, 2], "small": [2, 3, 20], "mixed": [1, 2, 9, 150]}


@pytest.fixture(params=FORMS, ids=str)
def form(request):
    return request.param


@pytest.fixture(params=SIZES)
def model(request, form):
    return summed_model(*form, SIZES[request.param])


def test_predictions_follow_the_documented_rules(model, tmp_path):
    for method, expected in documented_answers(model, X, tmp_path).items():
        for rows in (X, sparse.csr_array(X), X[:3]):
            found = getattr(model, method)(rows)
            np.testing.assert_allclose(found, expected[: len(found)], rtol=1e-13, atol=1e-13)
    if model.classes is not None:
        np.testing.assert_array_equal(model.decision_function(X), model.raw_score(X))


def test_stages_and_truncate_count_rounds(model):
    assert model.n_estimators == len(model.history["train_loss"]) == 6
    stages = list(zip(model.staged_raw_score(X), model.staged_predict(X), strict=True))
    assert len(stages) == 6
    for rounds, (scores, predictions) in enumerate(stages, 1):
        shorter = model.truncate(rounds)
        assert len(shorter.history["train_loss"]) == rounds
        np.testing.assert_allclose(scores, shorter.raw_score(X), atol=1e-13)
        np.testing.assert_allclose(predictions, shorter.predict(X), atol=1e-13)
    np.testing.assert_array_equal(scores, model.raw_score(X))


def test_files_and_pickles_keep_the_form(model, tmp_path):
    model.save(tmp_path / "model.json")
    for twin in (Model.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert twin.form == model.form
        assert readable.to_text(twin) == readable.to_text(model)
        np.testing.assert_array_equal(twin.predict(X), model.predict(X))


def test_shapley_values_add_up_to_the_raw_score(model):
    explanation = model.explain(X)
    total = explanation.base_values + explanation.values.sum(axis=1)
    np.testing.assert_allclose(total, model.raw_score(X), atol=1e-12)


def test_exports_agree(form, tmp_path):
    assert_exports_agree(summed_model(*form, [1, 2, 9]), X, tmp_path)


def test_importances_are_the_shares_of_all_gain(form):
    model = summed_model(*form, [2, 9])
    trees = model._trees
    per_tree = np.repeat(model.history["alpha"], model._trees_per_round)
    gains = trees["gain"] * np.repeat(per_tree, np.diff(trees["tree_start"]))
    expected = np.bincount(trees["feature"] + 1, gains, 5)[1:]
    np.testing.assert_allclose(model.feature_importances, expected / expected.sum())


@pytest.mark.parametrize("size", [1e30, 1e-300])
def test_one_huge_leaf_or_a_tiny_unit_blurs_nothing(model, size, tmp_path):
    values = model._trees["value"] * min(size, 1)
    values[np.flatnonzero(model._trees["feature"] < 0)[-1]] = -size
    model = with_trees(model, value=values)
    expected = documented_answers(model, X, tmp_path)
    for method in expected.keys() - {"predict"}:
        found = getattr(model, method)(X)
        np.testing.assert_allclose(found, expected[method], rtol=1e-13, atol=1e-13)
    np.testing.assert_array_equal(model.raw_score(X[:2]), model.raw_score(X)[:2])


@pytest.mark.parametrize(("classes", "weightless"), [(2, [0]), (2, [1, 3]), (3, [2])])
def test_a_class_without_weight_changes_nothing_else(classes, weightless, tmp_path):
    model = summed_model("logit", classes, [2, 9])
    wider = model._with_classes(np.arange(classes + len(weightless)), weightless)
    probabilities = wider.predict_proba(X)
    assert not probabilities[:, weightless].any()
    np.testing.assert_allclose(np.delete(probabilities, weightless, 1), model.predict_proba(X))
    np.testing.assert_array_equal(wider.predict(X), probabilities.argmax(axis=1))
    back = wider._without_weightless_classes()
    np.testing.assert_array_equal(back.raw_score(X), model.raw_score(X))
    assert_exports_agree(wider, X, tmp_path)


def test_text_and_step_table_show_the_base_score():
    model = summed_model("log", 0, [2], rounds=1)
    base = model._rounds["base_score"][0]
    text = readable.to_text(model)
    assert text.startswith("gradient_boosting (some_loss): the base score plus")
    assert f"logarithm of the prediction\n\nbase score -> {base:.10g}\n" in text
    mean = model.history["alpha"][0] * model._trees["value"] @ model._trees["weight"]
    assert steps.step_table(model, Scale("score"))["score"][0] == pytest.approx(base + mean)
    assert "tree 2 of class 20 (alpha" in readable.to_text(summed_model("logit", 3, [2]))
