// From any amount of light to what a screen can show.
#include "image/families.hpp"
#include "image/inputs.hpp"

namespace heddle::plugins {
namespace {

const char* curve_of(std::string_view method) {
  if (method == "reinhard") return "c / (1 + c)";
  if (method == "exponential") return "1 - exp(-c)";
  // Narkowicz's fit (2016) to the ACES film curve.
  return "min(c * (2.51F * c + 0.03F) / (c * (2.43F * c + 0.59F) + 0.14F), 1)";
}

void plan_tone_map(Planner& planner) {
  const Value x = colors_input(planner);
  const uint32_t lanes = x.type().lanes();
  const std::string colors = std::to_string(lanes % 2 == 0 ? lanes - 1 : lanes);
  const Type working = types::f32.with_lanes(lanes);
  // The upper limit keeps infinite light from becoming NaN.
  const Value mapped =
      planner
          .map("out = x; for (int k = 0; k < " + colors +
               "; ++k) {"
               "  const f32 c = clip(lane(x, k) * exp2(exposure), 0, 1e18F); lane(out, k) = " +
               curve_of(planner.setting("method").text()) + "; }")
          .in("x", x, working)
          .in("exposure", planner.input("exposure"))
          .out("out", working)
          .emit();
  planner.output(planner.convert(mapped, x.type()));
}

}  // namespace

void add_tone_map(Plugin& plugin) {
  plugin
      .block("image.tone_map",
             "Squeezes linear light of any brightness into 0 to 1. The result is still linear: "
             "image.convert_color encodes it for a screen.")
      .input("x", "Linear float colours, in any shape. Alpha is kept.")
      .input(Port("exposure", "In stops: each doubles the light first.")
                 .type(types::f32)
                 .fallback("0"))
      .setting(
          Setting("method", HEDDLE_SETTING_TEXT, "A film-like curve, c / (1 + c), or 1 - exp(-c).")
              .choices({"aces", "reinhard", "exponential"}))
      .plan(plan_tone_map);
}

}  // namespace heddle::plugins
