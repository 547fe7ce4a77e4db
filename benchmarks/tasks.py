"""Classification tasks for the accuracy benchmarks: public tables, and generated ones."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import train_test_split

ALGORITHMS = ["samme", "real", "gentle", "logit", "samme.r"]
KINDS = ["clusters", "blobs", "spheres", "softmax", "rare", "repeats"]


class Task(NamedTuple):
    X: Any
    y: np.ndarray
    X_test: Any
    y_test: np.ndarray


def split(X: Any, y: Any, first: int | None = None) -> Task:
    """The first rows train; without a number, a stratified 70% does."""
    y = np.unique(y, return_inverse=True)[1]
    if first:
        return Task(X[:first], y[:first], X[first:], y[first:])
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.3, stratify=y, random_state=0)
    return Task(X, y, X_test, y_test)


def public_tasks(folder: Path) -> dict[str, Task]:
    """The tables that docs/accuracy.md lists. Text columns become categories."""

    def table(*names: str, first: int | None = None, clip: Any = None, **options: Any) -> Task:
        parts = [pd.read_csv(folder / name, **options) for name in names]
        frame = pd.concat(parts, ignore_index=True)
        X, y = frame.iloc[:, :-1], frame.iloc[:, -1].to_numpy()
        text = X.select_dtypes(exclude="number").columns
        X = X.astype(dict.fromkeys(text, "category")) if len(text) else X.to_numpy(float)
        return split(X, np.clip(y, *clip) if clip else y, len(parts[0]) if parts[1:] else first)

    def libsvm(*names: str) -> Task:
        read = datasets.load_svmlight_files([str(folder / name) for name in names])
        X, y = np.vstack([part.toarray() for part in read[::2]]), np.concatenate(read[1::2])
        return split(X, y, len(read[1]) if names[1:] else None)

    return {
        "a1a": libsvm("a1a.libsvm"),
        "abalone": table("abalone.csv", first=3133, clip=(5, 14)),
        "adult": table("adult_train.csv.gz", "adult_test.csv.gz"),
        "agaricus": libsvm("agaricus_train.libsvm.gz", "agaricus_test.libsvm"),
        "bank": table("bank.csv.gz", sep=";"),
        "higgs": table("higgs_train.csv.gz"),
        "horse colic": table(
            "horseColicTraining2.txt", "horseColicTest2.txt", sep="\t", header=None
        ),
        "ionosphere": table("ionosphere.csv"),
        "letter": table("letter.csv.gz", first=16000),
        "magic": table("magic.csv.gz"),
        "pima": table("pima_missing.csv"),
        "satimage": table("satimage.csv.gz", first=4435),
        "red wine": table("winequality-red.csv", sep=";"),
        "white wine": table("winequality-white.csv", sep=";"),
    }


def bundled_tasks() -> dict[str, Task]:
    names = ["breast_cancer", "digits", "iris", "wine"]
    return {name: split(*getattr(datasets, f"load_{name}")(return_X_y=True)) for name in names}


def generated_task(kind: str, rows: int, seed: int, features: int = 0, classes: int = 0) -> Task:
    """A task of one of `KINDS`, with 1,500 test rows. The seed picks whatever is not given."""
    rng = np.random.default_rng(seed)
    total, features = rows + 1500, features or int(rng.choice([4, 8, 16, 32]))
    classes = classes or int(rng.choice([2, 2, 2, 2, 3, 3, 5, 10, 20]))
    X = rng.normal(size=(total, features))
    if kind == "clusters":
        X, y = datasets.make_classification(
            total,
            features + 4,
            n_informative=max(features // 2, 6),
            n_classes=classes,
            class_sep=rng.uniform(0.7, 2.5),
            flip_y=rng.choice([0, 0.01, 0.05]),
            random_state=seed,
        )
    elif kind == "blobs":
        y = rng.integers(classes, size=total)
        X += rng.normal(size=(classes, features))[y] * rng.uniform(1, 5) / features**0.5
    elif kind == "spheres":
        radius = (X[:, :10] ** 2).sum(axis=1) + rng.choice([0, 1, 2]) * rng.normal(size=total)
        y = np.digitize(radius, np.quantile(radius, np.linspace(0, 1, min(classes, 5) + 1)[1:-1]))
    else:
        if kind == "repeats":
            X = np.digitize(X[:, : rng.integers(3, 7)], [-0.5, 0.5]) - 1.0
        terms = np.column_stack([X[:, :6], X[:, 0] * X[:, 1], np.abs(X[:, 2])])
        logits = terms @ rng.normal(size=(terms.shape[1], classes)) * rng.choice([0.2, 0.5, 1, 3])
        noisy = logits + rng.gumbel(size=logits.shape)
        if kind == "rare":
            lead = noisy[:, 0] - noisy[:, 1:].max(axis=1)
            noisy[:, 0] -= np.quantile(lead, rng.uniform(0.02, 0.15))
        y = noisy.argmax(axis=1)
    known = np.isin(y, y[:rows])
    return split(X[known], y[known], rows)


def losses_at(scores: np.ndarray, y: np.ndarray, temperatures: np.ndarray) -> np.ndarray:
    """The log loss of raw scores at each temperature."""
    logits = 2 * (scores.T if scores.ndim == 2 else np.stack([0 * scores, scores]))
    logits = np.ascontiguousarray(logits - logits.max(axis=0))
    own = logits[y, np.arange(len(y))].mean()
    masses = (np.exp(np.maximum(heat * logits, -50)).sum(axis=0) for heat in temperatures)
    return np.array([np.log(mass).mean() for mass in masses]) - temperatures * own
