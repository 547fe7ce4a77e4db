# Needs OpenCV's ml module (Debian: libopencv-ml-dev, which has no CMake package).
cmake_minimum_required(VERSION 3.21...4.1)
project(adaboost_cpp_benchmarks LANGUAGES CXX)

find_package(adaboost_cpp CONFIG REQUIRED)
find_path(OPENCV_INCLUDE opencv2/ml.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OPENCV_CORE opencv_core REQUIRED)
find_library(OPENCV_ML opencv_ml REQUIRED)

add_executable(speed speed.cpp)
target_compile_options(speed PRIVATE -O2)
target_include_directories(speed SYSTEM PRIVATE ${OPENCV_INCLUDE})
target_link_libraries(speed PRIVATE adaboost_cpp::adaboost_cpp ${OPENCV_ML} ${OPENCV_CORE})
