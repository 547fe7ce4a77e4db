"""Where the installed package keeps the C++ library."""

import pathlib

from adaboost_cpp import _core

# An editable install leaves the Python files in the checkout, and the built ones together.
_BUILT = pathlib.Path(_core.__file__).parent


def get_include() -> str:
    """The folder to put on a C++ compiler's include path.

    Examples
    --------
    >>> import adaboost_cpp
    >>> adaboost_cpp.get_include().endswith("include")
    True
    """
    return str(_BUILT / "include")


def get_cmake_dir() -> str:
    """The folder to give CMake as `adaboost_cpp_DIR`, for `find_package(adaboost_cpp)`.

    Examples
    --------
    >>> import adaboost_cpp
    >>> adaboost_cpp.get_cmake_dir().endswith("adaboost_cpp")
    True
    """
    return str(_BUILT / "lib" / "cmake" / "adaboost_cpp")
