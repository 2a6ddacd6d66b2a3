// Scalars on the host, for what is worked out while planning.
#pragma once

#include <heddle/sdk/type.hpp>

namespace heddle::math {

// Its type is kept beside it. Floats are in `real`; the rest are in `whole`, a u64 as its bits.
struct Number {
  int64_t whole = 0;
  double real = 0;
};

constexpr bool is_real(Type type) { return type.kind() <= Kind::Float; }

// These take real types, and look only at their scalar.
Number load_number(const void* source, Type type);
void store_number(Number number, Type type, void* target);
// As a kernel's cast does.
Number cast_number(Number number, Type from, Type to);
// Drops the bits that an integer type has no room for, or rounds to a narrower float.
Number narrow_number(Number number, Type type);

// As C++ source, of the widest type of its kind.
std::string number_source(Number number, Type type);

}  // namespace heddle::math
