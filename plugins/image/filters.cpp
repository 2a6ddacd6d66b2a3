// Weighted sums of a pixel's neighbours.
#include "common/edge.hpp"
#include "image/families.hpp"
#include "image/inputs.hpp"

namespace heddle::plugins {
namespace {

// The radius is found on the device, so that sigma is an ordinary value.
constexpr const char* gaussian = R"(
const S width = S(sigma[Axis]);
const i32 radius = width > 0 ? cast<i32>(min(4 * width + S(0.5), 4096)) : 0;
T total = cast<T>(x.at(0));
S weights = 1;
for (i32 d = 1; d <= radius; ++d) {
  const S weight = exp(S(-0.5) * S(d * d) / (width * width));
  const i32 dx = Axis == 0 ? d : 0, dy = d - dx;
  total += (cast<T>(x.at(-dx, -dy)) + cast<T>(x.at(dx, dy))) * weight;
  weights += 2 * weight;
}
out = total / weights;)";

void plan_blur(Planner& planner) {
  Value x = image_input(planner);
  const Type result = inexact(x.type());
  const Type sums = summing_type(result);
  for (const std::string axis : {"0", "1"}) {
    x = planner.map(gaussian)
            .name(axis == "0" ? "across" : "down")
            .source(filter_types(sums) + "constexpr int Axis = " + axis + ";")
            .stencil("x", x, 0, edge_of(planner))
            .in("sigma", planner.input("sigma"), types::f32x2)
            .out("out", sums)
            .emit();
  }
  planner.output(planner.convert(x, result));
}

constexpr const char* weighted_sum = R"(
const i64 left = kernel.width() / 2, top = kernel.height() / 2;
for (i64 row = 0; row < kernel.height(); ++row) {
  for (i64 column = 0; column < kernel.width(); ++column)
    out += cast<T>(x.at(left - column, top - row)) * cast<T>(kernel.get(column, row));
})";

void plan_convolve(Planner& planner) {
  const Value x = image_input(planner);
  const Value kernel = numbers_input(planner, "kernel");
  if (kernel.rank() < 1 || kernel.rank() > 2)
    throw BlockError("kernel",
                     "needs [height, width] or one row, but this is " + kernel.layout().text());
  const Type result = inexact(common_type({x, kernel}));
  const Type sums = summing_type(result);
  const Value total =
      planner.map(weighted_sum)
          .source(filter_types(sums))
          .stencil("x", x, 0, edge_of(planner))
          .gather("kernel", kernel, Edge::Clamp, sums.with_lanes(kernel.type().lanes()))
          .out("out", sums)
          .emit();
  planner.output(planner.convert(total, result));
}

// The difference along (dx, dy), averaged over the lines beside it with these weights.
std::string slope_source(std::string_view method, const std::string& dx, const std::string& dy) {
  const auto line = [&](const std::string& side) {
    const auto at = [&](const char* sign) {
      return "cast<T>(x.at(" + side + " * " + dy + sign + dx + ", " + side + " * " + dx + sign +
             dy + "))";
    };
    return "(" + at(" + ") + " - " + at(" - ") + ")";
  };
  if (method == "central") return line("0") + " * S(0.5);";
  const std::string sides = "((" + line("-1") + " + " + line("1") + ")";
  return method == "sobel" ? sides + " + " + line("0") + " * S(2)) * S(0.125);"
                           : sides + " * S(3) + " + line("0") + " * S(10)) * S(0.03125);";
}

void plan_gradient(Planner& planner) {
  const Value x = image_input(planner);
  const Type result = inexact(x.type());
  const std::string_view method = planner.setting("method").text();
  const auto slopes =
      planner
          .map("dx = " + slope_source(method, "1", "0") + "dy = " + slope_source(method, "0", "1"))
          .source(filter_types(summing_type(result)))
          .stencil("x", x, 1, edge_of(planner))
          .out("dx", summing_type(result))
          .out("dy", summing_type(result))
          .emit_all();
  planner.output("dx", planner.convert(slopes[0], result));
  planner.output("dy", planner.convert(slopes[1], result));
}

}  // namespace

void add_filters(Plugin& plugin) {
  const char* const image = "The image, or a stack. Integers give f32, unscaled.";
  plugin
      .block("image.blur",
             "A Gaussian blur, in two passes that reach 4 sigma, or at most 4,096 pixels.")
      .input("x", image)
      .input("sigma", "The standard deviation in pixels, or (across, down). 0 changes nothing.",
             "2")
      .setting(edge_setting())
      .plan(plan_blur);
  plugin
      .block("image.convolve",
             "Convolution with a small kernel, as SciPy's ndimage.convolve. For a large one, use "
             "fft.convolve.")
      .input("x", image)
      .input(Port("kernel", "The weights, as [height, width] or one row.").array())
      .setting(edge_setting())
      .plan(plan_convolve);
  plugin.block("image.gradient", "How fast an image changes, for each pixel moved.")
      .input("x", image)
      .output("dx", "Toward the right.")
      .output("dy", "Downward.")
      .setting(Setting("method", HEDDLE_SETTING_TEXT,
                       "Central differences, or those averaged over three lines.")
                   .choices({"central", "sobel", "scharr"}))
      .setting(edge_setting())
      .plan(plan_gradient);
}

}  // namespace heddle::plugins
