// A function's parameters, as ports.
#pragma once

#include "declarations.hpp"

namespace heddle::source {

struct Signature {
  const Function* function = nullptr;
  std::string call_name;  // such as "blur<3>"
  // Of a per-element function, a reference that is not const is a value with the direction Out,
  // and a type that its template leaves open is none.
  std::vector<kernels::Parameter> parameters;
  std::optional<Type> result;
  std::string help;
};

// With no `entry`: the only kernel, else the function named `stem`, else the last function.
Signature read_signature(const Declarations& declarations, const std::string& entry,
                         const std::string& stem, const kernels::Origin& origin);

}  // namespace heddle::source
