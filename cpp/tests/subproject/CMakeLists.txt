# A project that takes the library in with add_subdirectory.
cmake_minimum_required(VERSION 3.21...4.1)
project(subproject LANGUAGES CXX)
enable_testing()

set(root ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
add_subdirectory(${root} adaboost_cpp)

add_executable(train_and_predict ${root}/examples/cpp/train_and_predict.cpp)
target_link_libraries(train_and_predict PRIVATE adaboost_cpp::adaboost_cpp)
add_test(NAME example COMMAND train_and_predict)

add_executable(predict_rows ${root}/examples/cpp/predict_rows.cpp)
target_link_libraries(predict_rows PRIVATE adaboost_cpp::json)
