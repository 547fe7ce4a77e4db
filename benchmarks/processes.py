"""Whole processes that train on a CSV file or predict from one: our command line, and its peers.

The label is a file's first column. All but LightGBM's predictions are written as CSV.
"""

import json
import subprocess
import sys
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.csv
from timing import best_time

# LightGBM starts quickest when it finds none of its optional packages.
_LIGHTGBM = """
import json, sys
sys.modules.update(dict.fromkeys(["sklearn", "pandas", "matplotlib", "dask", "pyarrow"]))
import lightgbm
"""
_LIGHTGBM_TRAIN = f"""{_LIGHTGBM}
parameters = json.loads(sys.argv[3]) | dict(header=True, label_column=0)
lightgbm.train(parameters, lightgbm.Dataset(sys.argv[2], params=parameters)).save_model(sys.argv[1])
"""
_LIGHTGBM_PREDICT = f"""{_LIGHTGBM}
lightgbm.Booster(model_file=sys.argv[1]).predict(sys.argv[2], data_has_header=True)
"""
_SKLEARN = """
import pathlib, pickle, sys
import pandas
path, rows = pathlib.Path(sys.argv[1]), pandas.read_csv(sys.argv[2])
model = pickle.loads(path.read_bytes())
"""
_SKLEARN_TRAIN = f"{_SKLEARN}path.write_bytes(pickle.dumps(model.fit(rows.iloc[:, 1:], rows.y)))"
_SKLEARN_PREDICT = f"{_SKLEARN}pandas.Series(model.predict(rows)).to_csv(sys.stdout, index=False)"


def write_csv(path: Path, columns: Any) -> Path:
    # LightGBM takes no quotes around names.
    options = pyarrow.csv.WriteOptions(quoting_header="none")
    pyarrow.csv.write_csv(pyarrow.table(columns), path, options)
    return path


def seconds(command: list[str], budget: float) -> float:
    run = partial(subprocess.run, command, check=True, capture_output=True)
    return best_time(run, budget, most=3)


def _python(*arguments: object) -> list[str]:
    return [sys.executable, *map(str, arguments)]


def our_train(model: Path, data: Path, options: dict[str, Any], *flags: str) -> list[str]:
    words = (f"--{name.replace('_', '-')}={value}".lower() for name, value in options.items())
    return _python("-m", "adaboost_cpp", "train", data, "-o", model, "--target=0", *words, *flags)


def our_predict(model: Path, data: Path) -> list[str]:
    return _python("-m", "adaboost_cpp", "predict", model, data)


def lightgbm_train(model: Path, data: Path, parameters: dict[str, Any]) -> list[str]:
    return _python("-c", _LIGHTGBM_TRAIN, model, data, json.dumps(parameters))


def lightgbm_predict(model: Path, data: Path) -> list[str]:
    return _python("-c", _LIGHTGBM_PREDICT, model, data)


def sklearn_train(model: Path, data: Path) -> list[str]:
    """`model` holds a pickled estimator, and gets the fitted one."""
    return _python("-c", _SKLEARN_TRAIN, model, data)


def sklearn_predict(model: Path, data: Path) -> list[str]:
    return _python("-c", _SKLEARN_PREDICT, model, data)
