// The whole library, apart from json.hpp, which needs nlohmann/json.
#pragma once

#include "adaboost_cpp/errors.hpp"
#include "adaboost_cpp/explain.hpp"
#include "adaboost_cpp/forest.hpp"
#include "adaboost_cpp/matrix.hpp"
#include "adaboost_cpp/model.hpp"
#include "adaboost_cpp/names.hpp"
#include "adaboost_cpp/options.hpp"
#include "adaboost_cpp/predictor.hpp"
#include "adaboost_cpp/replay.hpp"
#include "adaboost_cpp/train.hpp"
#include "adaboost_cpp/version.hpp"
