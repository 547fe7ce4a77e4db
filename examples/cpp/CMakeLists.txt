# A standalone project. Point adaboost_cpp_DIR at what get_cmake_dir() gives in Python, or
# CMAKE_PREFIX_PATH at the prefix of `cmake --install`.
cmake_minimum_required(VERSION 3.21...4.1)
project(adaboost_cpp_examples LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
find_package(adaboost_cpp CONFIG REQUIRED OPTIONAL_COMPONENTS json)

add_executable(train_and_predict train_and_predict.cpp)
target_link_libraries(train_and_predict PRIVATE adaboost_cpp::adaboost_cpp)

add_executable(count_regression count_regression.cpp)
target_link_libraries(count_regression PRIVATE adaboost_cpp::adaboost_cpp)

if(adaboost_cpp_json_FOUND)
  add_executable(predict_rows predict_rows.cpp)
  target_link_libraries(predict_rows PRIVATE adaboost_cpp::json)
endif()
