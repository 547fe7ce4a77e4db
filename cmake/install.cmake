# The library, its headers, and what find_package(adaboost_cpp) and pkg-config read.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# A wheel keeps them inside the package, where get_include and get_cmake_dir look.
if(ADABOOST_CPP_PYTHON)
  set(CMAKE_INSTALL_INCLUDEDIR adaboost_cpp/include)
  set(CMAKE_INSTALL_LIBDIR adaboost_cpp/lib)
endif()

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/adaboost_cpp)

install(TARGETS adaboost_cpp EXPORT adaboost_cpp-targets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/adaboost_cpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT adaboost_cpp-targets NAMESPACE adaboost_cpp:: DESTINATION ${package_dir})

# Before 1.0, a minor release may break programs.
write_basic_package_version_file(adaboost_cpp-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  cmake/adaboost_cpp-config.cmake
  cmake/adaboost_cpp-json.cmake
  ${PROJECT_BINARY_DIR}/adaboost_cpp-config-version.cmake
  DESTINATION ${package_dir})

# Its paths start from the file itself, so they hold wherever a wheel or a prefix is put.
set(pc_dir ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
cmake_path(ABSOLUTE_PATH pc_dir BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX} OUTPUT_VARIABLE pc_full_dir)
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
  OUTPUT_VARIABLE pc_include_dir)
cmake_path(RELATIVE_PATH pc_include_dir BASE_DIRECTORY ${pc_full_dir})
if(NOT ADABOOST_CPP_SHARED)
  list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE pc_dl)
  set(pc_libraries "-pthread ${pc_dl}")
endif()
configure_file(cmake/adaboost_cpp.pc.in adaboost_cpp.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/adaboost_cpp.pc DESTINATION ${pc_dir})
