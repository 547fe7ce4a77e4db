"""The estimators' methods that look inside a fitted model."""

from collections.abc import Sequence
from typing import Any

from adaboost_cpp._estimator import replay
from adaboost_cpp._explain import Explanation
from adaboost_cpp._inspect import readable
from adaboost_cpp._support.types import Array, Floats, TableLike


class Explains:
    def explain(self: Any, X: TableLike) -> Explanation:
        """Split each row's raw score into a base value and one exact Shapley value per feature.

        The base value is the mean raw score of the training rows, by their weights. AdaBoost.R2
        raises ValueError, because a median is no sum of trees.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> model = AdaBoostClassifier().fit([[0, 5], [1, 5], [2, 5], [3, 5]], [0, 1, 1, 1])
        >>> model.explain([[0, 5], [3, 5]]).values
        array([[-0.75,  0.  ],
               [ 0.25,  0.  ]])
        """
        self._model_for(X)
        return self._built_in("explain").explain(X, n_jobs=self.n_jobs)

    def step_table(self: Any) -> dict[str, list[Any]]:
        """Return a model of stumps as one step function per feature, for ``DataFrame(table)``.

        A raw score is that of the table's first row, "base", plus one step for each feature.

        Returns
        -------
        dict of list
            The columns "feature", "step" (in words), "above" and "up_to" (for an interval),
            "category", and "score"; with more than two classes, "score_<class>" for each.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> table = AdaBoostClassifier().fit([[0], [1], [2], [3]], [0, 1, 1, 1]).step_table()
        >>> dict(zip(table["step"], table["score"]))
        {'base': 0.25, '<= 0.5': -0.75, '> 0.5': 0.25, 'missing': 0.25}
        """
        return readable.step_table(self._built_in("step_table"))

    def to_text(self: Any) -> str:
        """Return every tree as indented rules.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> print(AdaBoostClassifier().fit([[0], [1], [2]], ["no", "yes", "yes"]).to_text())
        samme: each tree gives alpha votes to its leaf's class
        <BLANKLINE>
        tree 1 (alpha 0.5, error 0)
          x0 <= 0.5 -> 'no'
          x0 > 0.5 or missing -> 'yes'
        <BLANKLINE>
        """
        return readable.to_text(self._built_in("to_text"))


class Reweights:
    def row_weights(
        self: Any,
        X: TableLike,
        y: Any,
        sample_weight: Any = None,
        *,
        after: int | Sequence[int] | None = None,
    ) -> Floats:
        """Return the training rows' boosting weights, by running through the rounds again.

        Parameters
        ----------
        X, y, sample_weight :
            Those of the fit.
        after : int or list of int, default=None
            The number of rounds that have run: 0 gives the first weights, and None the last.

        Returns
        -------
        ndarray of shape (n_samples,), or (len(after), n_samples) for a list
            Each set adds up to 1.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> X, y = [[1, 2.1], [2, 1.1], [1.3, 1], [1, 1], [2, 1]], [1, 1, -1, -1, 1]
        >>> AdaBoostClassifier().fit(X, y).row_weights(X, y, after=1)
        array([0.5  , 0.125, 0.125, 0.125, 0.125])
        """
        return replay.row_weights(self, X, y, sample_weight, after)

    def hardest_rows(
        self: Any, X: TableLike, y: Any, sample_weight: Any = None, *, count: float = 10
    ) -> Array:
        """Return the positions of the rows that boosting struggled with, the hardest first.

        Wrong labels and outliers are usually among them. If no row was harder than another, as
        when the first tree makes no error, there are none.

        Parameters
        ----------
        X, y, sample_weight :
            Those of the fit.
        count : int or float, default=10
            The most rows to return, or a fraction of those that the model was fitted on.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> X, y = [[x] for x in range(10)], [0, 0, 1, 0, 0, 0, 1, 1, 1, 1]
        >>> AdaBoostClassifier().fit(X, y).hardest_rows(X, y, count=1)
        array([2])
        """
        return replay.hardest_rows(self, X, y, sample_weight, count)
