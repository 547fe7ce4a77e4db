"""adaboost-cpp export."""

import argparse
import pathlib
import sys

from adaboost_cpp._cli.output import check_destination, deliver
from adaboost_cpp._model import Model

_SUFFIXES = {".onnx": "onnx", ".c": "c", ".h": "c"}


def run(options: argparse.Namespace) -> None:
    check_destination(options)
    form = options.format or _SUFFIXES.get(pathlib.PurePath(options.output or "").suffix.lower())
    if form is None:
        raise ValueError("Pass --format onnx or --format c, or an --output with such an ending.")
    if form == "onnx" and options.output is None and sys.stdout.isatty():
        raise ValueError("ONNX is binary. Pass --output.")
    if form == "onnx" and options.precision != "float64":
        raise ValueError("--precision is for C. The ONNX graph is always float64.")
    model = Model.load(options.model)
    if form == "c":
        content = model.to_c(options.name, precision=options.precision).encode()
    else:
        content = model.to_onnx().SerializeToString()
    deliver(content, options.output)
