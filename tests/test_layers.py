"""Includes and imports point one way, in the order of docs/architecture.md."""

import ast
import graphlib
import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "python" / "adaboost_cpp"

# Each may use those before it.
CPP_LAYERS = [
    *("adaboost_cpp", "runtime", "distributed", "simd", "data", "tree", "objective", "boost"),
    *("model", "predict", "explain", "train", "bindings"),
]
# A module that is not listed may stand anywhere that makes no cycle.
PYTHON_LAYERS = [
    *("_support", "_input", "_io", "_export", "_ensemble", "_model", "_inspect", "_fit"),
    *("_estimator", "_classifier", "_regressor", "_forest", "_gradient_boosting", "_auto_boost"),
    *("_loading", "_plots", "dask", "_cli"),
]


def includes():
    """From each C++ file to those that it includes, by the names that #include uses."""
    graph = {}
    for folder, base in (("include", "include"), ("src", "src"), ("bindings", ".")):
        for path in (ROOT / "cpp" / folder).rglob("*.[ch]pp"):
            name = path.relative_to(ROOT / "cpp" / base).as_posix()
            graph[name] = re.findall(r'#include "(\w+/.*)"', path.read_text(encoding="utf-8"))
    return graph


def imported_names(node):
    """Imports inside functions count, and so do those that only a type checker sees."""
    if isinstance(node, ast.ImportFrom):
        yield node.module
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    else:
        for child in ast.iter_child_nodes(node):
            yield from imported_names(child)


def imports():
    """From each module to those that it imports, as paths such as "_input/table"."""
    paths = {
        path.relative_to(PACKAGE).with_suffix("").as_posix(): path for path in PACKAGE.rglob("*.py")
    }
    modules = {"adaboost_cpp." + name.replace("/", "."): name for name in paths}
    return {
        name: [
            modules[used]
            for used in imported_names(ast.parse(path.read_bytes()))
            if used in modules
        ]
        for name, path in paths.items()
    }


def upward_uses(graph, layers):
    """Pairs of files where the first uses a later layer, directly or not. A cycle raises."""
    rank = {name: layers.index(top) for name in graph if (top := name.split("/")[0]) in layers}
    reach = {}
    for name in graphlib.TopologicalSorter(graph).static_order():
        reach[name] = set(graph[name]).union(*(reach[used] for used in graph[name]))
    return [(name, used) for name in rank for used in reach[name] if rank.get(used, 0) > rank[name]]


def test_includes_point_one_way():
    graph = includes()
    assert {name.split("/")[0] for name in graph} == set(CPP_LAYERS)
    assert upward_uses(graph, CPP_LAYERS) == []


def test_imports_point_one_way():
    graph = imports()
    assert {name.split("/")[0] for name in graph} >= set(PYTHON_LAYERS)
    assert "_input/table" in graph["_model"]
    assert upward_uses(graph, PYTHON_LAYERS) == []


@pytest.mark.parametrize(
    "name",
    [
        *("_explain:Explanation", "_fit.foreign:Committee", "_input.schema:Schema", "_tree:Tree"),
        *("_views:ClassifierView", "_views:RegressorView", "_views:TreeViews"),
        *("_voting:MajorityVoteClassifier", "dask._classifier:DaskAdaBoostClassifier"),
    ],
)
def test_classes_stay_where_earlier_pickles_look_for_them(name):
    assert isinstance(pkgutil.resolve_name(f"adaboost_cpp.{name}"), type)
