// What names, calls, members and indices mean.
#include <limits>
#include <numbers>

#include "math/expr/parser.hpp"

namespace heddle::math {
namespace {

struct NamedLiteral {
  std::string_view name;
  Literal literal;
};

constexpr Literal real(double value) { return {{0, value}, {types::f64, true}}; }

constexpr auto named_literals =
    std::to_array<NamedLiteral>({{"true", {{1}, {types::boolean}}},
                                 {"false", {{0}, {types::boolean}}},
                                 {"pi", real(std::numbers::pi)},
                                 {"tau", real(2 * std::numbers::pi)},
                                 {"inf", real(std::numeric_limits<double>::infinity())},
                                 {"nan", real(std::numeric_limits<double>::quiet_NaN())}});

constexpr auto extent_members =
    std::to_array<std::string_view>({"size", "width", "height", "depth"});
constexpr auto reading_members = std::to_array<std::string_view>({"at", "get", "sample"});
constexpr auto position_members = std::to_array<std::string_view>(
    {"index", "x", "y", "z", "uv", "size", "width", "height", "depth"});

// The list's own copy of `name`, which outlives the code. Empty if it is not listed.
std::string_view listed(std::span<const std::string_view> list, std::string_view name) {
  const auto found = std::find(list.begin(), list.end(), name);
  return found != list.end() ? *found : std::string_view();
}

// C spells the single-precision functions with a last "f".
const Function* function_named(std::string_view name) {
  const Function* function = find_function(name);
  if (function != nullptr || !name.ends_with('f')) return function;
  return find_function(name.substr(0, name.size() - 1));
}

[[noreturn]] void unknown_function(std::string_view name) {
  std::vector<std::string_view> names = {"f32", "f32x2", "f32x3", "f32x4", "i32"};
  for (const Function& function : functions()) names.push_back(function.name);
  for (const Alias& alias : aliases()) names.push_back(alias.name);
  throw BlockError("there is no function " + in_quotes(name) + suggestion(name, names));
}

}  // namespace

Type type_named(std::string_view name) {
  if (const auto type = Type::parse(name); type && !type->is_record()) return *type;
  static constexpr auto others =
      std::to_array<std::pair<std::string_view, Type>>({{"float", types::f32},
                                                        {"double", types::f64},
                                                        {"half", types::f16},
                                                        {"int", types::i32},
                                                        {"uint", types::u32},
                                                        {"unsigned", types::u32},
                                                        {"long", types::i64},
                                                        {"bool", types::boolean},
                                                        {"vec", types::f32},
                                                        {"ivec", types::i32},
                                                        {"uvec", types::u32},
                                                        {"bvec", types::boolean}});
  const bool vector = !name.empty() && name.back() >= '2' && name.back() <= '4';
  const std::string_view stem = name.substr(0, name.size() - (vector ? 1 : 0));
  for (const auto& [other, scalar] : others) {
    if (other != stem || (!vector && other.ends_with("vec"))) continue;
    return scalar.with_lanes(vector ? static_cast<uint32_t>(name.back() - '0') : 1);
  }
  return {};
}

Parser::Variable* Parser::find_variable(std::string_view name) {
  Variable* innermost = nullptr;
  for (Variable& each : variables_) {
    if (each.name == name && (innermost == nullptr || each.scope >= innermost->scope))
      innermost = &each;
  }
  return innermost;
}

std::optional<size_t> Parser::find_input(std::string_view name) const {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i].name == name) return i;
  }
  return std::nullopt;
}

bool Parser::names_a_value(std::string_view name) const {
  return find_input(name) || std::any_of(variables_.begin(), variables_.end(),
                                         [&](const Variable& each) { return each.name == name; });
}

Ref Parser::named_value(const Token& name) {
  if (const Variable* variable = find_variable(name.text)) {
    if (variable->value) return *variable->value;
    throw CodeError(name, in_quotes(name.text) +
                              R"( has a value in only one branch of an "if": give it one before)");
  }
  if (const auto input = find_input(name.text)) return program_.input(*input, inputs_[*input].type);
  if (name.text == "here") {
    expect(".");
    return position(take_name());
  }
  std::vector<std::string_view> names;
  for (const NamedLiteral& each : named_literals) {
    if (each.name == name.text) return program_.constant(each.literal.number, each.literal.type);
  }
  for (const Variable& variable : variables_) names.push_back(variable.name);
  for (const ExprInput& input : inputs_) names.push_back(input.name);
  for (const NamedLiteral& each : named_literals) names.push_back(each.name);
  std::string advice = suggestion(name.text, names);
  if (advice.empty()) advice = R"(: add it under "in", or assign it first)";
  if (name.text == "uv" || name.text == "index")
    advice = ". Did you mean \"here." + std::string(name.text) + "\"?";
  throw CodeError(name, "nothing is named " + in_quotes(name.text) + advice);
}

Ref Parser::call(const Token& name, std::vector<Ref> given) {
  if (const Type type = type_named(name.text)) return construct(type, given);
  const Function* function = function_named(name.text);
  if (function == nullptr) unknown_function(name.text);
  if (const size_t count = function->parameters.size(); given.size() != count) {
    std::string list;
    for (const Parameter& each : function->parameters)
      list.append(list.empty() ? "" : ", ").append(each.name);
    throw BlockError(std::string(name.text) + "(" + list + ") takes " + std::to_string(count) +
                     (count == 1 ? " argument, not " : " arguments, not ") +
                     std::to_string(given.size()));
  }
  if (const Instruction& exponent = program_[given.back()];
      function->name == "power" && exponent.op == Op::Constant && exponent.weak) {
    const bool floats = program_[given[0]].type.kind() >= Kind::Float;
    // One exact multiplication, as in NumPy.
    if (floats && cast_number(exponent.number, exponent.type, types::f64).real == 2) {
      return program_.call("square", {given[0]});
    }
    // pow(10, -3) is a thousandth, not an integer.
    if (exponent.number.whole < 0) {
      const Literal inexact = real(static_cast<double>(exponent.number.whole));
      given[1] = program_.constant(inexact.number, inexact.type);
    }
  }
  return program_.call(*function, std::move(given));
}

Ref Parser::construct(Type type, const std::vector<Ref>& given) {
  if (given.size() == 1) return program_.cast(given[0], type);
  if (type == types::c64 && given.size() == 2) return program_.call("complex", given);
  size_t lanes = 0;
  for (const Ref piece : given) lanes += program_[piece].type.lanes();
  if (lanes != type.lanes()) {
    throw BlockError(type.name() + " takes one value" +
                     (type.is_vector() ? " or " + std::to_string(type.lanes()) + " lanes" : "") +
                     ", not " + std::to_string(lanes));
  }
  return program_.join(given, type.scalar());
}

Ref Parser::member(Ref value, const Token& name) {
  if (name.text == "re" || name.text == "real") return program_.call("real", {value});
  if (name.text == "im" || name.text == "imag") return program_.call("imag", {value});
  if (peek().text != "(" || peek().line != name.line) return program_.swizzle(value, name.text);
  std::vector<std::string_view> methods(reading_members.begin(), reading_members.end());
  methods.insert(methods.end(), extent_members.begin(), extent_members.end());
  if (listed(methods, name.text).empty()) {
    throw BlockError("there is no method " + in_quotes(name.text) + suggestion(name.text, methods));
  }
  throw BlockError("only an input has " + in_quotes(name.text) +
                   ": compute this value in a block of its own, and link it here");
}

Ref Parser::indexed_lane(Ref value, const std::vector<Ref>& given) {
  const Type type = program_[value].type;
  if (!type.is_vector()) throw BlockError("only an input or a vector can be indexed");
  const Instruction* index = given.size() == 1 ? &program_[given[0]] : nullptr;
  if (index == nullptr || index->op != Op::Constant || !index->type.is_integer() ||
      static_cast<uint64_t>(index->number.whole) >= type.lanes()) {
    throw BlockError("a lane of " + program_.type_name(value) +
                     " is chosen by a literal from 0 to " + std::to_string(type.lanes() - 1));
  }
  return program_.lane(value, static_cast<size_t>(index->number.whole));
}

Ref Parser::position(const Token& name) {
  const std::string_view found = listed(position_members, name.text);
  if (found.empty()) {
    throw CodeError(name,
                    "\"here\" has no " + in_quotes(name.text) +
                        suggestion(name.text, {position_members.begin(), position_members.end()}));
  }
  if (accept("(")) expect(")");
  return program_.add(
      {.op = Op::Here, .type = found == "uv" ? types::f32x2 : types::i64, .member = found});
}

// What follows an input's name, if it looks at the buffer instead of at this element. It sees the
// input as it came in, whatever the code has assigned to the name since.
std::optional<Ref> Parser::buffer_access(size_t input) {
  const ExprInput& buffer = inputs_[input];
  const Variable* variable = find_variable(buffer.name);
  if (variable != nullptr && variable->scope > 0) return std::nullopt;
  const Token& first = peek();
  const bool lone_vector = buffer.rank == 0 && buffer.type.type.is_vector();
  if (!lone_vector && accept("[")) {
    std::vector<Ref> place = arguments("]");
    std::reverse(place.begin(), place.end());  // [row, column], as in NumPy.
    const bool flat = program_.lanes(place).size() == 1;
    return located(first, [&] { return read(input, Op::Read, flat ? "[]" : "get", place); });
  }
  if (first.text != ".") return std::nullopt;
  const Token& name = peek(1);
  if (const std::string_view extent = listed(extent_members, name.text); !extent.empty()) {
    next_ += 2;
    if (accept("(")) expect(")");
    return program_.add({.op = Op::Extent, .type = types::i64, .index = input, .member = extent});
  }
  const std::string_view method = listed(reading_members, name.text);
  if (method.empty()) return std::nullopt;
  next_ += 2;
  expect("(");
  const std::vector<Ref> place = arguments(")");
  return located(name, [&] {
    if (method == "sample") return sample(input, place);
    return read(input, method == "at" ? Op::Neighbour : Op::Read, method, place);
  });
}

Ref Parser::read(size_t input, Op op, std::string_view method, const std::vector<Ref>& place) {
  std::vector<Ref> indices = program_.lanes(place);
  if (indices.empty() || indices.size() > 3) throw BlockError("give one, two or three indices");
  for (Ref& index : indices) {
    if (program_[index].type.kind() > Kind::Integer) {
      throw BlockError("an index is an integer, not " + program_.type_name(index) +
                       ": cast it with i32(), or interpolate with sample()");
    }
    index = program_.convert(index, types::i64);
  }
  return program_.add(
      {op, inputs_[input].type.strong(), false, std::move(indices), input, nullptr, method});
}

Ref Parser::sample(size_t input, const std::vector<Ref>& place) {
  const Type type = inputs_[input].type.strong();
  if (type.is_record()) throw BlockError("opaque records cannot be interpolated");
  if (program_.lanes(place).size() != 2) throw BlockError("sample takes (x, y), each from 0 to 1");
  const Ref uv = program_.join(place, types::f32);
  return program_.add({Op::Read, inexact(type), false, {uv}, input, nullptr, "sample"});
}

}  // namespace heddle::math
