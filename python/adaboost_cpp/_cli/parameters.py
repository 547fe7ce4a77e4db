"""The estimators' parameters as options, taken from their signatures and docstrings."""

import argparse
import contextlib
import inspect
import re
from typing import Any

from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor

ESTIMATORS = {"classification": AdaBoostClassifier, "regression": AdaBoostRegressor}
DEFAULTS = {task: kind().get_params() for task, kind in ESTIMATORS.items()}
_NAMES = [
    name
    for kind in ESTIMATORS.values()
    for name in inspect.signature(kind).parameters
    if name not in ("estimator", "warm_start", "verbose")
]
_OWN_FORMS: dict[str, dict[str, Any]] = {
    "categorical_features": {
        "metavar": "COLUMNS",
        "action": "append",
        "help": "columns to split as categories although they hold numbers: a,b,c",
    },
    "class_weight": {"metavar": "WEIGHTS", "help": "balanced, or LABEL=WEIGHT,LABEL=WEIGHT"},
}


def option_for(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_parameters(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the estimator's parameters (none stands for None)")
    for name in dict.fromkeys(_NAMES):
        form: dict[str, Any] = {"metavar": "VALUE", "type": _literal, "help": _help(name)}
        if any(defaults.get(name) is False for defaults in DEFAULTS.values()):
            form = {"action": "store_true", "help": form["help"]}
        group.add_argument(
            option_for(name), default=argparse.SUPPRESS, **_OWN_FORMS.get(name, form)
        )


def given_parameters(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in _NAMES}


def implied_task(given: dict[str, Any], task: str | None) -> str | None:
    """An option that only one estimator has chooses that estimator."""
    for name in given:
        tasks = [each for each, defaults in DEFAULTS.items() if name in defaults]
        if task is not None and task not in tasks:
            raise ValueError(f"{option_for(name)} is an option for {tasks[0]}, not for {task}.")
        task = tasks[0] if len(tasks) == 1 else task
    return task


def in_terms_of_options(message: str) -> str:
    """Reword an estimator's message for someone who gave options."""
    names = "|".join(_NAMES)
    compound = "|".join(name for name in _NAMES if "_" in name)
    message = re.sub(rf"^The '({names})' parameter", lambda found: option_for(found[1]), message)
    return re.sub(rf"(?<![\w'])({compound})\b", lambda found: option_for(found[1]), message)


def _literal(text: str) -> Any:
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(text)
    return None if text.lower() == "none" else text


def _help(name: str) -> str:
    entries = {}
    for task, kind in ESTIMATORS.items():
        found = re.search(rf"^{name} : (.*)\n((?:    .*\n)*)", inspect.getdoc(kind) or "", re.M)
        if found:
            entries[task] = found
    if not entries:
        return ""
    first = next(iter(entries.values()))
    values = {task: defaults[name] for task, defaults in DEFAULTS.items() if name in defaults}
    text = first[1]
    if len(set(values.values())) > 1:
        text += f" (regression: {values['regression']})"
    elif len(values) == 1:
        text += f" ({next(iter(values))} only)"
    return re.sub(r'[`"]', "", f"{text}. {first[2]}").replace("%", "%%")
