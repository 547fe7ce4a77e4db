"""From raw scores to log odds."""

from collections.abc import Sequence

from adaboost_cpp._support.types import Floats


def link_factor(link: str, temperatures: Floats | Sequence[float] = ()) -> float:
    """What turns raw scores into log odds. The last temperature is that of the whole model."""
    return (2 if link == "half_logit" else 1) * float(temperatures[-1] if len(temperatures) else 1)
