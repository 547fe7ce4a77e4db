"""C++ programs, built against the installed package as the manual says, agree with Python."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from manual import ROOT, blocks, run, run_shell

import adaboost_cpp
from adaboost_cpp import (
    AdaBoostClassifier,
    Model,
    RandomForestClassifier,
    RandomForestRegressor,
    load,
)

from support import ALGORITHMS, assert_identical, estimator_for, messy, smooth

KEPT = ROOT / "tests" / "saved_models"

pytestmark = pytest.mark.skipif(
    Path(adaboost_cpp.get_include()).is_relative_to(ROOT / "python"),
    reason="Only an installed package has the C++ library.",
)


def manual_as_program():
    lines = "".join(blocks("cpp.md", "cpp")).splitlines(keepends=True)
    includes = [line for line in lines if line.startswith("#include")]
    return "".join([*includes, "int main() {\n", *(s for s in lines if s not in includes), "}\n"])


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    shutil.copytree(ROOT / "examples", folder / "examples")
    return folder


@pytest.fixture(scope="module")
def examples_output(clone):
    """Of the shell blocks that use the package. .ci/sanitizers covers the others."""
    scripts = [block for block in blocks("cpp.md", "sh") if "import adaboost_cpp" in block]
    settings = "export CMAKE_BUILD_PARALLEL_LEVEL=2 CXXFLAGS='-Wall -Wextra -Wpedantic -Werror'\n"
    return run_shell(settings + "".join(scripts), clone)


@pytest.fixture(scope="module")
def json_programs(clone, examples_output):
    folder = clone / "build" / "example"
    if not (folder / "predict_rows").exists():
        pytest.skip("nlohmann/json is not installed.")
    (clone / "predict_rows").symlink_to(folder / "predict_rows")
    (clone / "manual.cpp").write_text(manual_as_program(), "utf-8")
    (clone / "manual.cmake").write_text("".join(blocks("cpp.md", "cmake")), "utf-8")
    package = f"-Dadaboost_cpp_DIR={adaboost_cpp.get_cmake_dir()}"
    version = f"-DVERSION={adaboost_cpp.__version__}"
    run("cmake", "-S", ROOT / "cpp/tests/installed", "-B", clone, package, version)
    run("cmake", "--build", clone, "--parallel", "2")
    return clone


def mixed_frame(rows, classes, seed):
    numbers, y = smooth(rows, 5, classes, seed)
    rng = np.random.default_rng(seed)
    cities = np.array(["Oslo", "Köln", "東京", '"\\\n', "\U0001f332", f"only in {seed}"])
    frame = pd.DataFrame(
        {
            "city": cities[np.digitize(numbers[:, 0], [-1, -0.5, 0, 0.5, 1.5])],
            "größe": numbers[:, 1],
            "size": pd.Categorical(np.round(numbers[:, 2] * 2) / 2),
            "code": pd.Categorical(np.digitize(numbers[:, 4], [-1, 0, 1])),
            "when": pd.to_datetime(np.round(numbers[:, 4] * 1e3), unit="s"),
        }
    )
    labels = np.array(["no", "yes", "ñ"])[y] if classes else y
    return frame.mask(rng.random(frame.shape) < 0.1), labels


def json_rows(frame):
    micros = (frame["when"] - pd.Timestamp(0)) / pd.Timedelta(microseconds=1)
    cells = frame.assign(when=micros).astype(object)
    return cells.where(cells.notna(), None).to_dict("records")


def predict_in_cpp(programs, path, rows):
    lines = run(programs / "predict_rows", path, input="\n".join(map(json.dumps, rows)))
    return pd.DataFrame(map(json.loads, lines.split("\n")[:-1])).to_dict("list")


def write_in_cpp(programs, output, **request):
    run(programs / "write_model", input=json.dumps(request | {"output": str(output)}))
    return output


def assert_cpp_agrees(programs, estimator, frame, path):
    estimator.save(path)
    answers = predict_in_cpp(programs, path, json_rows(frame))
    assert answers["prediction"] == estimator.predict(frame).tolist()
    scores = estimator.model_.raw_score(frame).reshape(len(frame), -1)
    np.testing.assert_allclose(answers["raw_score"], scores, rtol=0, atol=1e-9)
    if hasattr(estimator, "classes_"):
        probabilities = estimator.predict_proba(frame)
        np.testing.assert_allclose(answers["probabilities"], probabilities, rtol=0, atol=1e-9)


def test_the_example_trains_and_predicts_with_cmake_and_without(examples_output):
    with_cmake, without = re.findall(r"test accuracy: (\S+)", examples_output)
    assert float(with_cmake) == float(without) > 0.95


@pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("pkg-config"), reason="no pkg-config"
)
def test_pkg_config_builds_a_program_that_knows_its_version(tmp_path):
    file = Path(adaboost_cpp.get_include()).parent / "lib/pkgconfig/adaboost_cpp.pc"
    (tmp_path / "main.cpp").write_text(
        "#include <adaboost_cpp/adaboost_cpp.hpp>\n#include <cstdio>\nint main() {\n"
        '  std::printf("%d.%d.%d", ADABOOST_CPP_VERSION_MAJOR, ADABOOST_CPP_VERSION_MINOR,\n'
        "              ADABOOST_CPP_VERSION_PATCH);\n"
        "  return adaboost_cpp::gradient_losses().empty();\n}\n"
    )
    options = shlex.split(run("pkg-config", "--cflags", "--libs", file))
    run("c++", "-std=c++17", "main.cpp", *options, "-o", "main", cwd=tmp_path)
    assert run(tmp_path / "main") == adaboost_cpp.__version__
    assert run("pkg-config", "--modversion", file).strip() == adaboost_cpp.__version__


@pytest.mark.parametrize("step", [-1, 0, 1])
def test_find_package_takes_only_the_same_minor_release(step, tmp_path):
    major, minor = map(int, adaboost_cpp.__version__.split(".")[:2])
    (tmp_path / "ask.cmake").write_text(
        f"set(PACKAGE_FIND_VERSION {major}.{minor + step})\n"
        f"set(PACKAGE_FIND_VERSION_MAJOR {major})\n"
        f"set(PACKAGE_FIND_VERSION_MINOR {minor + step})\n"
        f"include([[{adaboost_cpp.get_cmake_dir()}/adaboost_cpp-config-version.cmake]])\n"
        'message(STATUS "${PACKAGE_VERSION_COMPATIBLE}")\n'
    )
    assert ("TRUE" in run("cmake", "-P", tmp_path / "ask.cmake")) == (step == 0)


def test_get_include_has_every_header():
    def headers(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.hpp")}

    assert headers(Path(adaboost_cpp.get_include())) == headers(ROOT / "cpp/include")


def test_the_manual_runs_and_python_reads_its_model(json_programs, tmp_path):
    assert run(json_programs / "my_program", cwd=tmp_path).endswith('"yes"\n')
    row = pd.DataFrame({"age": [44], "city": ["Oslo"]})
    assert load(tmp_path / "model.json").predict(row).tolist() == ["yes"]


@pytest.mark.parametrize("depth", [1, 4])
@pytest.mark.parametrize(
    ("algorithm", "classes"), [(name, k) for name in ALGORITHMS for k in (2, 3)] + [("r2", 0)]
)
def test_cpp_gives_the_estimators_answers(json_programs, tmp_path, algorithm, classes, depth):
    estimator = estimator_for(algorithm, n_estimators=15, max_depth=depth)
    estimator.fit(*mixed_frame(300, classes, seed=0))
    unseen, _ = mixed_frame(100, classes, seed=1)
    assert_cpp_agrees(json_programs, estimator, unseen, tmp_path / "model.json")


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_cpp_gives_a_forests_answers(json_programs, tmp_path, classes):
    kind = RandomForestClassifier if classes else RandomForestRegressor
    forest = kind(n_estimators=10, random_state=0).fit(*mixed_frame(300, classes, seed=0))
    unseen, _ = mixed_frame(100, classes, seed=1)
    assert_cpp_agrees(json_programs, forest, unseen, tmp_path / "model.json")
    path = write_in_cpp(json_programs, tmp_path / "cpp.json", rebuild=str(tmp_path / "model.json"))
    np.testing.assert_array_equal(load(path).predict(unseen), forest.predict(unseen))


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "r2"])
def test_cpp_trains_pythons_model_and_python_loads_it(json_programs, tmp_path, algorithm):
    X, y, _ = messy(classes=0 if algorithm == "r2" else 3, missing=True)
    options = {"algorithm": algorithm, "n_estimators": 10, "max_depth": 3}
    rows = np.where(np.isnan(X), None, X).tolist()
    request = options | {"X": rows, "y": y.tolist(), "categorical": [2, 7], "labels": []}
    loaded = load(write_in_cpp(json_programs, tmp_path / "model.json", **request))
    expected = estimator_for(**options, categorical_features=[2, 7]).fit(X, y)
    assert_identical(loaded, expected)
    np.testing.assert_array_equal(loaded.predict(X), expected.predict(X))


@pytest.mark.parametrize(
    "labels", [["a", "é"], [False, True], [-(2**63), 2**63 - 1], [-1, 2**64 - 1], [1, 2.5]]
)
def test_labels_given_in_cpp_reach_python(json_programs, tmp_path, labels):
    request = {"algorithm": "samme", "n_estimators": 1, "max_depth": 1, "categorical": []}
    request |= {"X": [[0], [1]], "y": [0, 1], "labels": labels}
    path = write_in_cpp(json_programs, tmp_path / "model.json", **request)
    assert Model.load(path).predict([[0], [1]]).tolist() == labels


@pytest.mark.parametrize("dtype", ["int8", "uint64", "float32", "bool", "S1", "M8[D]", "str"])
def test_the_labels_type_survives_a_trip_through_cpp(json_programs, tmp_path, dtype):
    X, y = smooth(50)
    estimator = AdaBoostClassifier(n_estimators=3).fit(X, y.astype(dtype))
    estimator.save(tmp_path / "python.json")
    path = write_in_cpp(json_programs, tmp_path / "cpp.json", rebuild=str(tmp_path / "python.json"))
    predicted = load(path).predict(X)
    np.testing.assert_array_equal(predicted, estimator.predict(X))
    assert predicted.dtype.kind == np.dtype(dtype).kind


@pytest.mark.parametrize("answers", sorted(KEPT.glob("*.answers.json")), ids=lambda path: path.name)
def test_every_kept_model_gives_its_answers_in_cpp(json_programs, tmp_path, answers):
    kept = KEPT / answers.name.replace(".answers", "")
    rows = list(zip(*json.loads((KEPT / "rows.json").read_bytes()).values(), strict=True))
    expected = json.loads(answers.read_bytes())
    for path in (kept, write_in_cpp(json_programs, tmp_path / "model.json", rebuild=str(kept))):
        found = predict_in_cpp(json_programs, path, rows)
        if "raw_score" in expected:
            scores = np.ravel(expected["raw_score"])
            np.testing.assert_allclose(np.ravel(found["raw_score"]), scores, rtol=0, atol=1e-9)
        if "predict_proba" not in expected:
            np.testing.assert_allclose(found["prediction"], expected["predict"], rtol=0, atol=1e-9)
        else:
            assert found["prediction"] == expected["predict"]
            np.testing.assert_allclose(found["probabilities"], expected["predict_proba"], atol=1e-9)
