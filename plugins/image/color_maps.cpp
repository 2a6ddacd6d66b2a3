// Numbers shown as colours.
#include "image/families.hpp"
#include "image/inputs.hpp"

namespace heddle::plugins {
namespace {

struct ColorMap {
  const char* name;
  std::array<uint32_t, 18> colors;
};

// Every 15th of the 256 colours that van der Walt, Smith and Firing gave to the public domain
// (CC0).
constexpr auto color_maps = std::to_array<ColorMap>({
    {"viridis",
     {0x440154, 0x481769, 0x472a7a, 0x433d84, 0x3d4e8a, 0x355e8d, 0x2e6d8e, 0x297b8e, 0x23898e,
      0x1f978b, 0x21a585, 0x2eb37c, 0x46c06f, 0x65cb5e, 0x89d548, 0xb0dd2f, 0xd8e219, 0xfde725}},
    {"magma",
     {0x000004, 0x090720, 0x1a1042, 0x311165, 0x4a1079, 0x621980, 0x792282, 0x912b81, 0xaa337d,
      0xc23b75, 0xd9466b, 0xec5860, 0xf7725c, 0xfc8e64, 0xfeaa74, 0xfec68a, 0xfde2a3, 0xfcfdbf}},
    {"inferno",
     {0x000004, 0x0a0722, 0x1e0c45, 0x380962, 0x510e6c, 0x69166e, 0x801f6c, 0x982766, 0xb0315b,
      0xc63d4d, 0xd94d3d, 0xe9612b, 0xf47918, 0xfa9407, 0xfcb014, 0xf8cd37, 0xf2ea69, 0xfcffa4}},
    {"plasma",
     {0x0d0887, 0x2f0596, 0x4903a0, 0x6100a7, 0x7801a8, 0x8e0ca4, 0xa21d9a, 0xb42e8d, 0xc43e7f,
      0xd24f71, 0xde6164, 0xe97257, 0xf3854b, 0xf99a3e, 0xfdaf31, 0xfdc627, 0xf8df25, 0xf0f921}},
});

Value named_colors(const Planner& planner) {
  const ColorMap& map =
      *std::ranges::find(color_maps, planner.setting("name").text(), &ColorMap::name);
  std::vector<float> channels;
  for (const uint32_t color : map.colors) {
    for (const int shift : {16, 8, 0})
      channels.push_back(static_cast<float>(color >> shift & 255) / 255);
  }
  return planner.constant({types::f32x3, {static_cast<int64_t>(map.colors.size())}},
                          channels.data());
}

Value colors_of(const Planner& planner) {
  const Value given = numbers_input(planner, "colors");
  if (!given) return named_colors(planner);
  const Value colors = planner.convert(given, types::f32.with_lanes(given.type().lanes()));
  if (colors.rank() == 1) return colors;
  const int64_t lanes = colors.shape().from_end(0);
  if (colors.rank() != 2 || colors.type().is_vector() || lanes < 1 || lanes > 4)
    throw BlockError("colors", "needs a list of colours of 1 to 4 channels, but this is " +
                                   given.layout().text());
  return planner.view(
      colors,
      {types::f32.with_lanes(static_cast<uint32_t>(lanes)), {colors.shape()[0]}, colors.counted()});
}

void plan_color_map(Planner& planner) {
  const Value colors = colors_of(planner);
  planner.output(planner
                     .map("const f32 t = (x - low) / (high - low);"
                          "const f32 place = (t > 0 ? min(t, 1) : 0) * f32(colors.size() - 1);"
                          "const i64 below = cast<i64>(place);"
                          "out = mix(colors[below], colors[below + 1], fract(place));")
                     .in("x", scalars_input(planner, "x"), types::f32)
                     .in("low", planner.input("low"))
                     .in("high", planner.input("high"))
                     .gather("colors", colors)
                     .out("out", colors.type())
                     .emit());
}

}  // namespace

void add_color_maps(Plugin& plugin) {
  std::vector<const char*> names(color_maps.size());
  std::ranges::transform(color_maps, names.begin(), &ColorMap::name);
  plugin
      .block("image.color_map",
             "Numbers as sRGB colours. Those outside the range get an end's colour, and NaN the "
             "first.")
      .input("x", "Scalars, in any shape.")
      .input(Port("low", "What gets the first colour.").type(types::f32).fallback("0"))
      .input(Port("high", "What gets the last colour.").type(types::f32).fallback("1"))
      .input(
          Port("colors", "Your own evenly spaced colours, in place of `name`.").array().optional())
      .setting(Setting("name", HEDDLE_SETTING_TEXT, "One of Matplotlib's maps, to within 0.02.")
                   .choices(std::move(names)))
      .plan(plan_color_map);
}

}  // namespace heddle::plugins
