// The exceptions of the library. Running out of memory is std::bad_alloc.
#pragma once

#include <stdexcept>

// A program can catch what a shared library throws only if both see the same type.
#pragma GCC visibility push(default)
namespace adaboost_cpp {

/// Data or options that cannot be used. The message names the argument and the value found.
class InvalidInput : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// Arrays that do not describe a usable model.
class InvalidModel : public InvalidInput {
 public:
  using InvalidInput::InvalidInput;
};

}  // namespace adaboost_cpp
#pragma GCC visibility pop
