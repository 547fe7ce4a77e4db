"""The estimators' parameters as options, taken from their signatures and docstrings."""

import argparse
import contextlib
import inspect
import re
from collections.abc import Callable
from typing import Any

from adaboost_cpp import _core
from adaboost_cpp._auto_boost import AutoBoostClassifier, AutoBoostRegressor
from adaboost_cpp._classifier import AdaBoostClassifier
from adaboost_cpp._forest import RandomForestClassifier, RandomForestRegressor
from adaboost_cpp._gradient_boosting import GradientBoostingClassifier, GradientBoostingRegressor
from adaboost_cpp._regressor import AdaBoostRegressor

# By the option that chooses them.
_FAMILIES: dict[str, dict[str, Any]] = {
    "": {"classification": AdaBoostClassifier, "regression": AdaBoostRegressor},
    "forest": {"classification": RandomForestClassifier, "regression": RandomForestRegressor},
    "gradient_boosting": {
        "classification": GradientBoostingClassifier,
        "regression": GradientBoostingRegressor,
    },
    "auto": {"classification": AutoBoostClassifier, "regression": AutoBoostRegressor},
}
_DEFAULTS = {kind: kind().get_params() for own in _FAMILIES.values() for kind in own.values()}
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
    "monotonic_cst": {
        "metavar": "DIRECTIONS",
        "action": "append",
        "help": "columns that the prediction must rise or fall with: COLUMN=1,COLUMN=-1",
    },
    "interaction_cst": {
        "metavar": "COLUMNS",
        "action": "append",
        "help": "pairwise, no_interactions, or once for each group that may interact: a,b,c",
    },
    "cv": {"metavar": "N", "type": int, "help": "the most folds to use (--auto only; default: 5)"},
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


def given_constraints(
    given: dict[str, Any], features_of: Callable[[str, str], list[int]]
) -> dict[str, Any]:
    """`features_of` finds the positions in X of an option's columns."""
    found: dict[str, Any] = {}
    for text in given.get("monotonic_cst", ()):
        # A column's name may hold commas, but a direction ends each item.
        for item in re.sub(r"(=\s*[+-]?\d+\s*),", "\\1\0", text).split("\0"):
            columns, _, direction = item.rpartition("=")
            if not columns or direction.strip() not in ("-1", "0", "1", "+1"):
                raise ValueError(f"--monotonic-cst has {item!r}. It takes COLUMN=1 or COLUMN=-1.")
            features = features_of(columns, "--monotonic-cst")
            found.setdefault("monotonic_cst", {}).update(dict.fromkeys(features, int(direction)))
    if groups := given.get("interaction_cst"):
        found["interaction_cst"] = (
            groups[0]
            if groups in (["pairwise"], ["no_interactions"])
            else [features_of(group, "--interaction-cst") for group in groups]
        )
    return found


def _family(options: argparse.Namespace) -> str:
    return next((name for name in _FAMILIES if getattr(options, name, False)), "")


def estimators_for(options: argparse.Namespace) -> dict[str, Any]:
    return _FAMILIES[_family(options)]


def _families_with(name: str) -> list[str]:
    return [
        family
        for family, kinds in _FAMILIES.items()
        if any(name in _DEFAULTS[kind] for kind in kinds.values())
    ]


def implied_task(options: argparse.Namespace) -> str | None:
    """An option that only one of the two estimators has chooses that one."""
    task: str | None = options.task
    needs = {option_for(name): name for name in given_parameters(options)}
    if options.groups is not None:
        needs["--groups"] = "cv"
    if options.validation is not None:
        needs["--validation"] = "early_stopping"
    for option, name in needs.items():
        tasks = [each for each, kind in estimators_for(options).items() if name in _DEFAULTS[kind]]
        if not tasks and _family(options):
            raise ValueError(f"{option} does not go with {option_for(_family(options))}.")
        if not tasks:
            raise ValueError(
                f"{option} needs {' or '.join(map(option_for, _families_with(name)))}."
            )
        gradients = options.gradient_boosting or options.auto
        if gradients and name == "loss" and options.loss in _core.gradient_losses():
            option, tasks = f"--loss {options.loss}", [_core.gradient_losses()[options.loss][0]]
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
    entries = {
        kind: found for kind in owners if (found := entry.search(inspect.getdoc(kind) or ""))
    }
    if not entries:
        return ""
    first, notes = next(iter(entries.values())), []
    if "" not in (families := _families_with(name)):
        notes.append(f"{' or '.join(map(option_for, families))} only")
    if owners[0] in (AdaBoostRegressor, GradientBoostingRegressor):
        notes.append("regression only" if name != "loss" else "AdaBoost's regression")
    for kind, role in (
        (AdaBoostRegressor, "regression"),
        (RandomForestClassifier, "--forest"),
        (GradientBoostingClassifier, "--gradient-boosting"),
    ):
        if kind is GradientBoostingClassifier and name == "loss":
            notes.append(f"{role}: {', '.join(_core.gradient_losses())}")
        elif kind is GradientBoostingClassifier and entries.get(kind, first)[1] != first[1]:
            notes.append(f"{role}: {entries[kind][1]}")
        elif kind in owners and _DEFAULTS[kind][name] != _DEFAULTS[owners[0]][name]:
            notes.append(f"{role}: {_DEFAULTS[kind][name]}")
    text = first[1] + (f" ({'; '.join(notes)})" if notes else "")
    return re.sub(r'[`"]', "", f"{text}. {first[2]}").replace("%", "%%")
