#include "mangled_name.hpp"

#include "../common/kernel_types.hpp"

namespace heddle::ptx {
namespace {

// The part of the Itanium scheme that plain kernels need. Each function gives nothing, or false,
// if what comes next is something else.
class Reader {
 public:
  explicit Reader(std::string_view symbol) : rest_(symbol) {}

  bool done() const { return rest_.empty(); }

  bool take(std::string_view prefix) {
    if (!rest_.starts_with(prefix)) return false;
    rest_.remove_prefix(prefix.size());
    return true;
  }

  std::string_view identifier() {
    const size_t length = number().value_or(0);
    const std::string_view name = rest_.substr(0, length);
    rest_.remove_prefix(name.size());
    return name;
  }

  std::optional<MangledArgument> argument() {
    if (take("5ArrayI")) return numba_array();
    const bool pointer = take("P");
    const bool constant = take("K");
    std::optional<MangledArgument> found = take("S") ? earlier() : element();
    if (!found || (pointer && found->pointer)) return std::nullopt;
    if (constant) seen_.push_back(*found);
    found->pointer |= pointer;
    if (pointer) seen_.push_back(*found);
    return found;
  }

  // A namespace takes a place among the things that can be referred to.
  void skip_reference() { seen_.emplace_back(); }

 private:
  std::optional<size_t> number() {
    size_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc()) return std::nullopt;
    rest_.remove_prefix(static_cast<size_t>(end - rest_.data()));
    return value;
  }

  std::optional<MangledArgument> element() {
    constexpr std::pair<std::string_view, Type> builtins[] = {
        {"b", types::boolean}, {"a", types::i8},  {"c", types::i8},  {"h", types::u8},
        {"s", types::i16},     {"t", types::u16}, {"i", types::i32}, {"j", types::u32},
        {"l", types::i64},     {"m", types::u64}, {"x", types::i64}, {"y", types::u64},
        {"Dh", types::f16},    {"f", types::f32}, {"d", types::f64}};
    for (const auto& [code, type] : builtins) {
      if (take(code)) return MangledArgument{type};
    }
    const std::optional<Type> named = kernels::type_named(identifier());
    if (!named) return std::nullopt;
    return seen_.emplace_back(MangledArgument{*named});
  }

  // "S_" is the first type that was spelled out, and "S0_" the second.
  std::optional<MangledArgument> earlier() {
    const size_t position = number().value_or(SIZE_MAX) + 1;
    if (!take("_") || position >= seen_.size() || !seen_[position].type) return std::nullopt;
    return seen_[position];
  }

  // Such as "fLi1E1C7mutable7alignedE".
  std::optional<MangledArgument> numba_array() {
    std::optional<MangledArgument> array = element();
    if (!array || !take("Li")) return std::nullopt;
    array->pointer = true;
    array->numba_rank = number();
    if (array->numba_rank.value_or(SIZE_MAX) > HEDDLE_MAX_RANK + 1 || !take("E"))
      return std::nullopt;
    array->fortran_order = identifier() == "F";
    while (!identifier().empty()) continue;
    return take("E") ? array : std::nullopt;
  }

  std::string_view rest_;
  std::vector<MangledArgument> seen_;
};

}  // namespace

MangledName demangle(std::string_view symbol) {
  MangledName result{std::string(symbol), std::nullopt};
  Reader reader(symbol);
  if (!reader.take("_Z")) return result;
  const bool nested = reader.take("N");
  std::string_view name = reader.identifier();
  while (nested) {
    while (reader.take("B")) reader.identifier();  // tags
    const std::string_view inner = reader.identifier();
    if (inner.empty()) break;
    reader.skip_reference();
    name = inner;
  }
  if (name.empty()) return result;
  result.name = name;
  if (nested && !reader.take("E")) return result;
  std::vector<MangledArgument> arguments;
  reader.take("v");
  while (!reader.done()) {
    const std::optional<MangledArgument> argument = reader.argument();
    if (!argument) return result;
    arguments.push_back(*argument);
  }
  result.arguments = std::move(arguments);
  return result;
}

}  // namespace heddle::ptx
