# Stops a build that cannot work before it starts, and says what would.
include(CheckCXXSourceCompiles)

set(working_compilers "Use GCC 12 or later, or Clang 14 or later. On Windows, put MinGW-w64's GCC \
on the PATH, and set the environment variables CXX=g++ and CMAKE_GENERATOR=Ninja.")

# MSVC has no vector extensions. clang-cl and Intel's compilers have, but would ignore or override
# the options that keep every rounding the same.
if(MSVC OR NOT CMAKE_CXX_COMPILER_ID MATCHES "^(GNU|Clang|AppleClang)$")
  message(FATAL_ERROR "adaboost_cpp cannot be built with ${CMAKE_CXX_COMPILER}. ${working_compilers}")
endif()

if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(FATAL_ERROR "adaboost_cpp needs a 64-bit target, such as x86-64 or aarch64. To predict on \
a smaller one, train elsewhere and export the model with to_c().")
endif()

function(adaboost_cpp_require_cxx20)
  set(CMAKE_REQUIRED_FLAGS -std=c++20)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  check_cxx_source_compiles([[
    #include <algorithm>
    #include <bit>
    #include <mutex>
    #include <span>
    #include <thread>
    std::mutex mutex;
    std::thread thread;
    long long least(std::span<double> x) {
      std::ranges::stable_sort(x);
      return std::bit_cast<long long>(x[0]);
    }]] ADABOOST_CPP_HAS_CXX20)
  if(NOT ADABOOST_CPP_HAS_CXX20)
    unset(ADABOOST_CPP_HAS_CXX20 CACHE)
    message(FATAL_ERROR "adaboost_cpp needs C++20's library and std::thread, which \
${CMAKE_CXX_COMPILER} (${CMAKE_CXX_COMPILER_VERSION}) lacks. ${working_compilers}")
  endif()
endfunction()
adaboost_cpp_require_cxx20()
