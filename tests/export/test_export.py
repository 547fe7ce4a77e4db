"""onnxruntime and the compiled C give the model's own answers."""

import ctypes
import json
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from manual import blocks
from runners import (
    assert_exports_agree,
    c_library,
    compile_c,
    onnx_session,
    run_c,
    run_onnx,
    run_reference,
)
from sklearn.linear_model import LogisticRegression

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, Model
from adaboost_cpp._forest import RandomForestClassifier, RandomForestRegressor

from support import ALGORITHMS, estimator_for, messy, run_python, smooth

KINDS = [(name, classes) for name in ALGORITHMS for classes in (2, 4)] + [("r2", 0)]
ODD_VALUES = [np.nan, np.inf, -np.inf, -0.0, -1, 2.5, 1 + 1e-9, 33, 2**32 + 1, 1e300, 5e-324]
AWKWARD_TEXT = [
    "*/ int broken; /*",
    '"; int broken; "',
    "??/",
    "line\\\nbreak\r",
    "nul\0inside",
    "tail\\",
    "é猫😀1",
    "$name ${NAME} %s",
    "",
    "x" * 5000 + "'é",
]


def probes(model, X):
    """The rows, and copies with odd values and with values at and beside each threshold."""
    rng = np.random.default_rng(0)
    trees = model._trees
    nodes = rng.permutation(np.flatnonzero(trees["feature"] >= 0))[:100]
    parts = [X, np.where(rng.random(X.shape) < 0.4, rng.choice(ODD_VALUES, X.shape), X)]
    for direction in (-np.inf, None, np.inf):
        rows, values = X[rng.integers(len(X), size=len(nodes))], trees["threshold"][nodes]
        moved = values if direction is None else np.nextafter(values, direction)
        rows[np.arange(len(nodes)), trees["feature"][nodes]] = moved
        parts.append(rows)
    return np.vstack(parts)


def edited(estimator, folder, edit):
    estimator.save(folder / "model.json")
    document = json.loads((folder / "model.json").read_text())
    edit(document)
    (folder / "model.json").write_text(json.dumps(document))
    return Model.load(folder / "model.json")


@pytest.mark.parametrize(("algorithm", "classes"), KINDS)
@pytest.mark.parametrize(("depth", "categorical"), [(1, None), (4, [2, 7]), (None, [7])])
def test_every_algorithm_agrees(algorithm, classes, depth, categorical, tmp_path):
    X, y, weights = messy(300, classes, missing=True)
    estimator = estimator_for(
        algorithm,
        n_estimators=12,
        max_depth=depth,
        min_samples_leaf=2,
        categorical_features=categorical,
    )
    model = estimator.fit(X, y, weights).model_
    assert_exports_agree(model, probes(model, X), tmp_path)


@pytest.mark.parametrize("classes", [0, 1, 2, 4])
@pytest.mark.parametrize("depth", [2, None])
def test_forests_agree(classes, depth, tmp_path):
    X, y, weights = messy(300, classes, missing=True)
    kind = RandomForestClassifier if classes else RandomForestRegressor
    forest = kind(6, max_depth=depth, categorical_features=[2, 7], random_state=0)
    model = forest.fit(X, y, weights).model_
    assert_exports_agree(model, probes(model, X), tmp_path)


@pytest.mark.parametrize(
    ("algorithm", "y"), [("samme", [7] * 4), ("samme", [0, 1, 1, 1]), ("r2", [2.5] * 4)]
)
def test_lone_leaves_and_one_class_agree(algorithm, y, tmp_path):
    X = np.ones((4, 2))
    model = estimator_for(algorithm).fit(X, y).model_
    assert (model._trees["feature"] == -1).all()
    assert_exports_agree(model, probes(model, X), tmp_path)


@pytest.mark.parametrize("algorithm", ["gentle", "logit"])
def test_lone_leaves_among_other_trees_agree(algorithm, tmp_path):
    X, y = smooth(60, 1, classes=3)
    X = (X > 1.2) * 1.0
    estimator = estimator_for(algorithm, n_estimators=30, subsample=0.1, random_state=0)
    model = estimator.fit(X, y).model_
    assert set(np.diff(model._trees["tree_start"])) == {1, 3}
    assert_exports_agree(model, probes(model, X), tmp_path)


@pytest.mark.parametrize(("algorithm", "classes"), [("samme", 2), ("real", 3), ("r2", 0)])
@pytest.mark.parametrize("levels", [3, 16])
def test_splits_that_are_all_on_categories_agree(algorithm, classes, levels, tmp_path):
    X = np.random.default_rng(0).integers(levels, size=(600, 2)).astype(float)
    y = (X[:, 0] * 7 + X[:, 1] // 2) % (classes or 5)
    estimator = estimator_for(algorithm, n_estimators=4, max_depth=2, categorical_features=[0, 1])
    model = estimator.fit(X, y).model_
    rows = probes(model, X[:40])
    assert_exports_agree(model, rows, tmp_path)
    assert run_reference(model, rows).predictions == model.predict(rows).tolist()
    (trees,) = (node for node in model.to_onnx().graph.node if node.op_type == "TreeEnsemble")
    (modes,) = (each.t.raw_data for each in trees.attribute if each.name == "nodes_modes")
    assert set(modes) == {0, 6}, "older runtimes need a split on a threshold"


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs GCC")
@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("-fsingle-precision-constant", "without_single_precision_constants"),
        ("-funsafe-math-optimizations", "without -funsafe-math"),
        ("-freciprocal-math", "without -funsafe-math"),
        ("-ffinite-math-only", "without -ffast-math"),
    ],
)
def test_flags_that_change_answers_are_refused(flag, message, tmp_path):
    (tmp_path / "a.c").write_text(AdaBoostClassifier().fit([[0], [1]], [0, 1]).to_c())
    command = ["gcc", flag, "-fsyntax-only", tmp_path / "a.c"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode and message in done.stderr


@pytest.mark.skipif(not shutil.which("clang"), reason="needs Clang")
def test_clangs_unannounced_flags_change_nothing(tmp_path, monkeypatch):
    flags = ["-O2", "-fno-honor-nans", "-funsafe-math-optimizations"]
    monkeypatch.setenv("CC", "clang")
    monkeypatch.setattr("runners.STRICT_C", flags)
    X, y, _ = messy(300, 3, missing=True)
    model = AdaBoostClassifier(algorithm="real", max_depth=3, n_estimators=9).fit(X, y).model_
    assert_exports_agree(model, probes(model, X), tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="limits the address space")
def test_running_out_of_memory_is_a_memory_error():
    code = """
import resource, numpy as np, adaboost_cpp as ab
forest = ab.RandomForestClassifier(5, n_jobs=1).fit(np.arange(1500)[:, None], np.arange(1500) // 2)
forest.model_._predictor.contributions()
import adaboost_cpp._export.c_source, adaboost_cpp._export.onnx_model
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**23, resource.getrlimit(resource.RLIMIT_AS)[1]))
for export in (forest.to_c, forest.to_onnx):
    try:
        export()
    except MemoryError:
        print("no memory")
"""
    assert run_python("-c", code) == "no memory\n" * 2


def test_infinite_thresholds_agree(tmp_path):
    X = np.array([[-np.inf], [-1e308], [0], [np.inf], [np.nan]])
    model = AdaBoostClassifier(max_depth=None).fit(X, range(5)).model_
    assert {-np.inf, np.inf} <= set(model._trees["threshold"])
    assert_exports_agree(model, probes(model, X), tmp_path)


def chain(depth):
    """Each split peels off one row."""
    X = np.arange(depth + 1.0)[:, None]
    return AdaBoostClassifier(max_depth=None).fit(X, np.arange(depth + 1) % 2).model_, X[::50]


def test_the_deepest_tree_that_onnx_takes_agrees(tmp_path):
    assert_exports_agree(*chain(5000), tmp_path)


def test_a_deeper_tree_is_for_c_alone(tmp_path):
    model, X = chain(5001)
    with pytest.raises(ValueError, match="more than 5,000 levels"):
        model.to_onnx()
    assert run_c(model, list(X.T), tmp_path).predictions == model.predict(X).tolist()


@pytest.mark.parametrize(("algorithm", "classes"), [("samme", 2), ("samme", 3), ("r2", 0)])
@pytest.mark.parametrize("alpha", [[1.0] * 6, [0.1, 0.2, 0.3, 0.7, 0.4, 0.3 + 1e-14]])
def test_tied_votes_agree(algorithm, classes, alpha, tmp_path):
    X, y = smooth(400, classes=classes)
    estimator = estimator_for(algorithm, n_estimators=6, max_depth=2).fit(X, y)
    model = edited(estimator, tmp_path, lambda document: document["history"].update(alpha=alpha))
    if classes:
        best = np.sort(model.predict_proba(X))
        assert (best[:, -1] == best[:, -2]).any()
    assert_exports_agree(model, X, tmp_path)


@pytest.mark.parametrize("temperature", [1e-100, 40.0, 1e100])
def test_extreme_temperatures_agree(temperature, tmp_path):
    X, y = smooth(classes=3)
    model = edited(
        AdaBoostClassifier(n_estimators=9).fit(X, y),
        tmp_path,
        lambda document: document["history"].update(temperature=[temperature] * 9),
    )
    assert_exports_agree(model, X, tmp_path)


@pytest.mark.parametrize(
    "values", [np.arange(200), np.arange(200) * 80_000, np.arange(200) * 1e9 - 0.5 - 3e9]
)
def test_categories_that_are_numbers_stand_for_themselves(values, tmp_path):
    rng = np.random.default_rng(0)
    codes = rng.integers(200, size=(900, 2))
    y = rng.normal(size=200)[codes].sum(axis=1) > 0
    X = values[codes].astype(float)
    estimator = AdaBoostClassifier(n_estimators=8, max_depth=3, categorical_features=[0, 1])
    model = estimator.fit(X, y).model_
    odd = np.column_stack([ODD_VALUES, ODD_VALUES[::-1]])
    assert_exports_agree(model, np.vstack([X, X + 0.5, odd]), tmp_path)


@pytest.mark.parametrize("algorithm", ["samme", "gentle", "r2"])
def test_text_goes_in_as_text_and_times_as_microseconds(algorithm, tmp_path):
    rng = np.random.default_rng(0)
    word, day = rng.integers(len(AWKWARD_TEXT), size=400), rng.integers(100, size=400)
    frame = pd.DataFrame(
        {
            "label": np.array(AWKWARD_TEXT, dtype=object)[word],
            "value": np.datetime64("2020-01-01") + day.astype("m8[D]"),
            "unused": "same",
            "Concat_3": pd.Categorical(day % 5 - 2),
            "": rng.normal(size=400),
        }
    )
    y = (word + (day > 40) + (day % 5 == 1)) % 3
    model = estimator_for(algorithm, n_estimators=8, max_depth=5).fit(frame, y).model_
    frame.loc[:20, "label"], frame.loc[20:40, "label"] = "unseen", "nul"
    columns = [
        frame["label"].tolist(),
        frame["value"].to_numpy().astype("M8[us]").astype(float),
        frame["unused"].tolist(),
        frame["Concat_3"].to_numpy(dtype=float),
        frame[""].to_numpy(),
    ]
    assert_exports_agree(model, frame, tmp_path, columns)
    assert [given.name for given in onnx_session(model).get_inputs()][:4] == list(frame)[:4]


def test_a_text_feature_without_any_split_agrees(tmp_path):
    frame = pd.DataFrame({"word": ["a"] * 3})
    model = AdaBoostRegressor().fit(frame, [1, 2, 6]).model_
    assert_exports_agree(model, frame, tmp_path, [["a", "b", ""]])


def test_a_category_that_is_both_text_and_number_is_refused():
    frame = pd.DataFrame({"mixed": [1, "1", "a", "b", "c", "d"] * 40})
    estimator = AdaBoostClassifier(categorical_features=["mixed"], max_depth=None)
    with pytest.raises(ValueError, match="both 1 and '1'"):
        estimator.fit(frame, [0, 0, 1, 1, 1, 1] * 40).to_c()


@pytest.mark.parametrize(
    ("labels", "expected", "c_type"),
    [
        ([False, True], [False, True], ctypes.c_int),
        ([-(2**63), 2**63 - 1], [-(2**63), 2**63 - 1], ctypes.c_longlong),
        (np.array([1, 2**64 - 1], dtype=np.uint64), [1, 2**64 - 1], ctypes.c_ulonglong),
        (np.float32([-1, 1]), [-1.0, 1.0], ctypes.c_double),
        (["no", "sí"], ["no", "sí"], ctypes.c_char_p),
        ([b"no", b"yes"], ["no", "yes"], ctypes.c_char_p),
        (np.array(["2020-01", "2021-02"], dtype="M8[M]"), ["2020-01", "2021-02"], ctypes.c_char_p),
    ],
)
def test_labels_keep_their_values(labels, expected, c_type, tmp_path):
    X = np.array([[0.0], [1.0]])
    model = AdaBoostClassifier().fit(X, labels).model_
    found = run_onnx(model, [X[:, 0]]).predictions
    assert (found, type(found[0])) == (expected, type(expected[0]))
    predict = c_library(model, tmp_path).model_predict
    predict.restype = c_type
    found = [predict(row.ctypes) for row in X]
    assert [label.decode() if isinstance(label, bytes) else label for label in found] == expected


def test_names_and_labels_cannot_break_out_of_the_c_source(tmp_path):
    texts = sorted([*AWKWARD_TEXT, "lone\ud800"])
    frame = pd.DataFrame(np.eye(len(texts)), columns=pd.Index(texts, dtype=object))
    model = AdaBoostClassifier(max_depth=None).fit(frame, np.array(texts, dtype=object)).model_
    library = c_library(model, tmp_path)
    assert not hasattr(library, "broken")
    for table in ("model_labels", "model_feature_names"):
        addresses = (ctypes.c_void_p * len(texts)).in_dll(library, table)
        for address, text in zip(addresses, texts, strict=True):
            expected = text.encode(errors="surrogatepass") + b"\0"
            assert ctypes.string_at(address, len(expected)) == expected


def test_onnx_keeps_awkward_labels_and_refuses_invalid_unicode():
    X = np.arange(len(AWKWARD_TEXT), dtype=float)[:, None]
    model = AdaBoostClassifier(max_depth=None).fit(X, AWKWARD_TEXT)
    assert run_onnx(model, [X[:, 0]]).predictions == AWKWARD_TEXT
    with pytest.raises(ValueError, match="valid Unicode"):
        AdaBoostClassifier().fit([[0], [1]], ["a", "\ud800"]).to_onnx()


@pytest.mark.parametrize("algorithm", ["samme", "r2"])
def test_onnx_takes_any_number_of_rows(algorithm):
    X, y = smooth(classes=3)
    estimator = estimator_for(algorithm, n_estimators=5).fit(X, y)
    session = onnx_session(estimator)
    for rows in (0, 1):
        assert (
            session.run(None, {"X": X[:rows]})[0].tolist() == estimator.predict(X)[:rows].tolist()
        )


def test_two_optimised_models_link_into_one_program_without_libraries(tmp_path):
    X = [[0], [1], [2], [3]]
    (tmp_path / "a.c").write_text(AdaBoostClassifier().fit(X, list("nnyy")).to_c("kind"))
    (tmp_path / "b.c").write_text(AdaBoostRegressor().fit(X, [1, 1, 5, 5]).to_c("size"))
    (tmp_path / "main.c").write_text(
        '#define KIND_DECLARATIONS_ONLY\n#include "a.c"\n#include "b.c"\n#include <stdio.h>\n'
        "int main(void) {\n  const double x[KIND_N_FEATURES] = {2.5};\n"
        '  return printf("%s %g", kind_predict(x), size_predict(x)) < 0;\n}\n'
    )
    compile_c("-O2", tmp_path / "main.c", tmp_path / "a.c", "-o", tmp_path / "main")
    assert subprocess.check_output([tmp_path / "main"], text=True) == "y 5"
    with pytest.raises(AssertionError, match="without -ffast-math"):
        compile_c("-ffast-math", "-fsyntax-only", tmp_path / "a.c")


def test_the_manuals_c_program_gets_the_label_that_it_expects(tmp_path, monkeypatch):
    pytest.importorskip("onnxruntime")
    monkeypatch.chdir(tmp_path)
    exec("".join(blocks("export.md", "python")), {})
    (tmp_path / "main.c").write_text("".join(blocks("export.md", "c")))
    compile_c("main.c", "-o", "main")
    assert subprocess.run([tmp_path / "main"]).returncode == 0


@pytest.mark.parametrize("name", ["", "1st", "a b", "a;int b", "é", "a\n", None])
def test_a_c_name_must_be_an_identifier(name):
    with pytest.raises(ValueError, match="name must be a letter"):
        AdaBoostClassifier().fit([[0], [1]], [0, 1]).to_c(name)


@pytest.mark.parametrize("method", ["to_c", "to_onnx"])
def test_foreign_learners_are_refused(method):
    estimator = AdaBoostClassifier(LogisticRegression(), n_estimators=2).fit(*smooth())
    with pytest.raises(TypeError, match=f"{method} needs the built-in trees"):
        getattr(estimator, method)()
