add_library(adaboost_cpp STATIC
  src/runtime/affinity.cpp
  src/runtime/cgroup.cpp
  src/runtime/cores.cpp
  src/runtime/pool.cpp
  src/simd/dispatch.cpp
  src/data/atoms.cpp
  src/data/binned.cpp
  src/data/binning.cpp
  src/data/distinct.cpp
  src/data/examples.cpp
  src/data/ranking.cpp
  src/data/sorted_bins.cpp
  src/data/sparse.cpp
  src/data/table.cpp
  src/data/thresholds.cpp
  src/learn/branches.cpp
  src/learn/candidates.cpp
  src/learn/categories.cpp
  src/learn/drawn_node.cpp
  src/learn/envelopes.cpp
  src/learn/gradient_pairs.cpp
  src/learn/grower.cpp
  src/learn/histograms.cpp
  src/learn/methods.cpp
  src/learn/node_order.cpp
  src/learn/node_rows.cpp
  src/learn/refiner.cpp
  src/learn/reweighting.cpp
  src/learn/search.cpp
  src/learn/shared_weights.cpp
  src/learn/sieve.cpp
  src/learn/small_node.cpp
  src/learn/split.cpp
  src/learn/split_finder.cpp
  src/learn/sweep.cpp
  src/learn/weights.cpp
  src/boost/confidence_rated.cpp
  src/boost/foreign_learner.cpp
  src/boost/logit.cpp
  src/boost/r2.cpp
  src/boost/rounds.cpp
  src/boost/rule.cpp
  src/boost/samme.cpp
  src/boost/sampler.cpp
  src/boost/tree_learner.cpp
  src/model/classes.cpp
  src/model/model.cpp
  src/model/scores.cpp
  src/model/validate.cpp
  src/predict/coder.cpp
  src/predict/contributions.cpp
  src/predict/deep.cpp
  src/predict/engines.cpp
  src/predict/lockstep.cpp
  src/predict/median.cpp
  src/predict/outputs.cpp
  src/predict/predictor.cpp
  src/predict/router.cpp
  src/predict/stages.cpp
  src/predict/steps.cpp
  src/predict/turns.cpp
  src/predict/walker.cpp
  src/explain/explainer.cpp
  src/explain/quadrature.cpp
  src/explain/step_functions.cpp
  src/explain/tree_shap.cpp
  src/shard/buckets.cpp
  src/shard/shard.cpp
  src/shard/shared_atoms.cpp
  src/shard/shared_bins.cpp
  src/train/best_prefix.cpp
  src/train/checks.cpp
  src/train/class_sample.cpp
  src/train/forest.cpp
  src/train/monitor.cpp
  src/train/out_of_bag.cpp
  src/train/rare_classes.cpp
  src/train/rate_matcher.cpp
  src/train/replay.cpp
  src/train/temperature.cpp
  src/train/train.cpp
  src/train/training_loss.cpp
  src/train/validation.cpp)
add_library(adaboost_cpp::adaboost_cpp ALIAS adaboost_cpp)
adaboost_cpp_configure(adaboost_cpp)
target_include_directories(adaboost_cpp PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(adaboost_cpp INTERFACE cxx_std_17)
target_link_libraries(adaboost_cpp PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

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
if(ADABOOST_CPP_TESTS)
  add_subdirectory(tests)
endif()
