"""What is particular to Parquet and libsvm files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import Command, customers
from sklearn.datasets import dump_svmlight_file

from adaboost_cpp import AdaBoostClassifier, load

from support import assert_identical, smooth

TRAIN = ("train", "--output", "model.json", "--n-estimators", 8, "--max-depth", 2)
PREDICT = ("predict", "model.json")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command(capsys)


def saved(content, name="data.csv"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def test_the_index_of_a_parquet_file_is_not_the_default_target(run):
    customers().set_index("age").to_parquet("data.parquet")
    assert "classification of column 'plan'" in run(*TRAIN, "data.parquet").errors


@pytest.mark.parametrize(
    "labels", [np.float32([0.1, 0.3]), pd.to_datetime([1, 2], utc=True), pd.to_timedelta([1, 2])]
)
def test_labels_in_parquet_are_the_same_classes_later(run, labels):
    pd.DataFrame({"x": [1, 2], "y": labels}).to_parquet("data.parquet")
    run(*TRAIN, "data.parquet", "--task", "classification")
    assert "accuracy: 1\n" in run("evaluate", "model.json", "data.parquet").output


def test_lines_above_a_libsvm_file_are_skipped(run):
    assert "2 rows" in run(*TRAIN, saved("1 1:5\n+1 1:1\n-1 2:1\n"), "--skip-rows", 1).errors


@pytest.mark.parametrize("zero_based", [False, True])
def test_libsvm_features_keep_their_numbers(run, zero_based):
    features, y = smooth(60, 6)
    features = features.round(3)
    dump_svmlight_file(features, y, "train", zero_based=zero_based, comment="made up")
    run(*TRAIN, "train")
    expected = AdaBoostClassifier(n_estimators=8, max_depth=2).fit(features, y)
    assert_identical(load("model.json"), expected)
    features[:, [0, 5]] = 0
    for table in (features, np.column_stack([features, y])):
        dump_svmlight_file(table, y, "test", zero_based=zero_based)
        assert list(map(int, run(*PREDICT, "test").predictions)) == list(expected.predict(features))

    expected.save("model.json")
    assert "has 7 features" in run.error(*PREDICT, "test", "--first-index", 1 - zero_based)
    dump_svmlight_file(features, y, "test", zero_based=zero_based)
    assert "--first-index" in run.error(*PREDICT, "test")
    found = run(*PREDICT, "test", "--first-index", 1 - zero_based).predictions
    assert list(map(int, found)) == list(expected.predict(features))


def test_a_libsvm_feature_0_that_training_never_used_shifts_nothing(run):
    run(*TRAIN, saved("+1 1:1\n-1 2:1\n", "a.libsvm"))
    assert run(*PREDICT, saved("0 0:1 2:1\n0 1:1\n", "b.libsvm")).predictions == ["-1", "1"]
    assert "--first-index 1" in run.error(*PREDICT, saved("0 0:1\n0 1:1\n", "b.libsvm"))
    assert run(*PREDICT, "b.libsvm", "--first-index", 1).predictions[1] == "1"
    assert run(*PREDICT, "b.libsvm", "--first-index", 0).predictions == ["1", "-1"]
    assert "LABEL INDEX:VALUE" in run.error(*PREDICT, saved("+1 1:1\n-1 2\n", "b.libsvm"))
