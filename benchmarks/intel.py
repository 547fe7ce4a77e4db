"""Forests beside scikit-learn-intelex, and predictions beside daal4py's converted LightGBM model.

    python benchmarks/intel.py

Needs the package scikit-learn-intelex, which exists for x86-64 only.
"""

from functools import partial

import daal4py
import lightgbm
import sklearnex.ensemble
import workloads
from report import header, ratio, row, show
from timing import best_time

from adaboost_cpp import GradientBoostingClassifier, RandomForestClassifier


def compare(title: str, ours, theirs) -> None:
    own, peer = best_time(ours), best_time(theirs)
    row(title, show(own), show(peer), ratio(peer, own))


if __name__ == "__main__":
    X, y = workloads.normal(100_000, 30)
    train, test = (X[:50_000], y[:50_000]), X[50_000:]
    header("50,000 x 30", "ours", "Intel's", "ratio")
    forests = [
        make(n_jobs=2, random_state=0)
        for make in (RandomForestClassifier, sklearnex.ensemble.RandomForestClassifier)
    ]
    compare("fit 100 full trees", *(partial(forest.fit, *train) for forest in forests))
    compare("predict with them", *(partial(forest.predict_proba, test) for forest in forests))

    boosted = GradientBoostingClassifier(max_depth=6, criterion="newton", splitter="hist")
    light = lightgbm.LGBMClassifier(max_depth=6, num_leaves=64, verbose=-1).fit(*train)
    models = boosted.fit(*train), daal4py.mb.convert_model(light.booster_)
    compare("predict, 100 trees of depth 6", *(partial(m.predict_proba, test) for m in models))
