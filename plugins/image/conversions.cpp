// Between integer images, which use their type's whole range, and floats from 0 to 1.
#include "image/families.hpp"

namespace heddle::plugins {
namespace {

Value channels_input(const Planner& planner) {
  const Value x = planner.input("x");
  const Type scalar = x.type().scalar();
  if (!scalar.is_float() && !scalar.is_bool() && scalar != types::u8 && scalar != types::u16) {
    throw BlockError("x", "an image has bool, u8, u16 or float channels, not " + x.type().name() +
                              ": use math.cast");
  }
  return x;
}

std::string unit_range_source(Type type) {
  return type.is_integer() ? "div(x, highest<" + type.scalar().name() + ">())"
                           : "cast<Like<f32, " + type.name() + ">>(x)";
}

void convert(const Planner& planner, Type scalar, const char* before, const char* after) {
  const Value x = channels_input(planner);
  const Type type = scalar.with_lanes(x.type().lanes());
  const std::string body =
      "out = cast<" + type.name() + ">(" + before + unit_range_source(x.type()) + after + ");";
  planner.output(planner.map(body).in("x", x).out("out", type).emit());
}

}  // namespace

void add_conversions(Plugin& plugin) {
  plugin.block("image.to_float", "An image as f32, with an 8-bit or 16-bit range mapped to 0 to 1.")
      .input("x", "The image.")
      .plan([](Planner& planner) { convert(planner, types::f32, "", ""); });
  plugin
      .block("image.to_u8",
             "An image as 8 bits a channel: 0 to 1 becomes 0 to 255, rounded and clipped.")
      .input("x", "The image.")
      .plan([](Planner& planner) { convert(planner, types::u8, "rint(", " * 255)"); });
}

}  // namespace heddle::plugins
