"""The estimators' methods that look inside a model."""

from collections.abc import Sequence
from typing import Any

from adaboost_cpp._ensemble import Ensemble
from adaboost_cpp._explain import Explanation
from adaboost_cpp._inspect import readable, steps
from adaboost_cpp._inspect.scorecard import Scorecard, make_scorecard
from adaboost_cpp._model import Model
from adaboost_cpp._scales import read_scale
from adaboost_cpp._support.types import TableLike


class Inspects:
    n_jobs: int | None

    def _model_for(self, X: TableLike) -> Ensemble:
        raise NotImplementedError

    def _built_in(self, purpose: str) -> Model:
        raise NotImplementedError

    def explain(
        self, X: TableLike, *, scale: str = "raw", feature_names: Sequence[str] | None = None
    ) -> Explanation:
        """Split each row's score into a base value and one exact Shapley value per feature.

        The base value is the mean raw score of the training rows, by their weights. AdaBoost.R2
        raises ValueError, because a median is no sum of trees.

        Parameters
        ----------
        X : array-like, sparse matrix or data frame of shape (n_samples, n_features)
        scale : {"raw", "log_odds", "target"}, default="raw"
            The unit of the score: that of ``raw_score``, the log odds of ``predict_proba``, or
            that of a regressor's ``predict``.
        feature_names : list of str, default=None
            In place of those of the fit, which an array or a sparse matrix does not have.

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> model = AdaBoostClassifier().fit([[0, 5], [1, 5], [2, 5], [3, 5]], [0, 1, 1, 1])
        >>> model.explain([[0, 5], [3, 5]]).values
        array([[-0.75,  0.  ],
               [ 0.25,  0.  ]])
        """
        self._model_for(X)
        return self._built_in("explain").explain(
            X, scale=scale, feature_names=feature_names, n_jobs=self.n_jobs
        )

    def step_table(
        self, *, scale: str = "raw", feature_names: Sequence[str] | None = None
    ) -> dict[str, list[Any]]:
        """Return a model of stumps as one step function per feature, for ``DataFrame(table)``.

        A score is that of the table's first row, "base", plus one step for each feature. The
        parameters are those of `explain`.

        Returns
        -------
        dict of list
            The columns "feature", "step" (in words), "above" and "up_to" (for an interval),
            "category", "score" and "share" (of the training rows). With more than two classes,
            there is a "score_<class>" for each. With a log link and ``scale="target"``, the steps
            multiply, and their column is "factor".

        Examples
        --------
        >>> from adaboost_cpp import AdaBoostClassifier
        >>> table = AdaBoostClassifier().fit([[0], [1], [2], [3]], [0, 1, 1, 1]).step_table()
        >>> dict(zip(table["step"], table["score"]))
        {'base': 0.25, '<= 0.5': -0.75, '> 0.5': 0.25, 'missing': 0.25}
        """
        model = self._built_in("step_table")._named(feature_names)
        return steps.step_table(model, read_scale(model, scale))

    def scorecard(
        self,
        *,
        max_steps: int = 6,
        good: Any = None,
        points: float = 600,
        odds: float = 50,
        points_to_double: float = 20,
        feature_names: Sequence[str] | None = None,
    ) -> Scorecard:
        """Return boosted stumps of two classes as a short table of whole points.

        Steps are merged so as to change the training rows' scores least. A monotonic constraint
        still holds afterwards.

        Parameters
        ----------
        max_steps : int, default=6
            The most steps of a feature, besides that of missing numbers.
        good : label, default=None
            The class that more points make more likely. None is ``classes_[1]``.
        points, odds, points_to_double : float, default=600, 50 and 20
            A total of `points` stands for `odds` to 1 on the good class, and every
            `points_to_double` more double the odds.
        feature_names : list of str, default=None
            As for `explain`.

        Examples
        --------
        >>> from adaboost_cpp import GradientBoostingClassifier
        >>> X, y = [[0], [0], [0], [1], [1], [1]], ["bad", "bad", "good", "bad", "good", "good"]
        >>> GradientBoostingClassifier(max_depth=1).fit(X, y).scorecard().points([[0], [1]])
        array([467, 507])
        """
        model = self._built_in("scorecard")._named(feature_names)
        return make_scorecard(model, max_steps, good, points, odds, points_to_double)

    def to_text(self, *, feature_names: Sequence[str] | None = None) -> str:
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
        return readable.to_text(self._built_in("to_text")._named(feature_names))
