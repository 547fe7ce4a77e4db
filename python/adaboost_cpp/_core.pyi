import sys
from collections.abc import Callable, Iterator
from typing import overload

import numpy as np
from numpy.typing import NDArray

from adaboost_cpp._support.types import Array, Floats, Matrix

RAW_SCORE: int
DECISIONS: int
PROBABILITIES: int
TARGETS: int
CLASS_INDEX: int
ENGINES: list[str]

MAX_ROWS: int
MAX_FEATURES: int
MAX_CLASSES: int
MAX_CATEGORIES: int
MAX_GRID_STEPS: int

def instruction_set() -> str: ...
def instruction_sets() -> list[str]: ...

if sys.platform == "win32":
    def copy_security(source: str, target: str, /) -> bool: ...

class Options:
    algorithm: str
    n_estimators: int
    learning_rate: float
    loss: str
    gradient_loss: str
    quantile: float
    tweedie_power: float
    l2_regularization: float
    criterion: str
    splitter: str
    max_bins: int
    grid_steps: int
    max_depth: int
    max_leaf_nodes: int
    min_samples_leaf: int
    min_weight_fraction_leaf: float
    min_samples_split: int
    max_features: int
    min_impurity_decrease: float
    ccp_alpha: float
    monotonic_cst: list[int]
    interaction_cst: list[list[int]]
    max_interacting: int
    categorical_features: list[int]
    sampling: str
    subsample: float
    random_state: int
    early_stopping: bool
    n_iter_no_change: int
    scoring: str
    tol: float
    keep_late_rounds: bool
    stop_at_zero_error: bool
    calibration: str
    n_jobs: int

class History:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(
        self,
        algorithm: str,
        stop_reason: str,
        arrays: dict[str, Array],
        form: dict[str, str] | None = None,
        loss: str = "",
    ) -> None: ...
    @property
    def form(self) -> dict[str, str]: ...
    @property
    def loss(self) -> str: ...
    @property
    def algorithm(self) -> str: ...
    @property
    def stop_reason(self) -> str: ...
    def arrays(self) -> dict[str, Array]: ...

class Trees:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, arrays: dict[str, Array], /) -> None: ...
    def arrays(self) -> dict[str, Array]: ...

class Model:
    def __init__(self, n_features: int, history: History, trees: Trees, /) -> None: ...
    @property
    def n_features(self) -> int: ...
    @property
    def history(self) -> History: ...
    @property
    def trees(self) -> Trees: ...
    def with_classes(self, classes: list[int], weightless: list[int], /) -> Model: ...
    def truncate(self, rounds: int, /) -> Model: ...
    def feature_importances(self) -> Floats: ...

class Stages(Iterator[Array]):
    def __next__(self) -> Array: ...
    def name_classes(self, labels: Array, /) -> None: ...

class Predictor:
    def __init__(self, model: Model, engine: str = "auto") -> None: ...
    def predict(self, x: Matrix, output: int, n_jobs: int, /) -> Array: ...
    def reads(self, x: object, /) -> bool: ...
    def predict_plain(self, x: object, output: int, n_jobs: int, /) -> Array | None: ...
    def apply(self, x: Matrix, tree: int, n_jobs: int, /) -> NDArray[np.int32]: ...
    def stages(self, x: Matrix, output: int, n_jobs: int, /) -> Stages: ...
    def contributions(self) -> Floats: ...
    @property
    def tie_tolerance(self) -> float: ...

class Explainer:
    def __init__(self, predictor: Predictor, /) -> None: ...
    def base_values(self) -> Floats: ...
    def values(self, x: Matrix, n_jobs: int, /) -> Floats: ...
    def step_functions(self) -> list[tuple[int, bool, Floats, Floats]]: ...

class PeerLost(Exception): ...

class Shard:
    def __init__(
        self,
        pieces: list[Array],
        piece_order: list[int],
        rows: Data,
        classes: int,
        options: Options,
        rank: int,
        count: int,
        combine: Callable[[Array, Floats, Floats], bool],
        /,
    ) -> None: ...
    def train(
        self,
        distinct: tuple[int, int],
        validation: Data | None,
        earlier: Model | None,
        on_round: Callable[[], object],
        /,
    ) -> Model: ...

def check_targets(
    targets: Floats, weights: Floats | None, options: Options, name: str, /
) -> None: ...
def hash_into_buckets(
    x: Array, labels: Array, weights: Floats | None, buckets: int, n_jobs: int, /
) -> list[Array]: ...
def count_distinct(hashes: Array, n_jobs: int, /) -> int: ...

class Data:
    def __init__(
        self,
        x: Matrix | int,
        *,
        labels: Array | None = None,
        targets: Array | None = None,
        weights: Array | None = None,
        initial_scores: Array | None = None,
    ) -> None: ...

class CrossValidation:
    def __init__(self, parts: tuple[tuple[Data, Data, float], ...], options: Options) -> None: ...
    def boost(
        self, trial: tuple[int, float, int, int], count: int, watch: Callable[[int, float], object]
    ) -> list[Model]: ...

def train(
    data: Data,
    options: Options,
    validation: Data | None,
    warm_start: Model | None,
    on_round: Callable[[], object] | None,
    should_stop: Callable[[History], bool] | None = None,
    /,
) -> Model: ...
def gradient_losses() -> dict[str, tuple[str, bool]]: ...
def link_of_loss(name: str, /) -> str: ...
def replay(
    data: Data, model: Model, options: Options, watch: Callable[[int, Floats], None], /
) -> bool: ...
def replay_learners(
    data: Data,
    history: History,
    predict: Callable[[int], Array],
    options: Options,
    watch: Callable[[int, Floats], None],
    /,
) -> bool: ...
def out_of_bag(forest: Predictor, data: Data, options: Options, /) -> Floats: ...
def boost(
    data: Data,
    options: Options,
    validation: Data | None,
    earlier: History | None,
    fit: Callable[[int, Floats], tuple[Array, Array]],
    on_round: Callable[[], object] | None,
    /,
) -> History: ...
def best_prefix(rounds: int, error_of: Callable[[int], float], /) -> int: ...
def output_of_sums(history: History, rounds: int, output: int, sums: Floats, /) -> Array: ...
def weighted_median(predictions: Floats, weights: Floats, /) -> Floats: ...
