// Sorting. A map turns any key into unsigned bits of the same order, CUB sorts those with their
// indices, and another map fetches the elements.
#include <bit>
#include <numeric>

#include "common/rearrange.hpp"
#include "cub/families.hpp"
#include "cub/recorder.hpp"

namespace heddle::plugins {
namespace {

template <class Key>
const char* send_sort(const Call& call, Scratch& scratch) {
  return sort_pairs(scratch, call.data<Key>(0), call.data<Key>(1), call.data<uint32_t>(2),
                    call.data<uint32_t>(3), size_of(call), call.config<int>());
}

template <class Key>
void sort_reference(const Call& call) {
  const Key mask = ~Key{0} >> (8 * static_cast<int>(sizeof(Key)) - call.config<int>());
  const Key* keys = call.data<Key>(0);
  std::vector<uint32_t> order(static_cast<size_t>(size_of(call)));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t i) { return keys[i] & mask; });
  std::ranges::transform(order, call.data<Key>(1), [&](uint32_t i) { return keys[i]; });
  const uint32_t* values = call.data<uint32_t>(2);
  std::ranges::transform(order, call.data<uint32_t>(3), [&](uint32_t i) { return values[i]; });
}

Value sorted_by(const Planner& planner, const Value& indices, const Value& keys, int bits) {
  const Value sorted = planner.buffer(types::u32, indices.shape());
  Capture step = planner.capture();
  step.name("sort").config(bits).read(keys).write(planner.buffer(keys.type(), keys.shape()));
  step.read(indices).write(sorted);
  if (keys.type() == types::u64) {
    step.reference<sort_reference<uint64_t>>().emit<CubRecorder<send_sort<uint64_t>>>();
  } else {
    step.reference<sort_reference<uint32_t>>().emit<CubRecorder<send_sort<uint32_t>>>();
  }
  return sorted;
}

// Both zeros are equal, and every NaN is the largest, as in NumPy.
constexpr const char* ordered_bits = R"(
template <class Bits, class T>
HD_FN Bits ordered(T x) {
  constexpr Bits top = Bits(Bits(1) << (8 * sizeof(T) - 1));
  const Bits bits = bit_cast<Bits>(x);
  if constexpr (is_float<T>) {
    return x != x ? Bits(~Bits(0)) : x == T(0) ? top : x < T(0) ? Bits(~bits) : Bits(bits | top);
  } else {
    return is_signed<T> ? Bits(bits ^ top) : bits;
  }
})";

Value keys_input(const Planner& planner, const char* port) {
  scalars_input(planner, port);
  const Value keys = strong(planner, rows_input(planner, port));
  if (keys.type().is_complex())
    throw BlockError(port, "complex numbers have no order: take math.abs or math.real first");
  check_size(port, keys);
  return keys;
}

int bits_of(const Planner& planner, Type type) {
  const int all = type.is_bool() ? 1 : 8 * static_cast<int>(type.size());
  const JsonView bits = planner.setting("bits");
  if (bits && !type.is_integer()) throw BlockError("bits", "applies only to integer keys");
  return bits ? std::min(all, static_cast<int>(bits.integer())) : all;
}

// The index along `axis` from which each element of the sorted buffer comes, as u32. Each line is
// made contiguous; one sort orders all the keys, and a second gathers the lines again.
Value sorting_order(const Planner& planner, const Value& x, size_t axis) {
  const int64_t length = x.shape()[axis];
  const int64_t inner = stride_of(x.shape(), axis);
  const Shape lines = {x.shape().slice(0, axis).elements(), inner, length};
  const int bits = bits_of(planner, x.type());
  const std::string narrow = "u" + std::to_string(8 * x.type().size());
  // Spare rows get the largest key, and stay behind its equals because the sort is stable.
  const Value used = x.counted() && axis == 0 ? planner.count(x) : planner.constant(length);
  const auto pairs =
      planner
          .map(
              "const i64 from = (here.z() * here.width() + here.x()) * here.height() + here.y();"
              "key = ordered<" +
              narrow + ">(x[from]);" +
              (planner.setting("descending").boolean() ? "key = ~key;" : "") +
              "if (here.x() >= used) key = highest<decltype(+key)>(); index = u32(here.index());")
          .name("keys")
          .source(ordered_bits)
          .gather("x", x)
          .in("used", used)
          .over(lines)
          .out("key", bits > 32 ? types::u64 : types::u32)
          .out("index", types::u32)
          .emit_all();
  Value order = lines.elements() > 0 ? sorted_by(planner, pairs[1], pairs[0], bits) : pairs[1];
  const int64_t line_count = lines.slice(0, 2).elements();
  if (line_count > 1 && length > 0) {
    const Value line = planner.map("out = x / u32(here.width());")
                           .name("lines")
                           .in("x", order)
                           .out("out", types::u32)
                           .emit();
    order = sorted_by(planner, order, line,
                      static_cast<int>(std::bit_width(static_cast<uint64_t>(line_count - 1))));
    order = planner.map("out = x % u32(here.width());")
                .name("places")
                .in("x", order)
                .out("out", types::u32)
                .emit();
  }
  return counted_like(
      planner, reshaped(planner, transposed(planner, order, {0, 2, 1}, types::u32), x.shape()), x);
}

Value fetched(const Planner& planner, const Value& x, const Value& order, size_t axis) {
  return planner
      .map("out = x[here.index() + (i64(from) - here.at(" + std::to_string(axis) + ")) * stride];")
      .name("fetch")
      .gather("x", x)
      .in("from", order)
      .in("stride", planner.constant(stride_of(x.shape(), axis)))
      .over(x.shape())
      .out("out", x.type())
      .emit();
}

void plan_sort(const Planner& planner, bool gives_indices) {
  const Value x = keys_input(planner, "x");
  const size_t axis = axis_of(planner.setting("axis"), x.shape());
  const Value order = sorting_order(planner, x, axis);
  planner.output(gives_indices ? planner.convert(order, types::i64)
                               : fetched(planner, x, order, axis));
}

void plan_sort_by_key(Planner& planner) {
  Value keys = keys_input(planner, "keys");
  const Value values = strong(planner, rows_input(planner, "values"));
  if (keys.shape() != Shape{values.shape()[0]}) {
    throw BlockError("keys", "needs one for each of the " + std::to_string(values.shape()[0]) +
                                 " rows of values, but this is " + keys.layout().text());
  }
  if (values.counted()) {  // A map takes the smaller of two counts.
    keys = planner.map("out = x;")
               .name("count")
               .in("x", keys)
               .over(keys.shape(), planner.count(values))
               .out("out", keys.type())
               .emit();
  }
  const Value order = sorting_order(planner, keys, 0);
  Shape column = keys.shape();
  while (column.rank() < values.rank()) column.push_back(1);
  planner.output("keys", fetched(planner, keys, order, 0));
  planner.output("values", fetched(planner, values, reshaped(planner, order, column), 0));
}

Block& with_order(Block& block) {
  return block
      .setting(Setting("descending", HEDDLE_SETTING_BOOL,
                       "Largest first, NaN before all. Equal keys still keep their order.")
                   .fallback("false"))
      .setting(Setting("bits", HEDDLE_SETTING_INTEGER,
                       "Sort integers by only their lowest bits, which is faster: 16 suits keys "
                       "from 0 to 65,535.")
                   .range(1, 64));
}

void add_along_axis(Plugin& plugin, const char* id, const char* help, bool gives_indices) {
  with_order(
      plugin.block(id, help)
          .input(Port("x", "Real scalars, or their counted part.").array())
          .setting(
              Setting("axis", HEDDLE_SETTING_INTEGER, "The axis to sort along.").fallback("-1")))
      .plan([gives_indices](Planner& planner) { plan_sort(planner, gives_indices); });
}

}  // namespace

void add_sort(Plugin& plugin) {
  add_along_axis(plugin, "array.sort",
                 "Sorts along an axis, by CUB's stable radix sort. NaN goes last.", false);
  add_along_axis(plugin, "array.argsort",
                 "The i64 indices that would sort an axis. Equal keys keep their order.", true);
  with_order(
      plugin
          .block("array.sort_by_key",
                 "Puts rows in the order of their keys. Equal keys keep their order.")
          .input(Port("keys", "One real scalar for each row.").array())
          .input(Port("values", "The rows, of any type. Either input may be counted.").array())
          .output("keys", "The keys, sorted.")
          .output("values", "The rows, in that order."))
      .plan(plan_sort_by_key);
}

}  // namespace heddle::plugins
