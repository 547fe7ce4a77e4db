# What tests/train/test_cpp_library.py builds against the installed package, as strict C++17.
cmake_minimum_required(VERSION 3.21...4.1)
project(installed LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wpedantic -Werror)

find_package(adaboost_cpp ${VERSION} EXACT CONFIG REQUIRED OPTIONAL_COMPONENTS json)
if(adaboost_cpp_json_FOUND)
  add_executable(write_model write_model.cpp)
  target_link_libraries(write_model PRIVATE adaboost_cpp::json)
  # The C++ and the CMake of docs/cpp.md.
  add_executable(my_program ${PROJECT_BINARY_DIR}/manual.cpp)
  include(${PROJECT_BINARY_DIR}/manual.cmake)
endif()
