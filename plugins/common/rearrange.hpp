// Maps that move elements about, and the counts that go with them.
#pragma once

#include "common/checks.hpp"
#include "common/strides.hpp"

namespace heddle::plugins {

using Axes = std::vector<size_t>;

// A setting that is one axis or a list of them, in the order given. By default, every axis.
inline Axes axes_of(const Context& block, const char* name, const Shape& shape) {
  const JsonView setting = block.setting(name);
  Axes axes;
  if (setting && !setting.is_array()) return {axis_of(setting, shape, name)};
  for (size_t i = 0; i < (setting ? setting.size() : shape.rank()); ++i) {
    const size_t axis = setting ? axis_of(setting.item(i), shape, name) : i;
    if (std::ranges::count(axes, axis) > 0) throw BlockError(name, "an axis is listed twice");
    axes.push_back(axis);
  }
  return axes;
}

// No value if the buffer is not counted.
inline Value count_of(const Planner& planner, const Value& x) {
  return x.counted() ? planner.count(x) : Value();
}

// The whole capacity. What lies past the count is undefined.
inline Value without_count(const Planner& planner, const Value& x) {
  return x.counted() ? planner.with_count(x, {}) : x;
}

inline Value counted_like(const Planner& planner, const Value& x, const Value& model) {
  return model.counted() ? planner.with_count(x, planner.count(model)) : x;
}

inline Value reshaped(const Planner& planner, const Value& x, const Shape& shape) {
  return planner.view(x, {x.type(), shape, x.counted()});
}

// Whether the elements keep their places when axis k of the result is axis order[k].
inline bool keeps_places(const Shape& shape, Axes order) {
  std::erase_if(order, [&](size_t axis) { return shape[axis] == 1; });
  return std::ranges::is_sorted(order);
}

// NumPy's transpose, cast to `type`. A count stays, so it needs order[0] to be 0.
inline Value transposed(const Planner& planner, const Value& x, const Axes& order, Type type) {
  Shape shape;
  for (const size_t axis : order) shape.push_back(x.shape()[axis]);
  if (keeps_places(x.shape(), order)) return reshaped(planner, planner.convert(x, type), shape);
  Map step = planner.map("out = cast<" + type.source_name() + ">(x[0" +
                         offset_source(0, order.size()) + "]);");
  for (size_t k = 0; k < order.size(); ++k)
    bind_stride(planner, step, k, stride_of(x.shape(), order[k]));
  step.name("transpose").gather("x", x).over(shape, count_of(planner, x));
  return step.out("out", type).emit();
}

// Each gives the index inside an extent n that stands for i, or -1 for none.
namespace outside {
constexpr const char* nothing = "i >= 0 && i < n ? i : -1";
constexpr const char* nearest = "min(max(i, 0), n - 1)";
constexpr const char* wrap = "i >= 0 && i < n ? i : remainder(i, n)";
constexpr const char* reflect = "n - 1 - abs(remainder(i, 2 * n - 2) - (n - 1))";
constexpr const char* symmetric = "min(remainder(i, 2 * n), remainder(-1 - i, 2 * n))";
}  // namespace outside

// A map that sets `out` to x at this place less "shift<axis>", or to "fill" if there is nothing
// there. The caller adds those inputs, the domain and the output.
inline Map shifting_map(const Planner& planner, const Value& x, const char* rule) {
  std::string body = "i64 place = 0; bool inside = true;";
  for (size_t axis = 0; axis < x.rank(); ++axis) {
    const std::string k = std::to_string(axis);
    body += "{ const i64 i = sub(here.at(" + k + "), shift" + k + "), n = x.extent(" + k +
            "), j = " + rule + "; inside = inside && n > 0 && j >= 0; place = place * n + j; }";
  }
  Map step = planner.map(body + "out = inside ? x[place] : fill;");
  step.gather("x", x);
  return step;
}

inline Value zero_of(const Planner& planner, Type type) {
  return planner.constant({type, {}}, std::vector<std::byte>(type.size()).data());
}

// x moved by `shifts`, and cut or extended to `shape`.
inline Value shifted(const Planner& planner, const Value& x, const Shape& shifts,
                     const Shape& shape, const char* rule) {
  Map step = shifting_map(planner, x, rule);
  for (size_t axis = 0; axis < x.rank(); ++axis)
    step.in("shift" + std::to_string(axis), planner.constant(shifts[axis]));
  step.name("shift").in("fill", zero_of(planner, x.type())).over(shape, count_of(planner, x));
  return step.out("out", x.type()).emit();
}

inline Shape zeros_for(const Shape& shape) {
  Shape zeros;
  while (zeros.rank() < shape.rank()) zeros.push_back(0);
  return zeros;
}

}  // namespace heddle::plugins
