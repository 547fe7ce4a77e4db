// Checks whose message is only put together when they fail.
#pragma once

#include <sstream>

#include "adaboost_cpp/errors.hpp"

namespace adaboost_cpp {

template <class Error = InvalidInput, class... Parts>
[[noreturn, gnu::noinline]] void fail(Parts... parts) {
  std::ostringstream message;
  message.precision(12);
  (message << ... << parts);
  throw Error(message.str());
}

template <class Error = InvalidInput, class... Parts>
void require(bool condition, Parts... parts) {
  if (!condition) [[unlikely]]
    fail<Error>(parts...);
}

}  // namespace adaboost_cpp
