"""Lets threadpoolctl, and through it joblib and scikit-learn, see and limit the core's threads."""

import threadpoolctl

import adaboost_cpp


class _Controller(threadpoolctl.LibController):  # type: ignore[misc]
    user_api = "adaboost_cpp"
    internal_api = "adaboost_cpp"
    filename_prefixes = ("_core.",)
    check_symbols = ("adaboost_cpp_get_num_threads",)

    def get_num_threads(self) -> int | None:
        # Other packages have a _core too, and some releases ask before they check the symbols.
        function = getattr(self.dynlib, "adaboost_cpp_get_num_threads", None)
        return None if function is None else int(function())

    def set_num_threads(self, num_threads: int) -> None:
        self.dynlib.adaboost_cpp_set_num_threads(num_threads)

    def get_version(self) -> str:
        return adaboost_cpp.__version__


threadpoolctl.register(_Controller)
