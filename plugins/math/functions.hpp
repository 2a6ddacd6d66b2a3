// The element-wise functions. Each is both a block and a function of math.expr.
#pragma once

#include <span>
#include <vector>

#include "math/number.hpp"

namespace heddle::math {

constexpr size_t max_arguments = 3;

// The kinds of element that a function takes, as bits numbered by Kind.
enum Takes : uint32_t {
  Bits = 0b00011,
  Reals = 0b00111,
  Numbers = 0b01111,
  Anything = 0b11111,
};

// What the arguments become, from the type that they promote to.
enum class As {
  Promoted,
  Arithmetic,  // bool becomes i8
  Inexact,     // bool and integers become f32
  Compared,    // integers become what holds them both exactly
  Truths,
  Singles,   // f32
  Branches,  // a condition, and two values that are promoted
  Triples,   // as Arithmetic, and they must have three lanes
};

// What the result is, from the arguments' type.
enum class Gives {
  Same,
  Truth,
  Real,
  Complex,
  Mixed,   // the same type, but each lane depends on several
  Scalar,  // one lane
};

struct Parameter {
  const char* name;
  const char* help;
  const char* fallback = "";
  int limit = 0;  // -1 for a lower limit and 1 for an upper, either of which may be left out.
};

struct Formula {
  Takes takes;
  std::string_view source;  // A prelude expression of a, b and c.
  // One lane on the host, or nothing for a type that is not worked out there.
  std::optional<Number> (*evaluate)(Type type, const Number* arguments);
};

struct Function {
  std::string_view name;
  std::span<const Parameter> parameters;
  As as;
  Gives gives;
  Formula formula;
  const char* help;
};

struct Alias {
  std::string_view name;
  std::string_view function;
  bool is_block;  // NumPy's second names are blocks too; C's and shaders' are only in math.expr.
};

std::span<const Function> functions();
std::span<const Alias> aliases();
// By its name or an alias. Null if there is none.
const Function* find_function(std::string_view name);

struct Signature {
  std::array<Type, max_arguments> arguments;
  Promotable result;
};

// With `keep_weak`, untyped literals give another, as in Python. Throws BlockError.
Signature resolve(const Function& function, std::span<const Promotable> arguments, bool keep_weak);

// One lane of a call. Nothing if it is left to the device.
std::optional<Number> evaluate(const Function& function, std::span<const Type> types, Type result,
                               std::span<const Number> arguments);

// The formula, with these in place of a, b and c.
std::string call_source(const Function& function, std::span<const std::string> arguments);

}  // namespace heddle::math
