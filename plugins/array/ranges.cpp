// Buffers that count.
#include <cmath>

#include "array/families.hpp"
#include "common/checks.hpp"
#include "common/generator.hpp"

namespace heddle::plugins {
namespace {

bool has_shape(const Planner& planner) { return planner.input("shape") || planner.input("like"); }

Type number_type(const Planner& planner, Type fallback) {
  const Type type = planner.setting("type").type();
  if (type.is_record()) throw BlockError("type", "an opaque record is not a number");
  if (type.is_vector() && fallback.is_vector() && type.lanes() != fallback.lanes()) {
    throw BlockError("type", fallback.name() + " cannot be converted to " + type.name());
  }
  return type ? type.with_lanes(std::max(type.lanes(), fallback.lanes())) : fallback;
}

// Wide enough that the result is as accurate as its own type allows.
Type working_type(Type given, Type result) {
  if (given.is_complex()) return given;
  const bool wide =
      given.scalar() == types::f64 || result.scalar() == types::f64 || result.is_integer();
  return (wide ? types::f64 : types::f32).with_lanes(given.lanes());
}

std::string cast_into(Type type, const std::string& value) {
  return "out = cast<" + type.source_name() + ">(" + value + ");";
}

int64_t whole_range_length(const Planner& planner) {
  const auto start = known_number<int64_t>(planner, "start");
  const auto stop = known_number<int64_t>(planner, "stop");
  const auto step = known_number<int64_t>(planner, "step");
  if (step > 0 ? stop <= start : stop >= start) return 0;
  // Unsigned, where the distance between any two i64 fits.
  const uint64_t distance =
      static_cast<uint64_t>(std::max(start, stop)) - static_cast<uint64_t>(std::min(start, stop));
  const uint64_t stride = step > 0 ? static_cast<uint64_t>(step) : 0 - static_cast<uint64_t>(step);
  return static_cast<int64_t>(std::min<uint64_t>((distance - 1) / stride + 1, INT64_MAX));
}

int64_t range_length(const Planner& planner, Type type) {
  const auto step = known_number<double>(planner, "step");
  if (step == 0) throw BlockError("step", "cannot be 0");
  if (type.kind() <= Kind::Integer) return whole_range_length(planner);
  const double length = std::ceil(
      (known_number<double>(planner, "stop") - known_number<double>(planner, "start")) / step);
  if (!(length < 0x1p62))
    throw BlockError("stop", "this range has no end that a buffer could hold");
  return length > 0 ? static_cast<int64_t>(length) : 0;
}

void plan_arange(Planner& planner) {
  const Value start = numbers_input(planner, "start");
  const Value stop = numbers_input(planner, "stop");
  const Value step = numbers_input(planner, "step");
  if (static_cast<bool>(stop) == has_shape(planner)) {
    throw BlockError("stop", R"(give one of "stop", "shape" and "like")");
  }
  const Type common = common_type({start, stop, step});
  const Type type = number_type(planner, common);
  const Type working = common.kind() <= Kind::Integer ? types::i64.with_lanes(common.lanes())
                                                      : working_type(common, type);
  const Domain domain = stop ? Domain{{range_length(planner, common)}, {}} : domain_of(planner);
  planner.output(generate(planner, domain, cast_into(type, "add(start, mul(stride, here.index()))"))
                     .in("start", start, working)
                     .in("stride", step, working)
                     .out("out", type)
                     .emit());
}

void plan_linspace(Planner& planner) {
  const Value start = numbers_input(planner, "start");
  const Value stop = numbers_input(planner, "stop");
  if (static_cast<bool>(planner.input("num")) == has_shape(planner)) {
    throw BlockError("num", R"(give one of "num", "shape" and "like")");
  }
  const Domain domain = planner.input("num") ? Domain{{known_number<int64_t>(planner, "num")}, {}}
                                             : domain_of(planner);
  if (domain.shape.from_end(0) < 0) throw BlockError("num", "cannot be negative");
  const Type common = inexact(common_type({start, stop}));
  const Type type = number_type(planner, common);
  const Type working = working_type(common, type);
  const bool counted_along = domain.count && domain.shape.rank() == 1;
  const Value length = counted_along ? domain.count : planner.constant(domain.shape.from_end(0));
  // One number is the start. Otherwise the end is exact, however the steps round.
  std::string body = planner.setting("endpoint").boolean() ? "const i64 steps = max(num - 1, 1);"
                                                           : "const i64 steps = num;";
  body += "const auto value = add(start, mul(div(sub(stop, start), steps), here.x()));";
  const std::string exact = "where(here.x() == steps, stop, value)";
  body +=
      cast_into(type, type.is_integer() && !working.is_complex() ? "floor(" + exact + ")" : exact);
  planner.output(generate(planner, domain, body)
                     .in("start", start, working)
                     .in("stop", stop, working)
                     .in("num", length)
                     .out("out", type)
                     .emit());
}

void plan_indices(Planner& planner) {
  const Domain domain = domain_of(planner);
  const Type type = number_type(planner, types::i64);
  const JsonView axis = planner.setting("axis");
  const std::string index =
      axis ? "here.at(" + std::to_string(axis_of(axis, domain.shape)) + ")" : "here.index()";
  planner.output(generate(planner, domain, cast_into(type, index)).out("out", type).emit());
}

}  // namespace

void add_ranges(Plugin& plugin) {
  generator(plugin, "array.arange",
            "Evenly stepped numbers, up to `stop` or until a shape is full.")
      .input("start", "The first number.", "0")
      .input(Port("stop", "Where to end, before reaching it. Known while planning.").optional())
      .input("step", "The distance between neighbours.", "1")
      .setting(
          Setting("type", HEDDLE_SETTING_TYPE, "The element type. By default that of the inputs."))
      .plan(plan_arange);
  generator(plugin, "array.linspace",
            "Evenly spaced numbers between two ends, along the last axis.")
      .input("start", "The first number.", "0")
      .input("stop", "The last number.", "1")
      .input(Port("num", "How many, in place of a shape. Known while planning.")
                 .type(types::i64)
                 .optional())
      .setting(
          Setting("endpoint", HEDDLE_SETTING_BOOL, "Whether `stop` is included.").fallback("true"))
      .setting(Setting(
          "type", HEDDLE_SETTING_TYPE,
          "The element type. By default that of the ends, and at least f32. Integers round down."))
      .plan(plan_linspace);
  generator(plugin, "array.indices", "Each element's own index.")
      .setting(Setting("axis", HEDDLE_SETTING_INTEGER,
                       "The index along this axis, instead of the flat one."))
      .setting(Setting("type", HEDDLE_SETTING_TYPE, "The element type.").fallback(R"("i64")"))
      .plan(plan_indices);
}

}  // namespace heddle::plugins
