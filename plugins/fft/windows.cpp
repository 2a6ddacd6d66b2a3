// Tapers that keep one frequency from leaking into the others.
#include "fft/axis_generator.hpp"
#include "fft/families.hpp"

namespace heddle::plugins {
namespace {

// Of t, from 0 to 1, and of the angle a that goes round once meanwhile.
const char* window_source(std::string_view kind) {
  if (kind == "hann") return "0.5F - 0.5F * cos(a)";
  if (kind == "hamming") return "0.54F - 0.46F * cos(a)";
  if (kind == "blackman") return "0.42F - 0.5F * cos(a) + 0.08F * cos(2 * a)";
  if (kind == "bartlett") return "1 - abs(2 * t - 1)";
  return "0.35875F - 0.48829F * cos(a) + 0.14128F * cos(2 * a) - 0.01168F * cos(3 * a)";
}

void plan_window(Planner& planner) {
  const Shape shape = axis_shape(planner);
  const int64_t steps = planner.setting("periodic").boolean() ? shape[0] : shape[0] - 1;
  planner.output(planner
                     .map(std::string("const f32 t = f32(here.index()) / f32(steps);"
                                      "[[maybe_unused]] const f32 a = 6.2831853F * t;"
                                      "out = here.size() == 1 ? 1 : ") +
                          window_source(planner.setting("kind").text()) + ";")
                     .in("steps", planner.constant(steps))
                     .over(shape)
                     .out("out", types::f32)
                     .emit());
}

}  // namespace

void add_windows(Plugin& plugin) {
  axis_generator(plugin, "fft.window",
                 "A taper to multiply a signal by before its transform, as SciPy's get_window.")
      .setting(Setting("kind", HEDDLE_SETTING_TEXT, "The window's shape.")
                   .choices({"hann", "hamming", "blackman", "blackmanharris", "bartlett"}))
      .setting(Setting("periodic", HEDDLE_SETTING_BOOL,
                       "True suits spectra. False is symmetric, for filters, as in NumPy.")
                   .fallback("true"))
      .plan(plan_window);
}

}  // namespace heddle::plugins
