"""Times the model file, the exports and the command line, each beside a peer.

    python benchmarks/shipping.py [file] [exports] [predict] [train]

A ratio is the peer's time over ours. Needs the bench and test extras, skl2onnx and a C compiler.
"""

import ctypes
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import ensemble
from timing import best_time, sklearn_adaboost

from adaboost_cpp import AdaBoostClassifier, RandomForestClassifier, load

_SCORE_ROWS = """
void score_rows(const double *x, long rows, double *out) {
  for (long k = 0; k < rows; ++k) model_predict_proba(x + k * MODEL_N_FEATURES, out + 2 * k);
}
"""
# LightGBM starts quickest when it finds none of its optional packages.
_LIGHTGBM = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "pandas", "matplotlib", "dask", "pyarrow"]))
import lightgbm
"""
_STUMPS = {"objective": "binary", "num_leaves": 2, "verbose": -1}
_LIGHTGBM_PREDICT = f"""{_LIGHTGBM}
lightgbm.Booster(model_file=sys.argv[1]).predict(sys.argv[2], data_has_header=True)
"""
_LIGHTGBM_TRAIN = f"""{_LIGHTGBM}
rows = lightgbm.Dataset(sys.argv[2], params={{"header": True, "label_column": 0}})
lightgbm.train({_STUMPS}, rows, 200).save_model(sys.argv[1])
"""
# A child's peak starts at its parent's size, so a small process stands in between.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""
_TABLES = [(100, 20), (1_000_000, 20), (400, 10_000)]


def generate(rows: int, features: int = 20) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, features)).round(5)
    return X, (X[:, 0] + X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + rng.normal(size=rows) > 0) * 1


def fit_both(trees: int, depth: int | None, features: int = 20) -> tuple[str, Any, Any]:
    """Without a depth, forests."""
    if depth is None:
        X, y = generate(20_000, 5)
        peer = ensemble.RandomForestClassifier(trees, n_jobs=-1).fit(X, y)
        return f"a forest of {trees}", RandomForestClassifier(trees).fit(X, y), peer
    X, y = generate(1000, features)
    ours = AdaBoostClassifier(n_estimators=trees, max_depth=depth).fit(X, y)
    return f"{trees:,} trees of depth {depth}", ours, sklearn_adaboost(trees, depth).fit(X, y)


def show(job: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{job:42}{ours * 1e3:9.1f} ms   {peer:26}{theirs * 1e3:9.1f} ms{theirs / ours:8.1f}x")


def time_file(folder: Path, trees: int, depth: int | None) -> None:
    name, ours, peer = fit_both(trees, depth, features=5)
    path, pickled = folder / "model.json", folder / "model.pickle"
    pickling = best_time(lambda: pickled.write_bytes(pickle.dumps(peer)))
    unpickling = best_time(lambda: pickle.loads(pickled.read_bytes()))
    saving, loading = best_time(lambda: ours.save(path)), best_time(lambda: load(path))
    show(
        f"save {name} ({path.stat().st_size / 1e6:.2g} MB)",
        saving,
        "pickle scikit-learn's",
        pickling,
    )
    show("load them", loading, "unpickle scikit-learn's", unpickling)
    show("save and load them", saving + loading, "unpickle scikit-learn's", unpickling)
    both = best_time(lambda: pickle.loads(pickle.dumps(ours)))
    show("pickle and unpickle them", both, "unpickle scikit-learn's", unpickling)


def time_exports(folder: Path, trees: int, depth: int | None) -> None:
    import onnxruntime
    import skl2onnx

    name, ours, peer = fit_both(trees, depth)
    X = generate(20_000, ours.n_features_in_)[0]
    narrow = X.astype(np.float32)
    convert = partial(skl2onnx.to_onnx, peer, narrow[:1], options={"zipmap": False})
    converting = best_time(convert)
    show(f"to_onnx, {name}", best_time(ours.to_onnx), "skl2onnx", converting)
    show("to_c", best_time(ours.to_c), "skl2onnx", converting)
    if depth is None:
        return
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    own, other = (
        onnxruntime.InferenceSession(proto.SerializeToString(), options)
        for proto in (ours.to_onnx(), convert())
    )
    theirs = best_time(lambda: other.run(None, {"X": narrow}))
    running = best_time(lambda: own.run(None, {"X": X}))
    show("onnxruntime, 20,000 rows, one thread", running, "skl2onnx's graph", theirs)
    source, library = folder / f"model{depth}.c", folder / f"model{depth}.so"
    source.write_text(ours.to_c() + _SCORE_ROWS)
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    score, out = ctypes.CDLL(str(library)).score_rows, np.empty((len(X), 2))
    running = best_time(lambda: score(X.ctypes, ctypes.c_long(len(X)), out.ctypes))
    show("compiled C, the same rows", running, "skl2onnx's graph", theirs)


def process(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    return best_time(partial(subprocess.run, command, check=True, capture_output=True), 2, most=3)


def show_peak(data: Path, *arguments: object) -> None:
    command = [sys.executable, "-c", _PEAK, sys.executable, *map(str, arguments)]
    peak = int(subprocess.check_output(command))
    print(f"  peak memory {peak / 1e6:,.0f} MB, {peak / data.stat().st_size:.1f}x the file")


def write_csv(path: Path, X: Any) -> Path:
    import pyarrow.csv

    table = pyarrow.table({f"x{k}": x for k, x in enumerate(X.T)})
    # LightGBM takes no quotes around names.
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_header="none"))
    return path


def time_predict(folder: Path, rows: int, features: int) -> None:
    import lightgbm

    data, model = write_csv(folder / "data.csv", generate(rows, features)[0]), folder / "model"
    X, y = generate(1000, features)
    AdaBoostClassifier(n_estimators=200).fit(X, y).save(model)
    command = ("-m", "adaboost_cpp", "predict", model, data)
    own = process(*command)
    show_peak(data, *command)
    job = f"predict, {rows:,} x {features:,}, whole process"
    lightgbm.train(_STUMPS, lightgbm.Dataset(X, y), 200).save_model(model)
    show(job, own, "LightGBM on the file", process("-c", _LIGHTGBM_PREDICT, model, data))


def time_train(folder: Path, rows: int, features: int) -> None:
    X, y = generate(rows, features)
    data, model = write_csv(folder / "data.csv", np.column_stack([y, X])), folder / "model"
    command = ("-m", "adaboost_cpp", "train", data, "-o", model, "--target=0", "--n-estimators=200")
    own = process(*command)
    show_peak(data, *command)
    job = f"train, {rows:,} x {features:,}, whole process"
    show(job, own, "LightGBM on the file", process("-c", _LIGHTGBM_TRAIN, model, data))


def main() -> None:
    parts = {
        "file": (time_file, [(200, 1), (1000, 1), (1000, 4), (100, None)]),
        "exports": (time_exports, [(200, 1), (200, 4), (100, None)]),
        "predict": (time_predict, _TABLES),
        "train": (time_train, _TABLES),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            measure, sizes = parts[name]
            for size in sizes:
                measure(Path(folder), *size)


if __name__ == "__main__":
    main()
