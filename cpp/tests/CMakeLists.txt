find_package(doctest CONFIG REQUIRED)
if(NOT TARGET adaboost_cpp::json)
  message(FATAL_ERROR "The tests need nlohmann/json 3.10 or later (Debian: nlohmann-json3-dev).")
endif()

add_library(test_support OBJECT main.cpp samples.cpp support.cpp)
adaboost_cpp_configure(test_support)
target_link_libraries(test_support PUBLIC adaboost_cpp::adaboost_cpp doctest::doctest)
target_compile_definitions(test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The time goes into the library; optimising the tests would only slow their build.
target_compile_options(test_support PUBLIC -O0)

function(adaboost_cpp_add_tests name)
  add_executable(${name} ${ARGN})
  adaboost_cpp_configure(${name})
  target_link_libraries(${name} PRIVATE test_support)
endfunction()

adaboost_cpp_add_tests(core_tests
  test_bad_input.cpp test_callbacks.cpp test_damaged_arrays.cpp test_gradient_boosting.cpp
  test_prediction.cpp test_training.cpp)
adaboost_cpp_add_tests(thread_tests test_threads.cpp)
adaboost_cpp_add_tests(json_tests test_json.cpp test_json_damage.cpp)
if(NOT WIN32)
  target_sources(json_tests PRIVATE test_json_posix.cpp)
endif()
target_link_libraries(json_tests PRIVATE adaboost_cpp::json)

add_test(NAME core COMMAND core_tests)
add_test(NAME json COMMAND json_tests)
add_test(NAME threads COMMAND thread_tests --test-case-exclude=*fork*)
add_test(NAME fork COMMAND thread_tests --test-case=*fork*)

# "core" runs the widest kernels that the processor has.
foreach(isa baseline avx2)
  add_test(NAME core_${isa} COMMAND core_tests --source-file=*training*,*prediction*,*gradient*)
  set_tests_properties(core_${isa} PROPERTIES
    ENVIRONMENT ADABOOST_CPP_ISA=${isa} SKIP_REGULAR_EXPRESSION "this processor runs only")
endforeach()
