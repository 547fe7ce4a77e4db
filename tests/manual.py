"""The examples in docs/ that are not Python, and a shell to run them in."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def run(*command, **options):
    # The environment that has python, cmake and adaboost-cpp need not be active.
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    done = subprocess.run(
        command, capture_output=True, encoding="utf-8", env=os.environ | {"PATH": path}, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def run_shell(script, folder):
    if sys.platform == "win32":
        pytest.skip("The manual's commands are for a POSIX shell.")
    # -e alone would pass over a failure before &&.
    return run("bash", "-euc", script.replace(" && ", "\n"), cwd=folder)
