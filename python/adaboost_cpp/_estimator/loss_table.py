"""What gradient boosting prints with ``verbose``, in the layout of scikit-learn's table."""

import time
from typing import Any


class LossTable:
    """With ``verbose=1``, the rounds between two lines grow tenfold after every ten lines."""

    def __init__(self) -> None:
        self._started, self._rounds = time.monotonic(), 0

    def add_round(self, index: int, estimator: Any) -> None:
        self._rounds += 1
        if estimator.verbose == 1 and self._rounds % 10 ** (len(str(self._rounds)) - 1):
            return
        cells = {"Train Loss": f"{estimator.train_score_[index]:.4f}"}
        if hasattr(estimator, "oob_improvement_"):
            cells["OOB Improve"] = f"{estimator.oob_improvement_[index]:.4f}"
        pace = (time.monotonic() - self._started) / self._rounds
        left = pace * (estimator.n_estimators - index - 1)
        cells["Remaining Time"] = f"{left / 60:.2f}m" if left > 60 else f"{left:.2f}s"
        if self._rounds == 1:
            print(f"{'Iter':>10}", *(f"{title:>16}" for title in cells))
        print(f"{index + 1:>10}", *(f"{cell:>16}" for cell in cells.values()), flush=True)
