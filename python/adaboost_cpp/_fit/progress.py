"""The progress bar. It shows the current score, and at the end why the fit stopped."""

from types import TracebackType
from typing import Any

_REASONS = {
    "n_estimators": "all rounds ran",
    "perfect_learner": "a learner made no error",
    "no_better_than_chance": "no learner beats chance",
    "zero_training_error": "no training error is left",
    "weight_overflow": "the weights would overflow",
    "early_stopping": "the held-out score stalled",
    "best_prefix": "later rounds raised the error",
}


class Progress:
    """Does nothing unless `shown`."""

    def __init__(self, shown: bool, unit: str = "round") -> None:
        self._shown, self._unit, self._score = shown, unit, ""
        self._bar: Any = None

    def __enter__(self) -> Progress:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._close()

    def _close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def start(self, title: str, total: int | None = None) -> None:
        if self._shown:
            from tqdm.auto import tqdm

            self._close()
            self._bar = tqdm(total=total, desc=title, unit=self._unit)

    @property
    def on_round(self) -> Progress | None:
        """For the core, which takes no lock after a round if this is None."""
        return self if self._shown else None

    def __call__(self, name: str | None = None, score: float = 0) -> None:
        self._show(self._bar.n + 1, f"{name} {score:.4g}" if name else "")

    def show_held_out_loss(self, rounds: int, loss: float) -> None:
        if self._shown:
            self._show(rounds, f"held-out loss {loss:.4g}")

    def _show(self, rounds: int, score: str) -> None:
        self._score = score
        self._bar.set_postfix_str(score, refresh=False)
        self._bar.update(rounds - self._bar.n)

    def finish(self, stop_reason: str, kept: int) -> None:
        if self._shown:
            notes = [self._score, f"stopped: {_REASONS[stop_reason]}", f"{kept} kept"]
            self._bar.set_postfix_str(", ".join(filter(None, notes)))
