cmake_minimum_required(VERSION 3.21...4.1)

file(STRINGS cpp/include/adaboost_cpp/version.hpp version REGEX "_(MAJOR|MINOR|PATCH) [0-9]+$")
string(REGEX MATCHALL "[0-9]+" version "${version}")
list(JOIN version . version)
project(adaboost_cpp VERSION ${version} LANGUAGES CXX)
include(cmake/requirements.cmake)

option(ADABOOST_CPP_PYTHON "Build the Python module" OFF)
option(ADABOOST_CPP_INSTALL "Install the library, headers and CMake package" ${PROJECT_IS_TOP_LEVEL})
option(ADABOOST_CPP_SHARED "Build a shared library" ${BUILD_SHARED_LIBS})
option(ADABOOST_CPP_TESTS "Build the C++ tests" OFF)
option(ADABOOST_CPP_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(ADABOOST_CPP_SHARED AND ADABOOST_CPP_PYTHON)
  message(FATAL_ERROR "The Python module holds the static library. Turn ADABOOST_CPP_SHARED off.")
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
  # On Windows, GCC spills AVX registers as if the stack were aligned for them (GCC bug 54412).
  if(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    target_compile_options(${target} PRIVATE -Wa,-muse-unaligned-vector-move,-mbig-obj)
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
