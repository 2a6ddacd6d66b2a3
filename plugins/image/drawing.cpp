// Marks made in an image.
#include "common/checks.hpp"
#include "common/generator.hpp"
#include "image/families.hpp"

namespace heddle::plugins {
namespace {

// NaN fails every comparison, and so draws nothing.
constexpr const char* nearest_pixel = R"(
if (point.x >= 0 && point.x < 1 && point.y >= 0 && point.y < 1) {
  const i64 column = min(i64(point.x * f32(out.width())), out.width() - 1);
  const i64 row = min(i64(point.y * f32(out.height())), out.height() - 1);
  out.add(out.index(column, row), color);
})";

constexpr const char* four_pixels = R"(
if (point.x > -1 && point.x < 2 && point.y > -1 && point.y < 2) {
  const f32x2 place = f32x2(point.x, point.y) * f32x2(out.width(), out.height()) - 0.5F;
  const i64x2 corner = cast<i64x2>(floor(place));
  const f32x2 far = fract(place);
  const f32x2 near = 1 - far;
  out.add(out.index(corner.x, corner.y), color * (near.x * near.y));
  out.add(out.index(corner.x + 1, corner.y), color * (far.x * near.y));
  out.add(out.index(corner.x, corner.y + 1), color * (near.x * far.y));
  out.add(out.index(corner.x + 1, corner.y + 1), color * (far.x * far.y));
})";

Value background(const Planner& planner, const Value& x, Type type) {
  const Value image = planner.input("shape") || planner.input("like")
                          ? generate(planner, "out = x;")
                                .name("background")
                                .in("x", x, type)
                                .out("out", type)
                                .emit()
                          : planner.convert(x, type);
  if (image.rank() != 2 || image.counted()) {
    throw BlockError("x", "an image is [height, width], but this is " + image.layout().text() +
                              R"(: link one, or give "shape" or "like")");
  }
  return image;
}

void plan_points(Planner& planner) {
  const Value x = numbers_input(planner, "x");
  const Value points = planner.input("points");
  const Value color = numbers_input(planner, "color");
  if (!points.type().is_vector() || points.type().kind() > Kind::Float) {
    throw BlockError("points", "needs (x, y) vectors, not " + points.type().name() +
                                   ": use math.vector or array.to_vectors");
  }
  const Type type = inexact(common_type({x, color}));
  const Value image = background(planner, x, type);
  planner.output(planner.map(planner.setting("smooth").boolean() ? four_pixels : nearest_pixel)
                     .in("point", points, types::f32.with_lanes(points.type().lanes()))
                     .in("color", color, type)
                     .scatter("out", image)
                     .unrepeatable()
                     .emit());
}

}  // namespace

void add_drawing(Plugin& plugin) {
  generator(
      plugin, "image.draw_points",
      "Adds a colour to an image at each point. Points that share a pixel add in any order, so "
      "the last bits may differ between runs.")
      .input("x", "The image to draw on, or a background colour for `shape` or `like`.", "0")
      .input("points", "(x, y), from 0 to 1; further lanes are ignored. Those outside are skipped.")
      .input("color", "One colour, or one for each point.", "1")
      .setting(Setting("smooth", HEDDLE_SETTING_BOOL,
                       "Share each point between the four nearest pixels.")
                   .fallback("false"))
      .plan(plan_points);
}

}  // namespace heddle::plugins
