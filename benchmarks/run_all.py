"""Every timing, through each interface: the estimators, Model, C++ and the command line.

    python benchmarks/run_all.py FOLDER

FOLDER holds the public tables that tasks.py names. Needs the package installed with its bench and
test extras, and OpenCV's C++ library.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from adaboost_cpp import get_cmake_dir

HERE = Path(__file__).parent


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    folder = parser.parse_args().folder
    scripts = [
        ["speed.py", "--data", folder],
        ["deep.py", "--data", folder],
        ["methods.py"],
        ["sweep.py"],
        ["corners.py"],
        ["overhead.py"],
        ["tables.py", folder],
        ["accuracy.py", folder, "lightgbm_time", "stopping_time"],
        ["gradient_boosting.py", folder, "speed", "monotonic"],
        ["categories.py", folder, "speed"],
        ["engines.py"],
        ["shipping.py"],
        ["inside.py", "explain"],
        ["inside.py", "forests"],
        ["views.py"],
        ["cluster.py"],
    ]
    commands = [[sys.executable, HERE / name, *rest] for name, *rest in scripts]
    with tempfile.TemporaryDirectory() as build:
        commands += [
            ["cmake", "-S", HERE / "cpp", "-B", build, f"-Dadaboost_cpp_DIR={get_cmake_dir()}"],
            ["cmake", "--build", build, "--parallel", "2"],
            [Path(build, "against_opencv")],
        ]
        for command in commands:
            print("\n$", *command, flush=True)
            subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
