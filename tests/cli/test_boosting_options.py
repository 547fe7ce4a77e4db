"""Gradient boosting and constraints on the command line."""

import json

import numpy as np
import pytest
from commands import Command, customers

from adaboost_cpp import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    load,
)

from support import assert_identical

TRAIN = ("train", "data.csv", "--output", "model.json", "--n-estimators", 9)
FRAME, NEW = customers(), customers(seed=1)


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("data.csv", index=False)
    NEW.to_csv("new.csv", index=False)
    return Command(capsys)


@pytest.mark.parametrize(
    ("options", "target", "expected"),
    [
        (
            "--gradient-boosting --criterion newton --l2-regularization 2",
            "plan",
            GradientBoostingClassifier(criterion="newton", l2_regularization=2),
        ),
        (
            "--gradient-boosting --loss poisson --interaction-cst no_interactions",
            "member",
            GradientBoostingRegressor(loss="poisson", interaction_cst="no_interactions"),
        ),
        (
            "--gradient-boosting --loss quantile --alpha 0.2 --monotonic-cst income=-1,3=1",
            "age",
            GradientBoostingRegressor(loss="quantile", alpha=0.2, monotonic_cst=[-1, 0, 1, 0, 0]),
        ),
        (
            "--max-depth 3 --monotonic-cst age,income=1 --interaction-cst age,city",
            "plan",
            AdaBoostClassifier(max_depth=3, monotonic_cst={0: 1, 1: 1}, interaction_cst=[[0, 2]]),
        ),
    ],
)
def test_options_give_the_estimators_model(run, options, target, expected):
    frame = FRAME.astype({"member": int})
    frame.to_csv("data.csv", index=False)
    run(*TRAIN, "--target", target, *options.split())
    expected.set_params(n_estimators=9).fit(frame.drop(columns=target), frame[target])
    assert type(load("model.json")) is type(expected)
    assert_identical(load("model.json"), expected)


def test_a_regression_stops_on_a_validation_file_and_goes_through_every_command(run):
    run(*TRAIN, "--gradient-boosting", "--target=age", "--validation=new.csv", "--early-stopping")
    model, printed = load("model.json"), run("predict", "model.json", "new.csv").predictions
    np.testing.assert_allclose(np.array(printed, float), model.predict(NEW.drop(columns="age")))
    scores = json.loads(run("evaluate", "model.json", "new.csv", "--json").output)
    assert scores["rmse"] ** 2 == pytest.approx(model.history_["validation_loss"][-1])
    assert json.loads(run("inspect", "model.json", "--json").output)["loss"] == "squared_error"
    assert "model_predict" in run("export", "model.json", "--format", "c").output


def test_a_libsvm_file_numbers_its_features_itself(run, tmp_path):
    (tmp_path / "rows.svm").write_text("".join(f"{k % 2} 1:{k} 2:{k % 3}\n" for k in range(20)))
    run("train", "rows.svm", "-o", "model.json", "--monotonic-cst", "2=-1")
    assert load("model.json").monotonic_cst == {1: -1}
    assert "no such feature" in run.error("train", "rows.svm", "-o", "m", "--monotonic-cst=0=1")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--tol 1", "--tol needs --gradient-boosting."),
        ("--ccp-alpha 1", "--ccp-alpha needs --forest or --gradient-boosting."),
        ("--gradient-boosting --algorithm real", "does not go with --gradient-boosting."),
        ("--gradient-boosting --loss gamma --task classification", "--loss gamma is an option for"),
        ("--monotonic-cst age", "It takes COLUMN=1 or COLUMN=-1."),
        ("--monotonic-cst plan=1", "'plan', which is not a feature."),
        ("--monotonic-cst city=1", "--monotonic-cst constrains column 'city'"),
        ("--interaction-cst age,height", "--interaction-cst is 'height'"),
    ],
)
def test_a_misplaced_option_is_named(run, options, message):
    assert message in run.error(*TRAIN, *options.split())


def test_a_validation_file_of_numbered_categories_draws_no_warning(run):
    FRAME[["age", "income", "plan"]].to_csv("data.csv", index=False)
    result = run(*TRAIN, "--validation", "data.csv", "--categorical-features", "age")
    assert "warning" not in result.errors


def test_the_summary_says_when_classes_are_weighted(run):
    options = (*TRAIN, "--gradient-boosting", "--early-stopping", "--class-weight")
    assert "Held-out accuracy: " in run(*options, "none").errors
    assert "Held-out accuracy, weighted by class: " in run(*options, "gold=3").errors
    assert "class_weight=[[gold, 3]], " in run("inspect", "model.json").output


def test_the_summary_offers_another_task_only_if_the_options_allow_it(run):
    options = (*TRAIN, "--gradient-boosting", "--target", "age")
    assert "--task classification overrides" in run(*options).errors
    assert "overrides" not in run(*options, "--loss", "poisson").errors
