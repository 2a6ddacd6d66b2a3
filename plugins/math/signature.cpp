// The types of a call, and the call as source or as a number.
#include <cctype>
#include <heddle/sdk/error.hpp>

#include "math/functions.hpp"

namespace heddle::math {
namespace {

void check_kinds(const Function& function, std::span<const Promotable> arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Type type = arguments[i].strong();
    const Takes takes = function.as == As::Branches && i == 0 ? Numbers : function.formula.takes;
    if ((takes >> static_cast<uint32_t>(type.kind()) & 1) != 0) continue;
    const char* wanted = takes == Bits    ? "integers or bool"
                         : takes == Reals ? "real numbers"
                                          : "numbers";
    throw BlockError(function.parameters[i].name,
                     std::string(function.name) + " takes " + wanted + ", not " + type.name());
  }
}

Promotable promote_all(std::span<const Promotable> arguments) {
  Promotable common = arguments.front();
  for (const Promotable& next : arguments.subspan(1)) {
    const auto both = promote(common, next);
    if (!both) {
      throw BlockError("the types " + common.strong().name() + " and " + next.strong().name() +
                       " do not fit together");
    }
    common = *both;
  }
  return common;
}

// A literal outside an integer type's range, or i64 against u64, still compares exactly.
void widen_integers(std::span<const Promotable> arguments, Signature& signature) {
  if (!arguments[0].type.is_integer() || !arguments[1].type.is_integer()) return;
  const Type promoted = signature.arguments[0];
  if (!arguments[0].weak && !arguments[1].weak && promoted.is_integer()) return;
  for (size_t i = 0; i < 2; ++i) {
    const Type wide = arguments[i].type.scalar() == types::u64 ? types::u64 : types::i64;
    signature.arguments[i] = wide.with_lanes(promoted.lanes());
  }
}

Type argument_type(As as, Type common, bool weak) {
  const uint32_t lanes = common.lanes();
  switch (as) {
    case As::Arithmetic:
    case As::Triples:
      return common.is_bool() ? types::i8.with_lanes(lanes) : common;
    case As::Inexact:
      return weak ? types::f64.with_lanes(lanes) : inexact(common);
    case As::Truths:
      return types::boolean.with_lanes(lanes);
    case As::Singles:
      return types::f32.with_lanes(lanes);
    default:
      return common;
  }
}

Type result_type(Gives gives, Type type) {
  switch (gives) {
    case Gives::Truth:
      return types::boolean.with_lanes(type.lanes());
    case Gives::Real:
      return type.is_complex() ? types::f32.with_lanes(type.lanes()) : type;
    case Gives::Complex:
      return types::c64.with_lanes(type.lanes());
    case Gives::Scalar:
      return type.scalar();
    default:
      return type;
  }
}

}  // namespace

Signature resolve(const Function& function, std::span<const Promotable> arguments, bool keep_weak) {
  check_kinds(function, arguments);
  const bool selects = function.as == As::Branches;
  const Promotable common = promote_all(arguments.subspan(selects ? 1 : 0));
  const bool weak = common.weak && keep_weak;
  Type type = argument_type(function.as, weak ? common.type : common.strong(), weak);

  const uint32_t conditions = arguments[0].type.lanes();
  if (selects && conditions > 1) {
    if (type.is_record() || (type.is_vector() && type.lanes() != conditions)) {
      throw BlockError("condition", std::to_string(conditions) +
                                        " conditions cannot choose the lanes of " + type.name());
    }
    type = type.with_lanes(conditions);
  }
  if (function.as == As::Triples && type.lanes() != 3) {
    throw BlockError(std::string(function.name) + " takes vectors of three lanes, not " +
                     type.name());
  }
  if (function.formula.takes == Bits && type.is_float()) {
    throw BlockError("no integer type holds both u64 and a signed integer: cast one of them");
  }

  Signature signature;
  signature.arguments.fill(type);
  if (selects) signature.arguments[0] = types::boolean.with_lanes(conditions);
  if (function.as == As::Compared) widen_integers(arguments, signature);
  const Type result = result_type(function.gives, type);
  signature.result = {result, weak && (result.is_integer() || result.is_float())};
  return signature;
}

std::optional<Number> evaluate(const Function& function, std::span<const Type> types, Type result,
                               std::span<const Number> arguments) {
  if (function.formula.evaluate == nullptr) return std::nullopt;
  if (function.as == As::Branches) return arguments[arguments[0].whole != 0 ? 1 : 2];
  if (types.front() != types.back()) return std::nullopt;
  std::array<Number, max_arguments> padded{};
  std::copy(arguments.begin(), arguments.end(), padded.begin());
  auto number = function.formula.evaluate(types.front().scalar(), padded.data());
  if (!number) return std::nullopt;
  // Bool was worked out as an integer, where true + true is 2 and ~true is -2.
  if (result.is_bool()) number->whole = number->whole > 0 || number->whole == -1 ? 1 : 0;
  return narrow_number(*number, result);
}

std::string call_source(const Function& function, std::span<const std::string> arguments) {
  const std::string_view formula = function.formula.source;
  const auto in_word = [&](size_t i) {
    return i < formula.size() && (std::isalnum(formula[i]) != 0 || formula[i] == '_');
  };
  std::string source;
  for (size_t i = 0; i < formula.size(); ++i) {
    const auto argument = static_cast<size_t>(formula[i] - 'a');
    if (argument < arguments.size() && !in_word(i - 1) && !in_word(i + 1)) {
      source += arguments[argument];
    } else {
      source += formula[i];
    }
  }
  return source;
}

}  // namespace heddle::math
