"""Runs the command line within the test's process."""

import csv
import io
from typing import NamedTuple

import numpy as np
import pandas as pd

from adaboost_cpp._cli import main


class Command:
    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments):
        result = self.attempt(arguments)
        assert result.status == 0, result.errors
        return result

    def error(self, *arguments):
        """The one line that a failing command writes."""
        result = self.attempt(arguments)
        assert (result.status != 0, result.output) == (True, "")
        (line,) = result.errors.splitlines()
        assert line.startswith("adaboost-cpp: error: ")
        return line

    def attempt(self, arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return Result(status, *self._capture.readouterr())


class Result(NamedTuple):
    status: int
    output: str
    errors: str

    @property
    def rows(self):
        return list(csv.reader(io.StringIO(self.output, newline="")))

    @property
    def predictions(self):
        heading, *rows = self.rows
        return [row[heading.index("prediction")] for row in rows]


def customers(rows=80, seed=0):
    """Columns of each kind, with gaps. The target, "plan", depends on them all."""
    rng = np.random.default_rng(seed)
    days, city = rng.integers(900, size=rows), rng.integers(4, size=rows)
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, size=rows),
            "income": (rng.normal(size=rows) * 2000).round(2),
            "city": np.array(["Zürich", "New York", "NA", 'St. John; "NB", Canada'])[city],
            "joined": np.datetime64("2020-01-01") + days.astype("m8[D]"),
            "member": rng.random(rows) < 0.5,
        }
    )
    score = frame["age"] / 30 + frame["income"] / 2000 + city % 2 + days / 400 + frame["member"]
    frame["plan"] = np.where(score > score.median(), "gold", "basic")
    frame.loc[[3, 9], "income"] = np.nan
    frame.loc[[5], "city"] = None
    return frame
