"""Runs a model's exports: in onnxruntime, and compiled as C."""

import ctypes
import os
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import onnx
import pytest
from onnx.reference import ReferenceEvaluator

STRICT_C = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Wshadow", "-Werror"]


class Answers(NamedTuple):
    predictions: list
    probabilities: np.ndarray | None = None
    scores: np.ndarray | None = None


def onnx_session(model):
    onnxruntime = pytest.importorskip("onnxruntime")
    proto = model.to_onnx()
    onnx.checker.check_model(proto, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def run_onnx(model, columns):
    """Each column is a float array, or a list of strings."""
    session = onnx_session(model)
    names = [given.name for given in session.get_inputs()]
    if len(session.get_inputs()[0].shape) == 2:
        columns = [np.column_stack(columns)]
    arrays = [np.array(part, dtype=object) if isinstance(part, list) else part for part in columns]
    first, *rest = session.run(None, dict(zip(names, arrays, strict=True)))
    return Answers(first.tolist(), *rest)


def run_reference(model, X):
    """onnx's own evaluator, which is plain Python and slow."""
    first, *rest = ReferenceEvaluator(model.to_onnx()).run(None, {"X": X})
    return Answers(first.tolist(), *rest)


def compile_c(*arguments):
    if sys.platform == "win32":
        pytest.skip("The exported C is compiled and loaded in the manner of POSIX.")
    command = [os.environ.get("CC", "cc"), *STRICT_C, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr[:3000]


def c_library(model, folder, precision="float64"):
    # Each library needs a path of its own, or the loader would hand back the first.
    source = folder / f"model{len(list(folder.iterdir()))}.c"
    source.write_text(model.to_c(precision=precision), encoding="ascii")
    flags = ["-Wdouble-promotion"] * (precision == "float32")
    compile_c("-shared", "-fPIC", "-nostdlib", *flags, source, "-o", source.with_suffix(".so"))
    return ctypes.CDLL(str(source.with_suffix(".so")))


def run_c(model, columns, folder, precision="float64"):
    library = c_library(model, folder, precision)
    real = np.ctypeslib.as_ctypes_type(precision)
    X = np.column_stack([_encode(library, k, column, real) for k, column in enumerate(columns)])
    rows = [row.ctypes for row in np.ascontiguousarray(X, dtype=precision)]
    if model.classes is None:
        library.model_predict.restype = real
        return Answers([library.model_predict(row) for row in rows])
    count = len(model.classes)
    probabilities = np.empty((len(X), count), precision)
    scores = np.empty((len(X), count if count > 2 else 1), precision)
    for k, row in enumerate(rows):
        library.model_predict_proba(row, probabilities[k].ctypes)
        library.model_raw_score(row, scores[k].ctypes)
    positions = [library.model_class_index(row) for row in rows]
    return Answers(model.classes[positions].tolist(), probabilities, scores)


def _encode(library, feature, column, real):
    if not isinstance(column, list):
        return column
    library.model_category.restype = real
    library.model_category.argtypes = [ctypes.c_size_t, ctypes.c_char_p, ctypes.c_size_t]
    return [library.model_category(feature, text, len(text)) for text in map(str.encode, column)]


def assert_exports_agree(model, X, folder, columns=None):
    if columns is None:
        columns = list(np.asarray(X, dtype=float).T)
    for answers in (run_onnx(model, columns), run_c(model, columns, folder)):
        if model.classes is None:
            np.testing.assert_allclose(answers.predictions, model.predict(X), rtol=1e-12, atol=0)
            continue
        assert answers.predictions == model.predict(X).tolist()
        assert model.classes[answers.probabilities.argmax(axis=1)].tolist() == answers.predictions
        np.testing.assert_allclose(
            answers.probabilities, model.predict_proba(X), rtol=1e-12, atol=1e-15
        )
        if answers.scores is not None:
            np.testing.assert_array_equal(answers.scores.ravel(), model.raw_score(X).ravel())
