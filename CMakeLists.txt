cmake_minimum_required(VERSION 3.21...4.1)
project(adaboost_cpp VERSION 0.2.0 LANGUAGES CXX)

option(ADABOOST_CPP_PYTHON "Build the Python module" OFF)
option(ADABOOST_CPP_INSTALL "Install the library, headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
option(ADABOOST_CPP_TESTS "Build the C++ tests" OFF)
option(ADABOOST_CPP_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(Threads REQUIRED)

# Fused multiply-adds would make a model depend on the instruction set.
function(adaboost_cpp_configure target)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE
    -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wpedantic -Wshadow -Wconversion
    -Wno-sign-conversion $<$<BOOL:${ADABOOST_CPP_WERROR}>:-Werror>)
  # A unity build shows each source the private names of others, and GCC takes it for a header.
  if(CMAKE_UNITY_BUILD)
    target_compile_options(${target} PRIVATE
      $<IF:$<CXX_COMPILER_ID:GNU>,-Wno-subobject-linkage,-Wno-shadow>)
  endif()
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/cpp/include ${PROJECT_SOURCE_DIR}/cpp/src)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden
    CXX_SCAN_FOR_MODULES OFF)
endfunction()

if(ADABOOST_CPP_TESTS)
  enable_testing()
endif()

set(adaboost_cpp_json_scope GLOBAL)  # For a project that adds this one as a subdirectory.
include(cmake/adaboost_cpp-json.cmake)
add_subdirectory(cpp)
if(ADABOOST_CPP_INSTALL)
  include(cmake/install.cmake)
endif()
