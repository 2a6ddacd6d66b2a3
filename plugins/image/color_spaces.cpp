// Conversions between colour spaces, each by way of sRGB or of its linear form.
#include "image/families.hpp"
#include "image/inputs.hpp"

namespace heddle::plugins {
namespace {

// The sRGB curve is mirrored below zero, so that colours outside its gamut come back unchanged.
constexpr const char* curve_source = R"(
template <class T>
HD_FN T decode(T c) {
  const T size = abs(c);
  return copysign(where(size <= 0.04045F, size / 12.92F, pow((size + 0.055F) / 1.055F, 2.4F)), c);
}
template <class T>
HD_FN T encode(T c) {
  const T size = abs(c);
  return copysign(where(size <= 0.0031308F, size * 12.92F, 1.055F * pow(size, 1 / 2.4F) - 0.055F), c);
}
HD_FN f32x3 rows(f32x3 c, f32x3 a, f32x3 b, f32x3 d) { return {dot(c, a), dot(c, b), dot(c, d)}; }
)";

// `into` and `back` change the f32x3 named c.
struct Space {
  const char* name;
  bool from_linear;
  const char* into;
  const char* back;
};

constexpr auto spaces = std::to_array<Space>({
    {"srgb", false, "", ""},
    {"linear", true, "", ""},
    {"hsv", false, R"(
const f32 top = max(c.x, max(c.y, c.z)), range = top - min(c.x, min(c.y, c.z));
const f32 sixths = range == 0   ? 0
                   : top == c.x ? (c.y - c.z) / range
                   : top == c.y ? (c.z - c.x) / range + 2
                                : (c.x - c.y) / range + 4;
c = f32x3(fract(sixths / 6), top == 0 ? 0 : range / top, top);)",
     R"(
const f32x3 pure = clip(abs(fract(c.x + f32x3(3, 2, 1) / 3) * 6 - 3) - 1, 0, 1);
c = c.z * mix(1, pure, c.y);)"},
    {"ycbcr", false, R"(
const f32 luma = dot(c, f32x3(0.299F, 0.587F, 0.114F));
c = f32x3(luma, (c.z - luma) / 1.772F + 0.5F, (c.x - luma) / 1.402F + 0.5F);)",
     R"(
const f32 red = c.x + 1.402F * (c.z - 0.5F), blue = c.x + 1.772F * (c.y - 0.5F);
c = f32x3(red, (c.x - 0.299F * red - 0.114F * blue) / 0.587F, blue);)"},
    {"xyz", true, R"(
c = rows(c, {0.4123908, 0.3575843, 0.1804808}, {0.2126390, 0.7151687, 0.0721923},
         {0.0193308, 0.1191948, 0.9505322});)",
     R"(
c = rows(c, {3.2409699, -1.5373832, -0.4986108}, {-0.9692436, 1.8759675, 0.0415551},
         {0.0556301, -0.2039770, 1.0569715});)"},
    // The matrices are those of Ottosson's definition (2020).
    {"oklab", true, R"(
c = rows(c, {0.4122214708, 0.5363325363, 0.0514459929}, {0.2119034982, 0.6806995451, 0.1073969566},
         {0.0883024619, 0.2817188376, 0.6299787005});
c = rows(cbrt(c), {0.2104542553, 0.7936177850, -0.0040720468},
         {1.9779984951, -2.4285922050, 0.4505937099}, {0.0259040371, 0.7827717662, -0.8086757660});)",
     R"(
c = rows(c, {1, 0.3963377774, 0.2158037573}, {1, -0.1055613458, -0.0638541728},
         {1, -0.0894841775, -1.2914855480});
c = rows(c * c * c, {4.0767416621, -3.3077115913, 0.2309699292},
         {-1.2684380046, 2.6097574011, -0.3413193965}, {-0.0041960863, -0.7034186147, 1.7076147010});)"},
});

const Space& space_of(const Planner& planner, const char* setting) {
  return *std::ranges::find(spaces, planner.setting(setting).text(), &Space::name);
}

void plan_convert(Planner& planner) {
  const Value x = colors_input(planner);
  const Space& from = space_of(planner, "from");
  const Space& to = space_of(planner, "to");
  const std::string curve = from.from_linear == to.from_linear ? ""
                            : to.from_linear                   ? "c = decode(c);"
                                                               : "c = encode(c);";
  if (x.type().lanes() < 3 && (*from.back != 0 || *to.into != 0))
    throw BlockError("x", "needs three channels, or four with alpha, not " + x.type().name());
  const std::string body =
      x.type().lanes() < 3 ? "out = x; f32 c = lane(x, 0);" + curve + "lane(out, 0) = c;"
                           : "out = x; f32x3 c(x.x, x.y, x.z); {" + std::string(from.back) + "}" +
                                 curve + "{" + to.into + "} out.x = c.x; out.y = c.y; out.z = c.z;";
  const Type working = types::f32.with_lanes(x.type().lanes());
  planner.output(planner.convert(
      planner.map(body).source(curve_source).in("x", x, working).out("out", working).emit(),
      x.type()));
}

void plan_luma(Planner& planner) {
  const Value x = colors_input(planner);
  warn_of_channel_axis(planner, "x", x);
  const char* const weights =
      planner.setting("linear").boolean() ? "0.2126F, 0.7152F, 0.0722F" : "0.299F, 0.587F, 0.114F";
  const std::string body =
      x.type().lanes() < 3
          ? "out = lane(x, 0);"
          : std::string("out = dot(f32x3(x.x, x.y, x.z), f32x3(") + weights + "));";
  planner.output(planner.map(body).in("x", x).out("out", x.type().scalar()).emit());
}

Setting space_setting(const char* name, const char* help) {
  std::vector<const char*> names(spaces.size());
  std::ranges::transform(spaces, names.begin(), &Space::name);
  return Setting(name, HEDDLE_SETTING_TEXT, help).choices(std::move(names));
}

}  // namespace

void add_color_spaces(Plugin& plugin) {
  plugin
      .block("image.convert_color",
             "Changes the colour space. Pictures load as `srgb`; light adds up in `linear`. Hue "
             "runs from 0 to 1, "
             "`ycbcr` is JPEG's with grey at 0.5, and `xyz` has D65 white at Y = 1.")
      .input("x",
             "Float colours, in any shape. Alpha is kept. Grey goes only between srgb and linear.")
      .setting(space_setting("from", "The space that x is in."))
      .setting(space_setting("to", "The space of the result."))
      .plan(plan_convert);
  plugin.block("image.luma", "Colours as grey. Alpha is dropped.")
      .input("x", "Float colours, in any shape.")
      .setting(Setting("linear", HEDDLE_SETTING_BOOL,
                       "x is linear: weigh it as Rec. 709 does, instead of Rec. 601.")
                   .fallback("false"))
      .plan(plan_luma);
}

}  // namespace heddle::plugins
