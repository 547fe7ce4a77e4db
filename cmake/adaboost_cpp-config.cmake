include(CMakeFindDependencyMacro)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/adaboost_cpp-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/adaboost_cpp-json.cmake)

foreach(adaboost_cpp_part IN LISTS adaboost_cpp_FIND_COMPONENTS)
  set(adaboost_cpp_${adaboost_cpp_part}_FOUND FALSE)
  if(TARGET adaboost_cpp::${adaboost_cpp_part})
    set(adaboost_cpp_${adaboost_cpp_part}_FOUND TRUE)
  elseif(adaboost_cpp_FIND_REQUIRED_${adaboost_cpp_part})
    set(adaboost_cpp_FOUND FALSE)
    set(adaboost_cpp_NOT_FOUND_MESSAGE "The component '${adaboost_cpp_part}' is not available. \
The only one is 'json', which needs nlohmann/json 3.10 or later (Debian: nlohmann-json3-dev).")
  endif()
endforeach()
