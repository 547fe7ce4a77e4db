find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

pybind11_add_module(_core NO_EXTRAS
  explain.cpp matrix.cpp model.cpp module.cpp options.cpp predictor.cpp runtime.cpp shard.cpp
  training.cpp)
adaboost_cpp_configure(_core)
target_link_libraries(_core PRIVATE adaboost_cpp::adaboost_cpp)
# Python on Windows does not search PATH for MinGW's runtime libraries.
target_link_options(_core PRIVATE $<$<BOOL:${MINGW}>:-static>)
install(TARGETS _core DESTINATION adaboost_cpp)
