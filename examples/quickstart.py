"""Train on the Wisconsin breast cancer data that scikit-learn ships, score, save and reload."""

import tempfile
import time
from pathlib import Path

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import train_test_split

from adaboost_cpp import AdaBoostClassifier, Model


def main() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0, stratify=y)

    start = time.perf_counter()
    classifier = AdaBoostClassifier(n_estimators=200).fit(X_train, y_train)
    milliseconds = 1000 * (time.perf_counter() - start)
    print(
        f"Fitted {classifier.n_estimators_} stumps on {len(X_train)} rows in {milliseconds:.1f} ms."
    )
    print(f"Test accuracy: {classifier.score(X_test, y_test):.3f}")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.json")
        classifier.save(path)
        reloaded = Model.load(path)
    print(f"After saving and loading: {(reloaded.predict(X_test) == y_test).mean():.3f}")


if __name__ == "__main__":
    main()
