// The release that these headers belong to. CMake reads it from here.
#pragma once

#define ADABOOST_CPP_VERSION_MAJOR 0
#define ADABOOST_CPP_VERSION_MINOR 3
#define ADABOOST_CPP_VERSION_PATCH 0

/// For comparisons in `#if`: release 1.2.3 is 10203.
#define ADABOOST_CPP_VERSION_NUMBER                                        \
  (ADABOOST_CPP_VERSION_MAJOR * 10000 + ADABOOST_CPP_VERSION_MINOR * 100 + \
   ADABOOST_CPP_VERSION_PATCH)
