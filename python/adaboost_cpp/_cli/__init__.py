"""The command line. docs/command-line.md describes it.

A file becomes a `sheet` of cells, `columns` gives those their types in the file's `notation`, and
`dataset` picks the features and the target. Each command imports only what it needs.
"""

import atexit
import errno
import gc
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from adaboost_cpp._cli.arguments import parse
from adaboost_cpp._cli.output import tell

# pyarrow raises NotImplementedError for a column of a type that it cannot convert.
_REPORTED = (ValueError, TypeError, OSError, ImportError, MemoryError, NotImplementedError)
_EXTRA = ("chardet", "clevercsv", "pyarrow", "python_calamine")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    if arguments is None:
        # The process is ours alone, and so short that collecting garbage only costs time.
        sys.meta_path.insert(0, _WithoutPandas())
        gc.disable()
        # pyarrow's own allocator holds on to the memory of columns that were freed.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        atexit.register(gc.freeze)
    options = parse(sys.argv[1:] if arguments is None else arguments)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: tell(f"warning: {message}")
            import_module(f"{__name__}.{options.command}").run(options)
        sys.stdout.flush()
    except KeyboardInterrupt:
        tell("interrupted")
        return 130
    except _REPORTED as error:
        if _is_broken_pipe(error):
            # The reader has had enough, as `head` does. Python would complain again on its way out.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        tell(f"error: {_describe(error)}")
        return 1
    return 0


def _is_broken_pipe(error: Exception) -> bool:
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, ImportError) and (name := (error.name or "").partition(".")[0]) in _EXTRA:
        return f"This command needs {name}: pip install 'adaboost_cpp[cli]'"
    return "There is not enough memory." if isinstance(error, MemoryError) else str(error)


class _WithoutPandas:
    """pyarrow and scikit-learn import pandas if they find it, which takes a quarter of a second."""

    def find_spec(self, name: str, *_: Any, **__: Any) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command line does not use pandas", name=name)
