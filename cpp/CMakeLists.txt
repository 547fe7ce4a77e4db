set(library_kind STATIC)
if(ADABOOST_CPP_SHARED)
  set(library_kind SHARED)
endif()

add_library(adaboost_cpp ${library_kind}
  src/runtime/affinity.cpp
  src/runtime/cgroup.cpp
  src/runtime/cores.cpp
  src/runtime/pool.cpp
  src/simd/dispatch.cpp
  src/data/binned.cpp
  src/data/binning.cpp
  src/data/categories/folds.cpp
  src/data/categories/levels.cpp
  src/data/categories/mapped_matrix.cpp
  src/data/categories/signals.cpp
  src/data/categories/target_encoding.cpp
  src/data/distinct.cpp
  src/data/examples.cpp
  src/data/ranking.cpp
  src/data/sorted_bins.cpp
  src/data/sparse.cpp
  src/data/table.cpp
  src/data/thresholds.cpp
  src/data/value_buckets.cpp
  src/tree/constraints.cpp
  src/tree/division.cpp
  src/tree/grower.cpp
  src/tree/leaf_finder.cpp
  src/tree/pruning.cpp
  src/tree/row_partition.cpp
  src/tree/sampler.cpp
  src/tree/subtrees.cpp
  src/tree/histogram/drawn_features.cpp
  src/tree/histogram/filler.cpp
  src/tree/histogram/histograms.cpp
  src/tree/histogram/row_adder.cpp
  src/tree/histogram/small_node.cpp
  src/tree/split/bound_cache.cpp
  src/tree/split/candidates.cpp
  src/tree/split/categories.cpp
  src/tree/split/methods.cpp
  src/tree/split/node_order.cpp
  src/tree/split/presorted.cpp
  src/tree/split/refiner.cpp
  src/tree/split/search.cpp
  src/tree/split/split.cpp
  src/tree/split/split_finder.cpp
  src/tree/split/sub_bins.cpp
  src/tree/split/sweep.cpp
  src/tree/statistics/class_weights.cpp
  src/tree/statistics/gradient_pairs.cpp
  src/tree/statistics/quantizing.cpp
  src/tree/statistics/reweighting.cpp
  src/tree/statistics/shared_weights.cpp
  src/objective/base_score.cpp
  src/objective/confidence_rated.cpp
  src/objective/gradient_boosting.cpp
  src/objective/leaf_values.cpp
  src/objective/logit.cpp
  src/objective/objective.cpp
  src/objective/r2.cpp
  src/objective/samme.cpp
  src/objective/losses/quantile.cpp
  src/objective/losses/registry.cpp
  src/boost/foreign_learner.cpp
  src/boost/rounds.cpp
  src/boost/tree_arrays.cpp
  src/boost/tree_learner.cpp
  src/model/classes.cpp
  src/model/encodings.cpp
  src/model/form.cpp
  src/model/model.cpp
  src/model/scores.cpp
  src/model/validate.cpp
  src/predict/contributions.cpp
  src/predict/deep_trees.cpp
  src/predict/dispatcher.cpp
  src/predict/median.cpp
  src/predict/outputs.cpp
  src/predict/predictor.cpp
  src/predict/stages.cpp
  src/predict/engines/binned_trees.cpp
  src/predict/engines/interleaved_traversal.cpp
  src/predict/engines/plain_traversal.cpp
  src/predict/engines/quantizer.cpp
  src/predict/engines/sparse_traversal.cpp
  src/predict/engines/stump_tables.cpp
  src/explain/explainer.cpp
  src/explain/quadrature.cpp
  src/explain/step_functions.cpp
  src/explain/tree_shap.cpp
  src/train/best_prefix.cpp
  src/train/boosting.cpp
  src/train/category_encoder.cpp
  src/train/checks.cpp
  src/train/class_sample.cpp
  src/train/cross_validation.cpp
  src/train/forest.cpp
  src/train/loss_monitor.cpp
  src/train/missing_shares.cpp
  src/train/monitor.cpp
  src/train/out_of_bag.cpp
  src/train/rare_classes.cpp
  src/train/rate_matcher.cpp
  src/train/replay.cpp
  src/train/temperature.cpp
  src/train/train.cpp
  src/train/training_loss.cpp
  src/train/validation.cpp
  src/train/shard/row_hashes.cpp
  src/train/shard/shard.cpp
  src/train/shard/shared_bins.cpp
  src/train/shard/shared_buckets.cpp)
add_library(adaboost_cpp::adaboost_cpp ALIAS adaboost_cpp)
adaboost_cpp_configure(adaboost_cpp)
target_include_directories(adaboost_cpp PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(adaboost_cpp INTERFACE cxx_std_17)
target_link_libraries(adaboost_cpp PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

if(WIN32)
  target_sources(adaboost_cpp PRIVATE src/runtime/platform_windows.cpp)
  # <windows.h> defines macros such as `near` and `small`.
  set_source_files_properties(src/runtime/platform_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
else()
  target_sources(adaboost_cpp PRIVATE src/runtime/platform_posix.cpp)
endif()

# The public structs change between minor releases, so each has a soname of its own.
if(ADABOOST_CPP_SHARED)
  set_target_properties(adaboost_cpp PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(adaboost_cpp PRIVATE $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
endif()

# One source, compiled for each instruction set.
function(adaboost_cpp_add_kernels isa)
  add_library(adaboost_cpp_${isa} OBJECT src/simd/kernels.cpp)
  adaboost_cpp_configure(adaboost_cpp_${isa})
  target_compile_definitions(adaboost_cpp_${isa} PRIVATE ADABOOST_CPP_ISA=${isa})
  target_compile_options(adaboost_cpp_${isa} PRIVATE ${ARGN})
  target_sources(adaboost_cpp PRIVATE $<TARGET_OBJECTS:adaboost_cpp_${isa}>)
endfunction()

adaboost_cpp_add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" ADABOOST_CPP_X86)
if(ADABOOST_CPP_X86)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt)
  adaboost_cpp_add_kernels(avx2 ${avx2_flags})
  adaboost_cpp_add_kernels(avx512 ${avx2_flags} -mavx512bw -mavx512dq -mavx512vl)
  target_compile_definitions(adaboost_cpp PRIVATE ADABOOST_CPP_X86_KERNELS)
endif()

if(ADABOOST_CPP_PYTHON)
  add_subdirectory(bindings)
endif()
# It needs no test framework, so it can be built for any platform.
if(PROJECT_IS_TOP_LEVEL OR ADABOOST_CPP_TESTS)
  add_executable(fingerprint EXCLUDE_FROM_ALL tests/fingerprint.cpp tests/samples.cpp)
  adaboost_cpp_configure(fingerprint)
  target_link_libraries(fingerprint PRIVATE adaboost_cpp::adaboost_cpp)
endif()
if(ADABOOST_CPP_TESTS)
  add_subdirectory(tests)
endif()
