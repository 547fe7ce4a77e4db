"""train --auto, and the held-out score in the summary."""

import numpy as np
import pandas as pd
import pytest
from commands import Command, customers

from adaboost_cpp import AutoBoostClassifier, AutoBoostRegressor, load

TRAIN = ("train", "train.csv", "-o", "model.json")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    customers(150).to_csv("train.csv", index=False)
    customers(seed=1).to_csv("new.csv", index=False)
    return Command(capsys)


def test_auto_reports_its_score_and_its_choices(run):
    summary = run(*TRAIN, "--auto", "--cv", 3, "--max-depth", 1).errors
    model = load("model.json")
    assert type(model) is AutoBoostClassifier
    assert f"Cross-validated accuracy: {model.cv_score_:.4f}, on 3 folds" in summary
    assert f"2 leaves, rate {model.best_params_['learning_rate']:g}" in summary
    assert (
        np.mean(run("predict", "model.json", "new.csv").predictions == customers(seed=1).plan) > 0.7
    )


def test_groups_are_held_out_whole_and_are_no_feature(run):
    rng = np.random.default_rng(0)
    owner = np.repeat(np.arange(60), 5)
    x = rng.normal(size=60)[owner] + 1e-4 * rng.normal(size=300)
    frame = pd.DataFrame({"owner": [f"o{k}" for k in owner], "x": x, "y": rng.random(60)[owner]})
    frame.to_csv("train.csv", index=False)
    run(*TRAIN, "--auto", "--groups", "owner")
    model = load("model.json")
    assert (type(model), model.n_features_in_) == (AutoBoostRegressor, 1)
    assert model.cv_score_ < 0.2
    run(*TRAIN, "--auto", "--ignore", "owner")
    assert load("model.json").cv_score_ > 0.6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--groups", "age"), "--groups needs --auto"),
        (("--cv", 3), "--cv needs --auto"),
        (("--auto", "--n-estimators", 5), "--n-estimators does not go with --auto"),
        (("--auto", "--groups", "city"), "a group for each row"),
        (("--auto", "--groups", "plan"), "names the target"),
    ],
)
def test_options_that_do_not_fit_are_refused(run, options, message):
    assert message in run.error(*TRAIN, *options)


def test_other_summaries_give_a_held_out_score_where_there_is_one(run):
    assert "Held-out" not in run(*TRAIN).errors
    summary = run(*TRAIN, "--validation", "new.csv").errors
    right = run("predict", "model.json", "new.csv").predictions == customers(seed=1).plan
    assert f"Held-out accuracy: {right.mean():.4f}." in summary
    assert "Held-out accuracy: " in run(*TRAIN, "--early-stopping").errors
