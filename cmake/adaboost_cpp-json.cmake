# Defines adaboost_cpp::json where nlohmann/json can be found. The target is headers only, so the
# user's machine decides, and not the one that built the library.
if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.10 CONFIG QUIET)
endif()

if(TARGET nlohmann_json::nlohmann_json AND NOT TARGET adaboost_cpp::json)
  add_library(adaboost_cpp::json INTERFACE IMPORTED ${adaboost_cpp_json_scope})
  target_link_libraries(adaboost_cpp::json INTERFACE
    adaboost_cpp::adaboost_cpp nlohmann_json::nlohmann_json)
endif()
