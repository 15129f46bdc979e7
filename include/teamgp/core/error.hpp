// The library's two exceptions, and the helpers that throw them.
#pragma once

#include <stdexcept>
#include <string_view>

#include "teamgp/core/text.hpp"

namespace teamgp {

/// Bad data, a bad file or a failed run. The message names the cause.
struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An option that is unknown or out of range.
struct option_error : error {
  using error::error;
};

template <class Error = error, class... Parts>
[[noreturn, gnu::cold]] void fail(const Parts&... parts) {
  throw Error(text(parts...));
}

/// Throws unless `low <= value <= high`, so NaN is refused too.
template <class Value, class Low, class High>
void check_option(std::string_view name, Value value, Low low, High high) {
  const auto real = static_cast<double>(value);
  if (real >= static_cast<double>(low) && real <= static_cast<double>(high)) return;
  fail<option_error>("option '", name, "' is ", value, " but must be between ", low, " and ", high);
}

}  // namespace teamgp
