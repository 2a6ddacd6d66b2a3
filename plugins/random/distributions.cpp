// Numbers from common distributions.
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

// The high half of a 64 by 64 bit product scales a draw, with a bias below span / 2^64.
constexpr const char* below_source = R"(
HD_FN u64 below(u64 span, u32x4 words) {
  const u64 low = span & 0xffffffffU, high = span >> 32;
  const u64 first = words.y * low + (words.x * low >> 32);
  const u64 second = words.x * high + (first & 0xffffffffU);
  return words.y * high + (first >> 32) + (second >> 32);
})";

void plan_integers(Planner& planner) {
  const Value low = numbers_input(planner, "low");
  const Value high = numbers_input(planner, "high");
  const Type common = common_type({low, high});
  if (!common.is_integer())
    throw BlockError(low.type().is_integer() ? "high" : "low", "needs integers: use math.cast");
  Type type = planner.setting("type").type();
  type = type ? type.with_lanes(type.is_vector() ? type.lanes() : common.lanes()) : common;
  if (type.kind() > Kind::Integer)
    throw BlockError("type", "needs integers or bool, not " + type.name());
  const Type wide = (common.is_unsigned() ? types::u64 : types::i64).with_lanes(type.lanes());
  planner.output(
      draw(planner,
           "auto drawn = low;"
           "for (int k = 0; k < Traits<decltype(drawn)>::lanes; ++k) {"
           "  const auto a = lane(low, k), b = lane(high, k);"
           "  lane(drawn, k) = u64(a) + below(b > a ? u64(b) - u64(a) : 0, random.bits());"
           "} out = cast<" +
               type.name() + ">(drawn);")
          .source(below_source)
          .in("low", low, wide)
          .in("high", high, wide)
          .out("out", type)
          .emit());
}

// A Gaussian has no favoured direction. One in 2^24 draws is zero, and is drawn again.
void plan_sphere(Planner& planner) {
  const Type type = planner.setting("type").type();
  if (type.scalar() != types::f32 && type.scalar() != types::f64)
    throw BlockError("type", "needs a vector of f32 or f64, not " + type.name());
  const std::string body = "do out = random.normal<" + type.name() +
                           ">(); while (dot(out, out) == 0); out = normalize(out) * radius;";
  const std::string inward = "out *= pow(random.uniform<" + type.scalar().name() + ">(), " +
                             type.scalar().name() + "(1) / " + std::to_string(type.lanes()) + ");";
  planner.output(draw(planner, planner.setting("inside").boolean() ? body + inward : body)
                     .in("radius", planner.input("radius"), type.scalar())
                     .out("out", type)
                     .emit());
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
  random_generator(plugin, "random.integers",
                   "Evenly spread whole numbers, new in each frame and each pass of a loop.")
      .input("low", "The lowest value.", "0")
      .input("high", "One more than the highest. If it is not above `low`, the result is `low`.")
      .setting(Setting(
          "type", HEDDLE_SETTING_TYPE,
          "An integer, or a vector whose lanes are independent. By default that of the inputs."))
      .plan(plan_integers);
  random_generator(plugin, "random.sphere",
                   "Points spread evenly over a sphere, new in each frame and each pass of a loop.")
      .input("radius", "The distance from the origin.", "1")
      .setting(Setting("type", HEDDLE_SETTING_TYPE, "A vector of floats; f32x2 gives a circle.")
                   .fallback(R"("f32x3")"))
      .setting(Setting("inside", HEDDLE_SETTING_BOOL, "Fill the ball, instead of its surface.")
                   .fallback("false"))
      .plan(plan_sphere);
}

}  // namespace heddle::plugins
