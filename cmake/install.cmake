# The static library, its headers, and what find_package(adaboost_cpp) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# A wheel keeps them inside the package, where get_include and get_cmake_dir look.
if(ADABOOST_CPP_PYTHON)
  set(CMAKE_INSTALL_INCLUDEDIR adaboost_cpp/include)
  set(CMAKE_INSTALL_LIBDIR adaboost_cpp/lib)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/adaboost_cpp)

install(TARGETS adaboost_cpp EXPORT adaboost_cpp-targets
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/adaboost_cpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT adaboost_cpp-targets NAMESPACE adaboost_cpp:: DESTINATION ${package_dir})

write_basic_package_version_file(adaboost_cpp-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  cmake/adaboost_cpp-config.cmake
  cmake/adaboost_cpp-json.cmake
  ${PROJECT_BINARY_DIR}/adaboost_cpp-config-version.cmake
  DESTINATION ${package_dir})
