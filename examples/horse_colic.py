"""Reproduces table 7.1 of Peter Harrington's *Machine Learning in Action*.

    python examples/horse_colic.py horseColicTraining2.txt horseColicTest2.txt

The two files are in the folder Ch07 of the book's source code: numbers separated by tabs, with the
label last. They derive from the UCI Horse Colic data.
"""

import argparse

import numpy as np

from adaboost_cpp import AdaBoostClassifier

STUMPS = [1, 10, 50, 100, 500, 1_000, 10_000]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("training", help="the path of horseColicTraining2.txt")
    parser.add_argument("test", help="the path of horseColicTest2.txt")
    arguments = parser.parse_args()
    try:
        training, test = (
            np.loadtxt(path, ndmin=2, encoding="utf-8-sig")
            for path in (arguments.training, arguments.test)
        )
    except (OSError, ValueError) as error:
        parser.error(str(error))

    # The book's stump has the least weighted error among ten equal steps along each feature.
    model = AdaBoostClassifier(n_estimators=STUMPS[-1], criterion="error", splitter="grid")
    model.fit(training[:, :-1], training[:, -1])

    print(f"{'Stumps':>6}  {'Wrong in training':>20}  {'Wrong in test':>20}")
    for stumps in STUMPS:
        shorter = model.truncate(min(stumps, model.n_estimators_))
        cells = []
        for rows in (training, test):
            wrong = np.count_nonzero(shorter.predict(rows[:, :-1]) != rows[:, -1])
            cells.append(f"{wrong} of {len(rows)} ({wrong / len(rows):.2f})")
        print(f"{stumps:>6}  {cells[0]:>20}  {cells[1]:>20}")


if __name__ == "__main__":
    main()
