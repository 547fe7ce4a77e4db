"""Prints every table of docs/performance.md. A script that fails does not stop the others.

    python benchmarks/run_all.py FOLDER [SCRIPT ...]

FOLDER holds the public tables that tasks.py names. The package must be installed, with its bench
and test extras. intel.py, microcontroller.py and cpp/CMakeLists.txt say what else they need.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from adaboost_cpp import get_cmake_dir

HERE = Path(__file__).parent


def jobs(folder: str, build: str) -> list[tuple[str, list[list]]]:
    """Each job's name and commands."""
    scripts = [
        ["speed.py", "--data", folder],
        ["deep.py", "--data", folder],
        ["interfaces.py"],
        ["sweep.py"],
        ["corners.py"],
        ["overhead.py"],
        ["tables.py", folder],
        ["categories.py", folder, "speed"],
        ["accuracy.py", folder, "stopping_time"],
        ["gradient_boosting.py", folder, "speed"],
        ["inside.py", "forests"],
        ["intel.py"],
        ["methods.py"],
        ["inside.py", "explain"],
        ["shipping.py"],
        ["microcontroller.py"],
        ["cluster.py"],
    ]
    cpp = [
        ["cmake", "-S", HERE / "cpp", "-B", build, f"-Dadaboost_cpp_DIR={get_cmake_dir()}"],
        ["cmake", "--build", build],
        [Path(build, "speed")],
    ]
    return [(name, [[sys.executable, HERE / name, *rest]]) for name, *rest in scripts] + [
        ("cpp", cpp)
    ]


def succeeds(commands: list[list]) -> bool:
    try:
        for command in commands:
            print("\n$", *command, flush=True)
            subprocess.run(command, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        print(error, flush=True)
        return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("scripts", nargs="*", help="such as deep.py or cpp; all by default")
    given, failed = parser.parse_args(), []
    with tempfile.TemporaryDirectory() as build:
        known = jobs(given.folder, build)
        if strangers := set(given.scripts) - {name for name, _ in known}:
            parser.error(f"there is no script {strangers.pop()!r}")
        for name, commands in known:
            if name in given.scripts or not given.scripts:
                start = time.perf_counter()
                if not succeeds(commands):
                    failed.append(name)
                print(f"\n{name} took {time.perf_counter() - start:.0f} s.", flush=True)
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
