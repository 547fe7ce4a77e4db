"""Times the model file, the exports and the command line, each beside a peer.

    python benchmarks/shipping.py [file] [exports] [commands]

Needs the bench and test extras, and a C compiler.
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
import processes
from report import header, row, show
from sklearn import ensemble
from timing import best_time, sklearn_adaboost

from adaboost_cpp import AdaBoostClassifier, RandomForestClassifier, load

_SCORE_ROWS = """
void score_rows(const double *x, long rows, double *out) {
  for (long k = 0; k < rows; ++k) model_predict_proba(x + k * MODEL_N_FEATURES, out + 2 * k);
}
"""
_STUMPS = {"objective": "binary", "num_leaves": 2, "num_iterations": 200, "verbose": -1}
# A child's peak starts at its parent's size, so a small process stands in between.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)
"""


def generate(rows: int, features: int = 20) -> tuple[Any, Any]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, features)).round(5)
    return X, (X[:, 0] + X[:, 1] * X[:, 2] + np.sin(2 * X[:, 3]) + rng.normal(size=rows) > 0) * 1


def fit_both(trees: int, depth: int | None, features: int = 20) -> tuple[str, Any, Any]:
    """Without a depth, forests."""
    if depth is None:
        X, y = generate(20_000, 5)
        peer = ensemble.RandomForestClassifier(trees, n_jobs=-1).fit(X, y)
        return (
            f"A forest of {trees} trees on 20,000 rows",
            RandomForestClassifier(trees).fit(X, y),
            peer,
        )
    X, y = generate(1000, features)
    ours = AdaBoostClassifier(n_estimators=trees, max_depth=depth).fit(X, y)
    kind = "stumps" if depth == 1 else f"trees of depth {depth}"
    return f"{trees:,} {kind}", ours, sklearn_adaboost(trees, depth).fit(X, y)


def size_of(path: Path) -> str:
    size = path.stat().st_size
    return f"{size / 1e6:.3g} MB" if size > 1e6 else f"{size / 1e3:.0f} kB"


def timed(*jobs: Any) -> list[str]:
    return [show(best_time(job, budget=0.3)) for job in jobs]


def time_file(folder: Path, trees: int, depth: int | None) -> None:
    name, ours, peer = fit_both(trees, depth, features=5)
    path, pickled = folder / "model.json", folder / "model.pickle"
    times = timed(
        lambda: ours.save(path),
        lambda: load(path),
        lambda: pickle.loads(pickle.dumps(ours)),
        lambda: pickled.write_bytes(pickle.dumps(peer)),
        lambda: pickle.loads(pickled.read_bytes()),
    )
    row(name, size_of(path), *times)


def time_exports(folder: Path, trees: int, depth: int | None) -> None:
    import onnxruntime
    import skl2onnx

    name, ours, peer = fit_both(trees, depth)
    X = generate(20_000, ours.n_features_in_)[0]
    narrow = X.astype(np.float32)
    convert = partial(skl2onnx.to_onnx, peer, narrow[:1], options={"zipmap": False})
    writing = timed(ours.to_onnx, ours.to_c, convert)
    if depth is None:
        row(name, *writing, "", "", "")
        return
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    own, other = (
        onnxruntime.InferenceSession(proto.SerializeToString(), options)
        for proto in (ours.to_onnx(), convert())
    )
    source, library = folder / f"model{depth}.c", folder / f"model{depth}.so"
    source.write_text(ours.to_c() + _SCORE_ROWS)
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", source, "-o", library], check=True)
    score, out = ctypes.CDLL(str(library)).score_rows, np.empty((len(X), 2))
    running = timed(
        lambda: own.run(None, {"X": X}),
        lambda: score(X.ctypes, ctypes.c_long(len(X)), out.ctypes),
        lambda: other.run(None, {"X": narrow}),
    )
    row(name, *writing, *running)


def with_peak(command: list[str]) -> str:
    peak = int(subprocess.check_output([sys.executable, "-c", _PEAK, *command]))
    return f"{show(processes.seconds(command, budget=2))} ({peak / 1e6:,.0f} MB)"


def time_commands(folder: Path, rows: int, features: int) -> None:
    X, y = generate(rows, features)
    columns = {f"x{k}": x for k, x in enumerate(X.T)}
    labelled = processes.write_csv(folder / "labelled.csv", {"y": y} | columns)
    new, ours, theirs = processes.write_csv(folder / "new.csv", columns), folder / "a", folder / "b"
    train = with_peak(processes.our_train(ours, labelled, {"n_estimators": 200}))
    peer_train = processes.seconds(processes.lightgbm_train(theirs, labelled, _STUMPS), budget=2)
    predict = with_peak(processes.our_predict(ours, new))
    peer_predict = processes.seconds(processes.lightgbm_predict(theirs, new), budget=2)
    row(
        f"{rows:,} x {features:,}",
        size_of(new),
        predict,
        show(peer_predict),
        train,
        show(peer_train),
    )


def main() -> None:
    parts = {
        "exports": (
            time_exports,
            [(200, 1), (200, 4), (100, None)],
            "Model | `to_onnx` | `to_c` | skl2onnx | onnxruntime | C, with `gcc -O2` | "
            "skl2onnx's graph",
        ),
        "file": (
            time_file,
            [(200, 1), (1000, 4), (100, None)],
            "Model | File | `save` | `load` | Pickle and unpickle, in memory | "
            "scikit-learn: pickle | scikit-learn: unpickle",
        ),
        "commands": (
            time_commands,
            [(100, 20), (1_000_000, 20), (400, 10_000)],
            "Rows x columns | File | `predict` | LightGBM | `train` | LightGBM",
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            measure, sizes, titles = parts[name]
            header(*titles.split(" | "))
            for size in sizes:
                measure(Path(folder), *size)


if __name__ == "__main__":
    main()
