// The kernels' own functions, so that what is worked out while planning agrees with them.
#pragma once

#include <cmath>

// clang-format off
#include "prelude/scalars.h"
#include "prelude/vectors.h"
#include "prelude/math.h"
// clang-format on

#include "math/number.hpp"

namespace heddle::math {

template <class S>
Number to_number(S value) {
  if constexpr (hd::is_float<S>) {
    return {0, hd::cast<double>(value)};
  } else {
    return {static_cast<int64_t>(value), 0};  // NOLINT(bugprone-signed-char-misuse): i8 is a number
  }
}

template <class S>
S from_number(Number number) {
  if constexpr (hd::is_float<S>) {
    return hd::cast<S>(number.real);
  } else {
    return static_cast<S>(number.whole);
  }
}

}  // namespace heddle::math
