"""A vote that may end without a winner."""

from typing import Any, Self

import numpy as np
from sklearn.ensemble import VotingClassifier

from adaboost_cpp._estimator.scoring import Accuracy
from adaboost_cpp._support.types import Array, Floats, TableLike

# Weights such as 0.1 + 0.2 against 0.3 are a tie, whatever rounding says.
_MAJORITY = 0.5 + 1e-12


class MajorityVoteClassifier(VotingClassifier):  # type: ignore[misc]
    """Predicts the class that has more than half of the votes, and abstains if none has.

    Parameters
    ----------
    estimators : list of (str, estimator)
        As in scikit-learn's ``VotingClassifier``, whose attributes this class has too.
    weights : array-like of shape (n_estimators,), default=None
        The votes that each estimator has. None is one each.
    abstain : object, default=None
        What `predict` gives a row without a majority. It must not be a label. If it is a number
        or text as the labels are, the result has their kind of dtype; otherwise it holds objects.
    n_jobs : int, default=None
    verbose : bool, default=False

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> from adaboost_cpp import MajorityVoteClassifier
    >>> voters = [(f"v{k}", DummyClassifier(strategy="constant", constant=k)) for k in range(3)]
    >>> X, y = [[0], [1], [2]], ["a", "b", "c"]
    >>> MajorityVoteClassifier(voters, weights=[1, 1, 2]).fit(X, y).predict([[0]]).tolist()
    [None]
    >>> MajorityVoteClassifier(voters, weights=[1, 1, 3]).fit(X, y).predict([[0]]).tolist()
    ['c']
    """

    def __init__(
        self,
        estimators: list[tuple[str, Any]],
        *,
        weights: Any = None,
        abstain: Any = None,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(estimators, weights=weights, n_jobs=n_jobs, verbose=verbose)
        self.abstain = abstain

    def fit(self, X: TableLike, y: Any, **parameters: Any) -> Self:
        """Fit each estimator, as ``VotingClassifier.fit`` does."""
        if np.ndim(self.abstain) != 0:
            raise ValueError(f"abstain must be a single value, but it is {self.abstain!r:.80}.")
        if self.abstain is not None and self.abstain in set(np.asarray(y, dtype=object).ravel()):
            raise ValueError(f"abstain is {self.abstain!r}, which is a label in y. Choose another.")
        self._votes()
        super().fit(X, y, **parameters)
        return self

    def _votes(self) -> Floats:
        """Each fitted estimator's share of all votes."""
        kept = np.array([estimator != "drop" for _, estimator in self.estimators], dtype=bool)
        votes = (
            np.ones(len(kept)) if self.weights is None else np.asarray(self.weights, dtype=float)
        )
        if votes.shape != kept.shape or not np.isfinite(votes).all() or (votes < 0).any():
            raise ValueError(
                f"weights must be {len(kept)} finite numbers that are not negative, one per "
                f"estimator, but it is {self.weights!r:.200}."
            )
        if not votes[kept].any():
            raise ValueError(
                "No estimator has a vote: there is none, or each is dropped or has weight 0."
            )
        votes = votes[kept] / votes[kept].max()
        return np.asarray(votes / votes.sum())

    def vote_shares(self, X: TableLike) -> Floats:
        """Return each class's share of the votes, of shape (n_samples, n_classes)."""
        choices = np.asarray(self.transform(X), dtype=np.intp)
        shares = np.zeros((len(choices), len(self.classes_)))
        for chosen, votes in zip(choices.T, self._votes(), strict=True):
            shares[np.arange(len(chosen)), chosen] += votes
        return shares

    def _winners(self, X: TableLike) -> Array:
        """Positions in the classes; -1 for none."""
        shares = self.vote_shares(X)
        return np.where(shares.max(axis=1) > _MAJORITY, shares.argmax(axis=1), -1)

    def abstains(self, X: TableLike) -> Array:
        """Return whether each row has no majority."""
        return self._winners(X) < 0

    def predict(self, X: TableLike) -> Array:
        """Return each row's majority class, or `abstain`."""
        winners = self._winners(X)
        answers = np.array([*self.classes_.tolist(), self.abstain], dtype=object)
        kinds = {self.classes_.dtype.kind, np.asarray(self.abstain).dtype.kind}
        if len(kinds) == 1:
            answers = np.append(self.classes_, [self.abstain])
        elif kinds <= set("iuf") and np.abs(self.classes_.astype(float)).max() < 2**53:
            answers = np.array(answers.tolist())
        return np.asarray(answers[winners])

    def score(self, X: TableLike, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy, with each abstention counted as an error."""
        winners = self._winners(X)
        return Accuracy(self.classes_, y, sample_weight, len(winners)).of_positions(winners)
