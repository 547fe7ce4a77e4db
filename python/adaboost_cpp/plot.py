"""Pictures of a fitted model. Needs matplotlib: ``pip install 'adaboost_cpp[plot]'``.

Each function draws on the Axes or Figure that it is given, or on a new one, and returns it.
"""

try:
    from adaboost_cpp._plots.curves import error_by_round, loss_by_round, margins
    from adaboost_cpp._plots.rounds import first_rounds
    from adaboost_cpp._plots.steps import step_functions
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"adaboost_cpp.plot needs {error.name}: pip install 'adaboost_cpp[plot]'", name=error.name
    ) from error

__all__ = ["error_by_round", "first_rounds", "loss_by_round", "margins", "step_functions"]
