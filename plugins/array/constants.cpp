// Buffers whose contents are given.
#include "array/families.hpp"
#include "common/checks.hpp"
#include "common/generator.hpp"

namespace heddle::plugins {
namespace {

Setting type_setting(const char* help) { return {"type", HEDDLE_SETTING_TYPE, help}; }

Type filled_type(const Planner& planner) {
  if (const Type type = planner.setting("type").type()) return type;
  const Value like = planner.input("like");
  return like ? like.type() : types::f32;
}

void plan_zeros(Planner& planner) {
  planner.output(generate(planner, "").out("out", filled_type(planner)).emit());
}

void plan_ones(Planner& planner) {
  const Type type = filled_type(planner);
  if (type.is_record()) throw BlockError("type", "an opaque record cannot be 1: use array.zeros");
  const std::string body = "out = cast<" + type.source_name() + ">(1);";
  planner.output(generate(planner, body).out("out", type).emit());
}

void plan_full(Planner& planner) {
  const Value value = planner.input("value");
  Type type = planner.setting("type").type();
  if (!type) type = value.weak() ? common_type({value, planner.input("like")}) : value.type();
  planner.output(
      generate(planner, "out = value;").in("value", value, type).out("out", type).emit());
}

void plan_constant(Planner& planner) {
  const Value value = planner.input("value");
  const Type type = planner.setting("type").type();
  if (!type.is_vector() || value.type().is_vector() || value.rank() == 0) {
    planner.output(planner.convert(value, type ? type : value.type()));
    return;
  }
  const Shape& shape = value.shape();
  if (shape.from_end(0) != type.lanes()) {
    throw BlockError("value", type.name() + " needs lists of " + std::to_string(type.lanes()) +
                                  " numbers, but the shape is " + shape.text());
  }
  const Value numbers = planner.convert(value, type.scalar());
  planner.output(planner.view(numbers, {type, shape.slice(0, shape.rank() - 1), value.counted()}));
}

void plan_shape(Planner& planner) {
  const Value x = planner.input("x");
  if (const JsonView axis = planner.setting("axis")) {
    planner.output(planner.constant(x.shape()[axis_of(axis, x.shape())]));
  } else {
    planner.output(
        planner.constant({types::i64, {static_cast<int64_t>(x.rank())}}, x.shape().begin()));
  }
}

}  // namespace

void add_constants(Plugin& plugin) {
  const char* const by_default = "The element type. By default that of `like`, or f32.";
  generator(plugin, "array.zeros", "A buffer of zeros.")
      .setting(type_setting(by_default))
      .plan(plan_zeros);
  generator(plugin, "array.ones", "A buffer of ones.")
      .setting(type_setting(by_default))
      .plan(plan_ones);
  generator(plugin, "array.full",
            "A buffer filled with a value, or with a smaller buffer repeated.")
      .input("value", "What to fill it with. It broadcasts.")
      .setting(type_setting(
          "The element type. By default the value's; an untyped literal takes that of `like`."))
      .plan(plan_full);
  plugin.block("array.constant", "A buffer written out in the patch.")
      .input(Port("value", "A number, or nested lists of them.").array())
      .setting(type_setting(
          "The element type: by default i64 or f32. Vectors take the innermost lists."))
      .plan(plan_constant);
  plugin
      .block("array.shape",
             "A buffer's extents, known while planning. Axis 0 of a counted buffer gives its "
             "capacity.")
      .input(Port("x", "The buffer. Its contents are not read.").array())
      .output(Port("out", "The list of extents, or one of them.").type(types::i64))
      .setting(Setting("axis", HEDDLE_SETTING_INTEGER, "Give only this extent. -1 is the last."))
      .plan(plan_shape);
}

}  // namespace heddle::plugins
