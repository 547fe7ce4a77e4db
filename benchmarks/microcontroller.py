"""Flash and instructions of the C export on a Cortex-M4F, beside emlearn's.

    python benchmarks/microcontroller.py

Needs emlearn, and Debian's gcc-arm-none-eabi, libnewlib-arm-none-eabi and qemu-user. Each figure is
that of a program that labels rows, less that of the same program without the model.
"""

import subprocess
import tempfile
from pathlib import Path

import emlearn
import numpy as np
from report import header, row
from sklearn import ensemble
from sklearn.datasets import load_breast_cancer, load_wine

import adaboost_cpp

COMPILE = [
    *("arm-none-eabi-gcc", "-Os", "-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"),
    *("-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections", "-nostartfiles"),
    *("--specs=nosys.specs", f"-I{emlearn.includedir}"),
]
ROWS = 40
# It ends with Linux's exit call, whose status is the sum of the labels.
PROGRAM = """
#include "model.c"
const %(real)s rows[][%(features)d] = {%(rows)s};
__attribute__((noipa)) int label(const %(real)s *x) { return %(call)s; }
void _start(void) {
  int total = 0;
  for (int k = 0; k < %(count)d; ++k) total += label(rows[k]);
  __asm__ volatile("mov r0, %%0; mov r7, #1; svc 0" : : "r"(total) : "r0");
}
"""


def run(source: str, call: str, real: str, X: np.ndarray) -> np.ndarray:
    """Returns the bytes of flash, the instructions, and the sum of the labels."""
    rows = ",".join("{" + ",".join(map(float.hex, x)) + "}" for x in X.tolist())
    words = {"real": real, "call": call, "rows": rows, "count": len(X), "features": X.shape[1]}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "model.c").write_text(source)
        (folder / "main.c").write_text(PROGRAM % words)
        subprocess.run([*COMPILE, "main.c", "-o", "main"], cwd=folder, check=True)
        sizes = subprocess.check_output(["arm-none-eabi-size", "main"], cwd=folder).split()
        trace = ["qemu-arm", "-singlestep", "-d", "exec,nochain", "-D", "trace", "main"]
        status = subprocess.run(trace, cwd=folder, check=False).returncode
        steps = (folder / "trace").read_bytes().count(b"\n")
    return np.array([int(sizes[6]) + int(sizes[7]), steps, status])


def cost(model, source: str, call: str, real: str, X: np.ndarray) -> tuple[str, str]:
    flash, steps, total = run(source, call, real, X) - run("", "0", real, X)
    assert total == model.predict(X).sum()
    return f"{flash:,}", f"{steps / len(X):,.0f}"


def costs(load) -> dict[str, tuple[str, str]]:
    X, y = load(return_X_y=True)
    X = X.astype(np.float32)
    rows, found = X[np.random.default_rng(0).choice(len(X), ROWS)], {}
    options = {"n_estimators": 30, "max_depth": 5, "random_state": 0}
    for title, model in (
        ("200 stumps", adaboost_cpp.AdaBoostClassifier(n_estimators=200).fit(X, y)),
        ("Forest", adaboost_cpp.RandomForestClassifier(**options).fit(X, y)),
    ):
        for precision, real in (("float32", "float"), ("float64", "double")):
            source = model.to_c(precision=precision)
            found[f"{title}, {precision}"] = cost(model, source, "model_class_index(x)", real, rows)
    peer = ensemble.RandomForestClassifier(**options).fit(X, y)
    source = emlearn.convert(peer, method="inline", dtype="float").save(name="model")
    call = f"model_predict(x, {X.shape[1]})"
    return found | {"emlearn's forest": cost(peer, source, call, "float", rows)}


def main() -> None:
    header(
        "Model", "Breast cancer: flash, bytes", "Instructions", "Wine: flash, bytes", "Instructions"
    )
    cancer, wine = costs(load_breast_cancer), costs(load_wine)
    for title in cancer:
        row(title, *cancer[title], *wine[title])


if __name__ == "__main__":
    main()
