"""Threads, instruction sets, signals, forks, memory and imports."""

import multiprocessing
import os
import pathlib
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from fingerprints import fingerprints
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_info, threadpool_limits

import adaboost_cpp
from adaboost_cpp import AdaBoostClassifier, AdaBoostRegressor, _core

from support import assert_identical, run_python, smooth

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and fork")


@pytest.fixture(scope="module")
def expected():
    return fingerprints(n_jobs=1)


def test_the_thread_count_changes_no_bit(expected):
    assert fingerprints(n_jobs=3) == expected


@pytest.mark.parametrize("name", sorted({*_core.instruction_sets()} - {_core.instruction_set()}))
def test_the_instruction_set_changes_no_bit(expected, name):
    script = pathlib.Path(__file__).parents[1] / "fingerprints.py"
    printed = run_python(script, env=os.environ | {"ADABOOST_CPP_ISA": name})
    assert printed.splitlines() == [name, *expected]


@pytest.fixture
def ctrl_c():
    """Sent by another thread, which can run only if the core has released the GIL."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = threading.Timer(0.1, signal.raise_signal, (signal.SIGINT,))
    yield timer.start
    timer.cancel()
    signal.signal(signal.SIGINT, earlier)


@pytest.mark.parametrize(
    "endless",
    [{"n_estimators": 500_000}, {"n_estimators": 5000, "max_depth": 9, "algorithm": "logit"}],
)
def test_ctrl_c_ends_a_fit_and_leaves_the_earlier_model(ctrl_c, endless):
    X, y = smooth(20_000, 10)
    model = AdaBoostClassifier(n_estimators=3).fit(X[:, :2], y)
    before = model.predict_proba(X[:, :2])
    with pytest.raises(KeyboardInterrupt):
        ctrl_c()
        model.set_params(**endless).fit(X, y)
    assert_array_equal(model.predict_proba(X[:, :2]), before)


@pytest.mark.parametrize("job", ["fit", "predict"])
def test_other_threads_run_while_the_core_works(job, monkeypatch):
    X, y = smooth(100_000)
    model = AdaBoostClassifier(max_depth=6, n_estimators=20, n_jobs=1).fit(X[:2000], y[:2000])
    model.predict(X[:1])
    wanted, seen, stop = {"fit": "fit_trees", "predict": "predict"}[job], set(), threading.Event()
    main = threading.get_ident()

    def watch():
        while not stop.wait(0.0005):
            seen.add(sys._current_frames()[main].f_code.co_name)

    # With this interval, the watcher gets its turn only where the GIL is given up on purpose.
    interval, watcher = sys.getswitchinterval(), threading.Thread(target=watch)
    sys.setswitchinterval(100)
    try:
        watcher.start()
        for _ in range(100):
            if wanted not in seen:
                model.fit(X, y) if job == "fit" else model.predict(X)
    finally:
        sys.setswitchinterval(interval)
        stop.set()
        watcher.join()
    assert wanted in seen


def fit_on_two_threads(seed):
    return AdaBoostClassifier(n_estimators=10, n_jobs=2).fit(*smooth(30_000, 16, seed=seed))


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_fit_after_the_parent_has_started_threads():
    here = fit_on_two_threads(0)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_identical(pool.apply_async(fit_on_two_threads, (0,)).get(timeout=120), here)


def test_fits_in_several_threads_do_not_disturb_each_other():
    with ThreadPoolExecutor(3) as pool:
        for seed, model in enumerate(list(pool.map(fit_on_two_threads, range(3)))):
            assert_identical(model, fit_on_two_threads(seed))


@pytest.mark.parametrize("kind", [AdaBoostClassifier, AdaBoostRegressor])
def test_threads_may_share_a_model_from_its_first_prediction_on(kind):
    X, y = smooth(20_000)
    frame = pd.DataFrame({"x": X[:, 0], "y": X[:, 1], "sign": np.where(X[:, 2] > 0, "+", "-")})
    options = {"max_depth": 3, "n_estimators": 10, "n_jobs": 2, "random_state": 0}
    shared, alone = (kind(**options).fit(frame, y) for _ in range(2))
    parts = [frame[start::step] for start in range(5) for step in (1, 7, 3000, 20_000)]
    with ThreadPoolExecutor(6) as pool:
        for part, found in zip(parts, pool.map(shared.predict, parts), strict=True):
            assert_array_equal(found, alone.predict(part))


def test_threadpoolctl_limits_the_threads_and_restores_them():
    def threads():
        (ours,) = (info for info in threadpool_info() if info["user_api"] == "adaboost_cpp")
        assert ours["version"] == adaboost_cpp.__version__
        return ours["num_threads"]

    before = threads()
    with threadpool_limits(1):
        assert threads() == 1
    assert threads() == before


def test_threadpoolctl_sees_a_program_that_uses_no_estimator():
    program = """
from adaboost_cpp import Model
import threadpoolctl
with threadpoolctl.threadpool_limits(5):
    print({info["user_api"]: info["num_threads"] for info in threadpoolctl.threadpool_info()})
"""
    assert "'adaboost_cpp': 5" in run_python("-c", program)


@linux_only
def test_openmp_pinning_the_main_thread_leaves_the_pool_its_cores():
    program = """
import os
import numpy as np, threadpoolctl
from adaboost_cpp import AdaBoostClassifier
print(threadpoolctl.ThreadpoolController().select(user_api="adaboost_cpp").info())
X = np.random.default_rng(0).normal(size=(20_000, 8))
before = set(os.listdir("/proc/self/task"))
AdaBoostClassifier(n_estimators=2, n_jobs=2).fit(X, X[:, 0] > X[:, 1])
print([os.sched_getaffinity(int(id)) for id in set(os.listdir("/proc/self/task")) - before])
"""
    assert run_python("-c", program, env=os.environ | {"OMP_PROC_BIND": "true"}) == run_python(
        "-c", program
    )


@linux_only
def test_a_call_wakes_only_the_workers_that_it_uses():
    program = """
import pathlib, time
import numpy as np
from adaboost_cpp import RandomForestClassifier
X = np.random.default_rng(0).normal(size=(2000, 4))
def statuses():
    return {path: path.read_text() for path in pathlib.Path("/proc/self/task").glob("*/status")}
def switches_once_asleep():
    while sum("(sleeping)" not in text for text in statuses().values()) > 1:
        time.sleep(0.01)
    return {task: text.split("voluntary_ctxt_switches:")[1] for task, text in statuses().items()}
others = set(statuses())
RandomForestClassifier(40, max_depth=2, n_jobs=10_000).fit(X, X[:, 0] > 0)
before = switches_once_asleep()
RandomForestClassifier(40, max_depth=2, n_jobs=2).fit(X, X[:, 0] > 0)
after = switches_once_asleep()
workers = set(before) - others
print(len(workers), sum(before[task] != after[task] for task in workers))
"""
    workers, woken = map(int, run_python("-c", program).split())
    assert (workers >= 39, woken) == (True, 1)


def test_the_progress_bar_counts_the_rounds_and_is_off_by_default(capsys):
    AdaBoostClassifier(n_estimators=7).fit(*smooth())
    assert capsys.readouterr() == ("", "")
    AdaBoostClassifier(n_estimators=7, verbose=1).fit(*smooth())
    shown = capsys.readouterr().err
    assert "7/7" in shown and "learner's error 0." in shown and "stopped: all rounds ran" in shown


def test_a_saved_model_predicts_with_numpy_alone(tmp_path):
    frame = pd.DataFrame({"size": [1.0, 2, 3, 4], "town": ["Lyon", "Oslo"] * 2})
    AdaBoostClassifier().fit(frame, ["no", "yes"] * 2).save(tmp_path / "model.json")
    program = """
import sys
import numpy
sys.modules["threadpoolctl"] = None
before = set(sys.modules)
from adaboost_cpp import Model
model = Model.load(sys.argv[1])
print(*model.predict([[1, "Oslo"], [None, "Lyon"]]), model.predict_proba([[1, "Oslo"]]).size)
print(*sorted({name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names))
"""
    predictions, imported = run_python("-c", program, tmp_path / "model.json").splitlines()
    assert predictions == "yes no 2"
    assert set(imported.split()) - {"numpy"} == {"adaboost_cpp"}


@linux_only
def test_running_out_of_memory_is_a_memory_error_and_loses_nothing():
    program = """
import pathlib, resource
import numpy as np
from adaboost_cpp import AdaBoostClassifier
X = np.random.default_rng(0).normal(size=(200_000, 16)).astype(np.float32)
y = X[:, 0] + X[:, 1] > 0
model = AdaBoostClassifier(n_estimators=3, max_depth=3, n_jobs=2).fit(X[:99], y[:99])
soft, hard = resource.getrlimit(resource.RLIMIT_AS)
for megabytes in (1, 2, 4, 6, 9, 13, 20, 500):
    before = model.model_
    pages = int(pathlib.Path("/proc/self/statm").read_text().split()[0])
    limit = pages * resource.getpagesize() + megabytes * 2**20
    resource.setrlimit(resource.RLIMIT_AS, (limit, hard))
    try:
        model.fit(X, y)
        print("fitted")
    except MemoryError:
        print("kept" if model.model_ is before else "lost")
    resource.setrlimit(resource.RLIMIT_AS, (soft, hard))
"""
    outcomes = run_python("-c", program).split()
    assert (outcomes[0], outcomes[-1], set(outcomes)) == ("kept", "fitted", {"kept", "fitted"})
