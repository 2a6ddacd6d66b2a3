// Floats from the uniform and the normal distribution.
#include "common/checks.hpp"
#include "random/families.hpp"
#include "random/stream.hpp"

namespace heddle::plugins {
namespace {

// `body` knows the two parameters as a and b, and their type as T.
void plan_distribution(const Planner& planner, const char* first, const char* second,
                       const char* body) {
  const Value a = numbers_input(planner, first);
  const Value b = numbers_input(planner, second);
  const Type common = inexact(common_type({a, b}));
  Type type = planner.setting("type").type();
  type = type ? type.with_lanes(type.is_vector() ? type.lanes() : common.lanes()) : common;
  if (!type.is_float())
    throw BlockError("type",
                     "these numbers are floats, not " + type.name() + ": use math.cast afterwards");
  planner.output(draw(planner, body)
                     .source("using T = " + type.name() + ";")
                     .in("a", a, type)
                     .in("b", b, type)
                     .out("out", type)
                     .emit());
}

Setting type_setting() {
  return {
      "type", HEDDLE_SETTING_TYPE,
      "A float, or a vector whose lanes are independent. By default that of the inputs, or f32."};
}

}  // namespace

void add_distributions(Plugin& plugin) {
  random_generator(plugin, "random.uniform",
                   "Evenly spread numbers, new in each frame and each pass of a loop.")
      .input("low", "The lowest value.", "0")
      .input("high", "The end of the range, which only rounding can reach.", "1")
      .setting(type_setting())
      .plan([](Planner& planner) {
        plan_distribution(planner, "low", "high", "out = a + (b - a) * random.uniform<T>();");
      });
  random_generator(plugin, "random.normal",
                   "Gaussian numbers, new in each frame and each pass of a loop.")
      .input("loc", "The mean.", "0")
      .input("scale", "The standard deviation.", "1")
      .setting(type_setting())
      .plan([](Planner& planner) {
        plan_distribution(planner, "loc", "scale", "out = a + b * random.normal<T>();");
      });
}

}  // namespace heddle::plugins
