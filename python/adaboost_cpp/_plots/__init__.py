"""The functions of `adaboost_cpp.plot`."""
