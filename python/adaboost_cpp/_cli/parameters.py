"""The estimators' parameters as options, taken from their signatures and docstrings."""

import argparse
import contextlib
import inspect
import re
from typing import Any

from adaboost_cpp._classifier import AdaBoostClassifier
from adaboost_cpp._forest import RandomForestClassifier, RandomForestRegressor
from adaboost_cpp._regressor import AdaBoostRegressor

_BOOSTING = {"classification": AdaBoostClassifier, "regression": AdaBoostRegressor}
_FORESTS = {"classification": RandomForestClassifier, "regression": RandomForestRegressor}
_DEFAULTS = {kind: kind().get_params() for kind in (*_BOOSTING.values(), *_FORESTS.values())}
_NAMES = [
    name
    for kind in _DEFAULTS
    for name in inspect.signature(kind).parameters
    if name not in ("estimator", "warm_start", "verbose", "oob_score")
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
        if any(isinstance(defaults.get(name), bool) for defaults in _DEFAULTS.values()):
            form = {"action": argparse.BooleanOptionalAction, "help": form["help"]}
        group.add_argument(
            option_for(name), default=argparse.SUPPRESS, **_OWN_FORMS.get(name, form)
        )


def given_parameters(options: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name, value in vars(options).items() if name in _NAMES}


def estimators_for(options: argparse.Namespace) -> dict[str, Any]:
    return _FORESTS if options.forest else _BOOSTING


def implied_task(options: argparse.Namespace) -> str | None:
    """An option that only one of the two estimators has chooses that one."""
    task: str | None = options.task
    needs = {option_for(name): name for name in given_parameters(options)}
    if options.validation is not None:
        needs["--validation"] = "early_stopping"
    for option, name in needs.items():
        tasks = [each for each, kind in estimators_for(options).items() if name in _DEFAULTS[kind]]
        if not tasks:
            raise ValueError(
                f"{option} {'does not go with' if options.forest else 'needs'} --forest."
            )
        if task is not None and task not in tasks:
            raise ValueError(f"{option} is an option for {tasks[0]}, not for {task}.")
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
    owners = [kind for kind, defaults in _DEFAULTS.items() if name in defaults]
    entry = re.compile(rf"^{name} : (.*)\n((?:    .*\n)*)", re.M)
    found = next(filter(None, (entry.search(inspect.getdoc(kind) or "") for kind in owners)), None)
    if found is None:
        return ""
    notes = []
    for kind, role in ((AdaBoostRegressor, "regression"), (RandomForestClassifier, "--forest")):
        if kind is owners[0]:
            notes.append(f"{role} only")
        elif kind in owners and _DEFAULTS[kind][name] != _DEFAULTS[owners[0]][name]:
            notes.append(f"{role}: {_DEFAULTS[kind][name]}")
    text = found[1] + (f" ({'; '.join(notes)})" if notes else "")
    return re.sub(r'[`"]', "", f"{text}. {found[2]}").replace("%", "%%")
