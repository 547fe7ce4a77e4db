"""Times the model file, the exports and the command line, each beside a peer.

    python benchmarks/shipping.py [file] [exports] [command]

A ratio is the peer's time over ours. Needs the bench and test extras, skl2onnx and a C compiler.
"""

import ctypes
import pickle
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import ensemble, tree

from adaboost_cpp import AdaBoostClassifier, Model, load

_SCORE_ROWS = """
void score_rows(const double *x, long rows, double *out) {
  for (long k = 0; k < rows; ++k) model_predict_proba(x + k * MODEL_N_FEATURES, out + 2 * k);
}
"""
_PANDAS_SCRIPT = """
import pickle, sys, pandas
model = pickle.load(open(sys.argv[1], "rb"))
pandas.Series(model.predict(pandas.read_csv(sys.argv[2]).to_numpy())).to_csv(index=False)
"""
_LIGHTGBM_SCRIPT = """
import sys
sys.modules.update(dict.fromkeys(["sklearn", "pandas", "matplotlib", "dask", "pyarrow"]))
import lightgbm
lightgbm.Booster(model_file=sys.argv[1]).predict(sys.argv[2], data_has_header=True)
"""


def generate(rows: int, features: int = 20) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, features)).round(5)
    return X, (X[:, 0] + X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + rng.normal(size=rows) > 0) * 1


def fit_both(trees: int, depth: int, features: int = 20) -> tuple[Any, Any]:
    X, y = generate(1000, features)
    peer = ensemble.AdaBoostClassifier(
        tree.DecisionTreeClassifier(max_depth=depth), n_estimators=trees
    )
    return AdaBoostClassifier(n_estimators=trees, max_depth=depth).fit(X, y), peer.fit(X, y)


def best_time(job: Callable[[], object], repeats: int = 5) -> float:
    times = []
    while len(times) < repeats and sum(times) < 2:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def show(job: str, ours: float, peer: str, theirs: float) -> None:
    print(f"{job:42}{ours * 1e3:9.1f} ms   {peer:26}{theirs * 1e3:9.1f} ms{theirs / ours:8.1f}x")


def time_file(folder: Path, depth: int) -> None:
    ours, peer = fit_both(1000, depth, features=5)
    path, pickled = folder / "model.json", folder / "model.pickle"
    pickling = best_time(lambda: pickled.write_bytes(pickle.dumps(peer)))
    unpickling = best_time(lambda: pickle.loads(pickled.read_bytes()))
    saving, loading = best_time(lambda: ours.save(path), 20), best_time(lambda: load(path), 20)
    show(f"save 1,000 trees, depth {depth}", saving, "pickle scikit-learn's", pickling)
    show("load them", loading, "unpickle scikit-learn's", unpickling)
    show("save and load them", saving + loading, "unpickle scikit-learn's", unpickling)
    both = best_time(lambda: pickle.loads(pickle.dumps(ours)))
    show("pickle and unpickle them", both, "unpickle scikit-learn's", unpickling)


def time_exports(folder: Path, depth: int) -> None:
    import onnxruntime
    import skl2onnx

    ours, peer = fit_both(200, depth)
    X = generate(20_000)[0]
    narrow = X.astype(np.float32)
    convert = partial(skl2onnx.to_onnx, peer, narrow[:1], options={"zipmap": False})
    show(
        f"to_onnx, 200 trees, depth {depth}",
        best_time(ours.to_onnx),
        "skl2onnx",
        best_time(convert),
    )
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


def time_command(folder: Path, rows: int) -> None:
    import lightgbm
    import pyarrow.csv

    def process(*arguments: object) -> float:
        command = [sys.executable, *map(str, arguments)]
        return best_time(partial(subprocess.run, command, check=True, capture_output=True), 3)

    ours, peer = fit_both(200, 1)
    data, model = folder / "data.csv", folder / "model"
    columns = generate(rows)[0].T
    pyarrow.csv.write_csv(pyarrow.table({f"x{k}": x for k, x in enumerate(columns)}), data)
    ours.save(model)
    assert Model.load(model).n_estimators == 200
    own = process("-m", "adaboost_cpp", "predict", model, data)
    job = f"predict, {rows:,} rows of 20, whole process"
    model.write_bytes(pickle.dumps(peer))
    show(job, own, "pandas and scikit-learn", process("-c", _PANDAS_SCRIPT, model, data))
    stumps = {"objective": "binary", "num_leaves": 2, "verbose": -1}
    lightgbm.train(stumps, lightgbm.Dataset(*generate(1000)), 200).save_model(model)
    show(job, own, "LightGBM on the file", process("-c", _LIGHTGBM_SCRIPT, model, data))


def main() -> None:
    parts = {
        "file": (time_file, (1, 4)),
        "exports": (time_exports, (1, 4)),
        "command": (time_command, (100, 1_000_000)),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            measure, sizes = parts[name]
            for size in sizes:
                measure(Path(folder), size)


if __name__ == "__main__":
    main()
