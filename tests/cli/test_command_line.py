"""Each command gives what the Python interface gives, and fails in one line."""

import io
import json
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import Command, customers
from manual import blocks, run_shell
from sklearn import metrics

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, Model, load
from adaboost_cpp._forest import RandomForestClassifier, RandomForestRegressor

from support import assert_identical, run_python

TRAIN = ("train", "data.csv", "--output", "model.json")
PREDICT = ("predict", "model.json", "new.csv")
EVALUATE = ("evaluate", "model.json", "new.csv", "--json")
FRAME, NEW = customers(), customers(seed=1)
X, X_NEW = FRAME.drop(columns="plan"), NEW.drop(columns="plan")


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    FRAME.to_csv("data.csv", index=False)
    NEW.to_csv("new.csv", index=False)
    return Command(capsys)


@pytest.mark.parametrize(
    ("options", "parameters"),
    [
        ("", {}),
        (
            "--algorithm gentle --n-estimators 7 --learning-rate 0.5 --max-depth none "
            "--max-leaf-nodes 5 --max-features 0.5 --random-state 3",
            {"algorithm": "gentle", "n_estimators": 7, "learning_rate": 0.5, "max_depth": None}
            | {"max_leaf_nodes": 5, "max_features": 0.5, "random_state": 3},
        ),
        ("--early-stopping --random-state 0", {"early_stopping": True, "random_state": 0}),
        ("--class-weight gold=3,basic=0.5", {"class_weight": {"gold": 3, "basic": 0.5}}),
        ("--categorical-features age", {"categorical_features": [0]}),
    ],
)
def test_train_and_predict_match_the_estimator(run, options, parameters):
    summary = run(*TRAIN, "--target", "plan", *options.split()).errors
    assert "classification of column 'plan' into 'basic', 'gold': 80 rows, 5 features" in summary
    assert summary.endswith("'city'.\n")
    expected = AdaBoostClassifier(**parameters).fit(X, FRAME["plan"])
    assert_identical(load("model.json"), expected)
    assert load("model.json").get_params() == expected.get_params()
    assert run(*PREDICT).predictions == expected.predict(X_NEW).tolist()
    heading, *rows = run(*PREDICT, "--probabilities").rows
    assert heading == ["prediction", "probability_basic", "probability_gold"]
    assert [row[0] for row in rows] == expected.predict(X_NEW).tolist()
    assert [list(map(float, row[1:])) for row in rows] == expected.predict_proba(X_NEW).tolist()


@pytest.mark.parametrize(
    ("kind", "target"), [(RandomForestClassifier, "plan"), (RandomForestRegressor, "age")]
)
def test_forests_go_through_every_command(run, kind, target):
    options = f"--forest --n-estimators 9 --no-bootstrap --random-state 1 --target {target}"
    run(*TRAIN, *options.split())
    expected = kind(9, bootstrap=False, random_state=1).fit(
        FRAME.drop(columns=target), FRAME[target]
    )
    assert_identical(load("model.json"), expected)
    predicted = expected.predict(NEW.drop(columns=target))
    assert np.array(run(*PREDICT).predictions, dtype=predicted.dtype).tolist() == predicted.tolist()
    scores = json.loads(run(*EVALUATE).output)
    assert scores.get("r2", scores.get("accuracy")) == expected.score(
        NEW.drop(columns=target), NEW[target]
    )
    assert f"algorithm: {expected.model_.algorithm}\n" in run("inspect", "model.json").output
    assert run("export", "model.json", "--format", "c").output == expected.to_c()


def test_weights_ignored_columns_and_validation_rows_reach_the_estimator(run):
    run(*TRAIN, "--weights", "age", "--ignore", "member,3", "--validation", "new.csv")
    kept = ["income", "city"]
    expected = AdaBoostClassifier().fit(
        X[kept],
        FRAME["plan"],
        X["age"],
        X_val=NEW[kept],
        y_val=NEW["plan"],
        sample_weight_val=NEW["age"],
    )
    assert_identical(load("model.json"), expected)


def test_regression_predicts_and_scores_as_the_estimator(run):
    run(*TRAIN, "--target", "age", "--loss", "square", "--random-state", 0)
    expected = AdaBoostRegressor(loss="square", random_state=0).fit(
        FRAME.drop(columns="age"), FRAME["age"]
    )
    predicted = expected.predict(NEW.drop(columns="age"))
    assert list(map(float, run(*PREDICT).predictions)) == predicted.tolist()
    assert json.loads(run(*EVALUATE).output) == {
        "rows": 80,
        "r2": metrics.r2_score(NEW["age"], predicted),
        "rmse": metrics.root_mean_squared_error(NEW["age"], predicted),
        "mae": metrics.mean_absolute_error(NEW["age"], predicted),
    }


@pytest.mark.parametrize(
    ("labels", "options", "expected"),
    [
        (["-1.000000", "+1"], "", [-1, 1]),
        (["1.0e+00", "2.0e+00"], "", [1, 2]),
        (["007", "7", "NA"], "--keep-na", ["007", "7", "NA"]),
        (["1E3", "1000"], "", ["1000", "1E3"]),
        (["None", "null", "nan"], "", ["None", "nan", "null"]),
        (["9007199254740992", "9007199254740993"], "", ["9007199254740992", "9007199254740993"]),
        (["false", "true"], "", ["false", "true"]),
        (range(20), "", list(range(20))),
        (range(21), "", None),
        (range(21), "--task classification", list(range(21))),
        (range(21), "--algorithm samme", list(range(21))),
        ([0, 1], "--task regression", None),
        ([0, 1], "--loss linear", None),
        (["0.5", "1.50"], "", None),
        (["00.50", "01.25"], "", None),
        (["yes", "no", "none"], "", ["no", "none", "yes"]),
        (["a", "A"], "--case-sensitive", ["A", "a"]),
        (["0.5", "1.50"], "--task classification", ["0.5", "1.50"]),
        (["1", "2", "3+", "4 or more"], "--task classification", ["1", "2", "3+", "4 or more"]),
    ],
)
def test_the_target_decides_the_task_and_labels_keep_their_spelling(run, labels, options, expected):
    Path("data.csv").write_text("x,y\n" + "".join(f"{k},{y}\n" for k, y in enumerate(labels)))
    run(*TRAIN, "--max-depth", "none", *options.split())
    classes = Model.load("model.json").classes
    assert (classes if classes is None else classes.tolist()) == expected
    if expected:
        assert sorted(run("predict", "model.json", "data.csv").predictions) == sorted(
            map(str, expected)
        )
        assert "accuracy: 1\n" in run("evaluate", "model.json", "data.csv").output


def test_evaluate_gives_scikit_learns_scores(run):
    run(*TRAIN)
    model, truth, weights = load("model.json"), NEW["plan"], {"sample_weight": NEW["age"]}
    predicted, probabilities = model.predict(X_NEW), model.predict_proba(X_NEW)
    scores = json.loads(run(*EVALUATE, "--weights", "age").output)
    assert scores.pop("classes")[1] == pytest.approx(
        {
            "label": "gold",
            "rows": 40,
            "precision": metrics.precision_score(truth, predicted, pos_label="gold", **weights),
            "recall": metrics.recall_score(truth, predicted, pos_label="gold", **weights),
        }
    )
    assert scores == pytest.approx(
        {
            "rows": 80,
            "accuracy": metrics.accuracy_score(truth, predicted, **weights),
            "balanced_accuracy": metrics.balanced_accuracy_score(truth, predicted, **weights),
            "log_loss": metrics.log_loss(truth, probabilities, **weights),
            "roc_auc": metrics.roc_auc_score(truth, probabilities[:, 1], **weights),
        }
    )


def test_evaluate_says_when_labels_are_unknown_or_absent(run):
    run(*TRAIN)
    changed = NEW.assign(plan=NEW["plan"].replace("gold", "gold."))
    changed.to_csv("new.csv", index=False)
    result = run(*EVALUATE)
    assert "'gold.'" in result.errors and "40 such rows count as errors" in result.errors
    assert json.loads(result.output)["accuracy"] == load("model.json").score(X_NEW, changed["plan"])
    NEW.assign(plan=1).to_csv("new.csv", index=False)
    assert "none of the labels 'basic', 'gold'" in run.error(*EVALUATE)
    X_NEW.assign(id=1).to_csv("new.csv", index=False)
    assert "no column of true values" in run.error(*EVALUATE)


@pytest.mark.parametrize("labels", [[False, True], [1.0, 2.0], ["1", "2"], [b"a", b"b"]])
def test_a_model_from_python_is_evaluated_whatever_its_labels(run, labels):
    frame = pd.DataFrame({10: [0, 1], 20: [1, 0]})
    AdaBoostClassifier().fit(frame, labels).save("model.json")
    spelled = [label.decode() if isinstance(label, bytes) else label for label in labels]
    frame.assign(y=spelled)[["y", 20, 10]].to_csv("new.csv", index=False)
    assert json.loads(run(*EVALUATE).output)["accuracy"] == 1
    assert run(*PREDICT).predictions == list(map(str, spelled))


def test_text_that_a_spreadsheet_would_run_stays_text(run):
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx"]
    harmless = ["-1.5", "-", "a=b", 'a,"b"', "a;=1", "two\nlines", ""]
    frame = pd.DataFrame({"x": range(13)})
    AdaBoostClassifier(max_depth=None).fit(frame, risky + harmless).save("model.json")
    frame.assign(**{"=id": "=2"}).to_csv("new.csv", index=False)
    result = run(*PREDICT, "--keep", "=id")
    assert result.predictions == [f"'{label}" for label in risky] + harmless
    assert [row[0] for row in result.rows[:2]] == ["'=id", "'=2"]
    assert '"a;=1"' in result.output
    assert run(*PREDICT, "--verbatim").predictions == risky + harmless


def test_inspect_describes_the_model(run):
    run(*TRAIN, "--n-estimators", 9)
    facts, model = json.loads(run("inspect", "model.json", "--json").output), load("model.json")
    assert (facts["trees"], facts["classes"], facts["target"]) == (9, ["basic", "gold"], "plan")
    assert facts["parameters"] == model.get_params()
    shares = {row["feature"]: row["importance"] for row in facts["importances"]}
    assert [shares.get(name, 0) for name in X] == model.feature_importances_.tolist()
    assert "trees: 9\n" in run("inspect", "model.json").output
    assert run("inspect", "model.json", "--trees").output == model.to_text()


def test_export_writes_what_the_model_gives(run):
    run(*TRAIN)
    model = Model.load("model.json")
    run("export", "model.json", "--output", "model.onnx")
    assert Path("model.onnx").read_bytes() == model.to_onnx().SerializeToString()
    assert run("export", "model.json", "--format", "c", "--name", "a").output == model.to_c("a")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("", "required: COMMAND"),
        ("train data.csv", "required: -o/--output"),
        ("train absent.csv -o model.json", "absent.csv: No such file"),
        ("train data.csv -o absent/model.json", "absent/model.json: No such file"),
        ("train data.csv -o data.csv", "would overwrite data.csv"),
        ("train data.csv -o model.json --target plot", "'plot', but data.csv has no such column"),
        ("train data.csv -o model.json --target 6", "a position from 0 to 5"),
        ("train data.csv -o model.json --target income", "line 5: column 'income' is empty"),
        ("train data.csv -o model.json --task regression", "--task classification"),
        ("train data.csv -o model.json --n-estimators 0", "--n-estimators must be an integer"),
        ("train data.csv -o model.json --algorithm best", "--algorithm must be one of"),
        ("train data.csv -o model.json --loss square --criterion gini", "is an option for"),
        ("train data.csv -o model.json --class-weight silver=2", "'basic', 'gold'"),
        ("train data.csv -o model.json --weights plan", "also in --ignore or --weights"),
        ("train data.csv -o model.json --encoding rot13", "not a known encoding"),
        ("train data.csv -o model.json --max-samples 9", "--max-samples needs --forest"),
        ("train data.csv -o model.json --forest --validation new.csv", "does not go with --forest"),
        ("predict data.csv model.json", "Cannot load data.csv"),
        ("predict model.json model.json", "JSON, and not a table"),
        ("predict model.json new.csv -o model.json", "would overwrite"),
        ("predict model.json new.csv --target age", "one of the model's features"),
        ("predict model.json new.csv --n-jobs 0", "not a number of threads"),
        ("train data.csv -o model.json --categorical-features plan", "names the target"),
        ("train data.csv -o model.json --date-format %Y-%W", "no whole format"),
        ("train data.csv -o model.json --decimal , --thousands ,", "are both ','"),
        ("export model.json", "--format onnx or --format c"),
        ("export model.json -o a.c --name a-b", "name must be a letter"),
    ],
)
def test_a_mistake_gets_one_line_and_changes_no_file(run, command, message):
    run(*TRAIN, "--n-estimators", 2)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in run.error(*command.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("source", [[], {"unused": [9]}, {"missing": "x"}, {"target": []}])
def test_a_damaged_layout_is_refused(run, source):
    run(*TRAIN, "--n-estimators", 2)
    document = json.loads(Path("model.json").read_text())
    Path("model.json").write_text(json.dumps(document | {"source": source}))
    assert "'source' has a bad value" in run.error(*PREDICT)


def test_progress_is_shown_on_a_terminal_alone(run, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    assert "Boosting" not in run(*TRAIN).errors
    assert run(*TRAIN, "--quiet").errors == ""
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    run(*TRAIN)
    assert "50/50" in terminal.getvalue()
    assert load("model.json").verbose == 0


def test_train_imports_only_the_base_of_scikit_learn(run):
    program = (
        "import sys; from adaboost_cpp._cli import main; assert main() == 0;"
        "parts = {'tree', 'metrics', 'model_selection', 'dummy', 'ensemble'};"
        "print(sorted(part for part in parts if f'sklearn.{part}' in sys.modules))"
    )
    assert run_python("-c", program, *TRAIN).strip() == "[]"


def test_predict_reads_a_pipe_without_scikit_learn_or_pandas(run):
    run(*TRAIN)
    program = (
        "import sys; from adaboost_cpp._cli import main; main();"
        "assert not {'sklearn', 'scipy', 'pandas'} & set(sys.modules)"
    )
    text = Path("new.csv").read_text(encoding="utf-8")
    output = run_python("-c", program, "predict", "model.json", "-", input=text, encoding="utf-8")
    assert output == run(*PREDICT).output


@pytest.mark.skipif(
    not Path(sysconfig.get_path("scripts"), "adaboost-cpp").exists(), reason="It is not installed."
)
def test_the_manual_runs_in_a_shell(tmp_path):
    for seed, name in enumerate(["customers", "held_out", "new"]):
        frame = customers(seed=seed).rename_axis("id")
        frame.to_csv(tmp_path / f"{name}.csv", index=name == "new")
    printed = run_shell("".join(blocks("command-line.md", "sh")), tmp_path)
    assert "accuracy: " in printed and "importances:" in printed
    predicted, model = pd.read_csv(tmp_path / "predictions.csv"), load(tmp_path / "model.json")
    assert predicted["id"].tolist() == frame.index.tolist()
    assert predicted["prediction"].tolist() == model.predict(frame.drop(columns="plan")).tolist()
    assert (tmp_path / "model.onnx").read_bytes() == model.to_onnx().SerializeToString()


def test_training_needs_no_pandas(run):
    FRAME.to_csv("data.csv", index=False, header=False)
    run_python("-m", "adaboost_cpp", *TRAIN, "--validation", "data.csv")
    expected = AdaBoostClassifier().fit(X, FRAME["plan"], X_val=X, y_val=FRAME["plan"])
    assert_identical(load("model.json"), expected)
    assert Model.load("model.json").feature_names is None


def test_a_reader_that_leaves_early_gets_no_traceback(run):
    AdaBoostRegressor().fit([[0], [1]], [0.123456, 1.123456]).save("model.json")
    np.savetxt("new.csv", np.arange(50_000) % 2, fmt="%d")
    command = [sys.executable, "-m", "adaboost_cpp", *PREDICT]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"prediction\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)
