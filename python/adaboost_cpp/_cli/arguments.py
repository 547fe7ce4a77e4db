"""The commands and their options."""

import argparse
import codecs
import contextlib
import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import NoReturn

from adaboost_cpp import __version__
from adaboost_cpp._cli.output import PROGRAM, tell

_DATA_HELP = "a CSV, TSV, Excel, Parquet or libsvm file, perhaps compressed; - is standard input"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        tell(f"error: {message}. See {self.prog} --help.")
        self.exit(2)


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog=PROGRAM, description="Train boosted trees and forests on files, and use them."
    )
    parser.add_argument("--version", action="version", version=f"{PROGRAM} {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_options in (
        ("train", "fit a model and save it", _train),
        ("predict", "write one prediction per row, as CSV", _predict),
        ("evaluate", "score a model on rows whose targets are known", _evaluate),
        ("inspect", "describe a saved model", _inspect),
        ("export", "turn a saved model into ONNX or C", _export),
    ):
        # An abbreviation would change its meaning when a later release adds an option.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        if name != "train":
            command.add_argument("model", metavar="MODEL", help="a saved model")
        # The options of train come from the estimators, which are slow to import.
        if name in arguments[:1]:
            add_options(command)
    options = parser.parse_args(arguments)
    if thousands := vars(options).get("thousands"):
        options.decimal = options.decimal or {",": ".", ".": ","}.get(thousands)
        if thousands == options.decimal:
            parser.error(f"--thousands and --decimal are both {thousands!r}")
    return options


def _train(parser: argparse.ArgumentParser) -> None:
    from adaboost_cpp._cli.parameters import add_parameters

    add = parser.add_argument
    add("data", metavar="DATA", help=_DATA_HELP)
    add("-o", "--output", metavar="MODEL", required=True, help="where to save the model")
    add("--target", metavar="COLUMN", help="a name, or a position from 0 (default: the last)")
    add(
        "--task",
        choices=["classification", "regression"],
        help="default: regression for numbers that have fractions or over 20 distinct values",
    )
    family = parser.add_mutually_exclusive_group().add_argument
    family("--forest", action="store_true", help="grow a random forest instead of AdaBoost")
    family("--gradient-boosting", action="store_true", help="use it instead of AdaBoost")
    family("--auto", action="store_true", help="gradient boosting, tuned by cross-validation")
    add("--groups", metavar="COLUMN", help="with --auto: rows that share a value stay in one fold")
    add("--weights", metavar="COLUMN", help="the rows' weights")
    add("--ignore", metavar="COLUMNS", action="append", default=[], help="not features: a,b,c")
    add("--keep-na", action="store_true", help="take NA in the target for a label")
    add("--validation", metavar="FILE", help="rows for calibration and --early-stopping")
    add("-q", "--quiet", action="store_true", help="show no progress and no summary")
    _reading(parser)
    add_parameters(parser)


def _predict(parser: argparse.ArgumentParser) -> None:
    _scoring(parser)
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add("--probabilities", action="store_true", help="add a column for each class")
    add("--keep", metavar="COLUMNS", action="append", default=[], help="copy these, such as an id")
    add("--verbatim", action="store_true", help="put no ' before text that looks like a formula")


def _evaluate(parser: argparse.ArgumentParser) -> None:
    _scoring(parser)
    parser.add_argument("--weights", metavar="COLUMN", help="the rows' weights")
    parser.add_argument("--json", action="store_true", help="write JSON")


def _inspect(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    add("--json", action="store_true", help="write JSON")
    add("--trees", action="store_true", help="write every tree as indented rules")


def _export(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", metavar="FILE", help="default: standard output")
    add("--format", choices=["onnx", "c"], help="default: by the ending of --output")
    add("--name", default="model", help="the prefix of the C identifiers (default: model)")
    add(
        "--precision",
        choices=["float64", "float32"],
        default="float64",
        help="of the C file; float32 suits microcontrollers (default: float64)",
    )


def _scoring(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", help=_DATA_HELP)
    add("--target", metavar="COLUMN", help="the column of true values (default: as in training)")
    add("--n-jobs", metavar="N", type=_threads, help="threads (default: every core)")
    _reading(parser)


def _reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading the data (by default, the content decides)"
    ).add_argument
    add("--format", choices=["csv", "parquet", "libsvm"])
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the first row names the columns",
    )
    add("--delimiter", metavar="CHAR", type=_character, help="a character, tab or space")
    add("--decimal", metavar="CHAR", choices=[".", ","], help="the decimal mark")
    add("--thousands", metavar="CHAR", type=_character, help="the mark between groups of digits")
    add("--date-format", metavar="FORMAT", type=_date_format, help="such as %%d/%%m/%%Y")
    add("--missing", metavar="TEXT", action="append", default=[], help="a mark for no value")
    add("--encoding", type=_encoding, help="such as cp1250")
    add("--sheet", metavar="NAME", help="of a workbook that has several")
    add("--case-sensitive", action="store_true", help="keep yes and Yes apart")
    add("--skip-rows", metavar="N", type=_count, default=0, help="lines above the table")
    add("--first-index", type=int, choices=[0, 1], help="of a libsvm file's features")


def _character(text: str) -> str:
    character = {"tab": "\t", "\\t": "\t", "space": " "}.get(text, text)
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not one ASCII character, tab or space")
    return character


def _encoding(text: str) -> str:
    try:
        "".encode(text)
        return codecs.lookup(text).name
    except LookupError:
        raise argparse.ArgumentTypeError(f"{text!r} is not a known encoding") from None


def _date_format(text: str) -> str:
    for short, full in {
        "F": "%Y-%m-%d",
        "T": "%H:%M:%S",
        "D": "%m/%d/%y",
        "R": "%H:%M",
        "e": "%d",
    }.items():
        text = text.replace(f"%{short}", full)
    # strptime passes over a field that it cannot place, such as a week without a weekday.
    with contextlib.suppress(ValueError, re.error):
        example = datetime(2024, 11, 23, 15, 4, 5, tzinfo=UTC).strftime(text)
        if datetime.strptime(example, text).strftime(text.replace("%Z", "UTC")) == example:
            return text
    raise argparse.ArgumentTypeError(f"{text!r} is no whole format for Python's strptime")


def _threads(text: str) -> int:
    if not re.fullmatch(r"-?[1-9]\d{0,8}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of threads")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)
