// Running sums, products and extremes.
#include <numeric>

#include "common/rearrange.hpp"
#include "cub/families.hpp"
#include "cub/recorder.hpp"

namespace heddle::plugins {
namespace {

int length_of(const Call& call) { return static_cast<int>(call.layout(0).shape.from_end(0)); }

template <class T>
const char* send_scan(const Call& call, Scratch& scratch) {
  return scan_rows(scratch, call.data<T>(0), call.data<T>(1), size_of(call), length_of(call),
                   call.config<ScanOp>());
}

template <class T>
void scan_reference(const Call& call) {
  const int length = length_of(call);
  const int size = size_of(call);
  for (int first = 0; first < size; first += length) {
    const T* row = call.data<T>(0) + first;
    std::inclusive_scan(row, row + length, call.data<T>(1) + first, Combine{call.config<ScanOp>()});
  }
}

template <class T>
void emit_scan(Capture& step) {
  step.reference<scan_reference<T>>().template emit<CubRecorder<send_scan<T>>>();
}

// Along the last axis.
Value scanned(const Planner& planner, const Value& lines, ScanOp op) {
  if (lines.shape().elements() == 0) return lines;
  const Value result = planner.buffer(lines.type(), lines.shape());
  Capture step = planner.capture();
  step.name("scan").config(op).read(lines).write(result);
  // CUB joins its tiles' totals in an order that depends on timing.
  if (lines.type().is_float() && op <= ScanOp::Product) step.flag(HEDDLE_STEP_UNREPEATABLE);
  if (lines.type() == types::u64) emit_scan<uint64_t>(step);
  if (lines.type() == types::f32) emit_scan<float>(step);
  if (lines.type() == types::f64) emit_scan<double>(step);
  return result;
}

const char* start_of(ScanOp op) {
  if (op == ScanOp::Sum) return "T(0)";
  if (op == ScanOp::Product) return "T(1)";
  return op == ScanOp::Min ? "highest<T>()" : "lowest<T>()";
}

// A row depends only on those before it, so the spare rows of a counted buffer do no harm.
void plan_scan(const Planner& planner, ScanOp op) {
  numbers_input(planner, "x");
  const Value x = strong(planner, rows_input(planner, "x"));
  if (x.type().is_complex())
    throw BlockError("x", "needs real numbers: scan math.real and math.imag apart");
  check_size("x", x);
  const size_t axis = axis_of(planner.setting("axis"), x.shape());
  const Type given = x.type().scalar();
  const bool widens = op <= ScanOp::Product && !given.is_float();
  const Type type = !widens ? given : given.is_unsigned() ? types::u64 : types::i64;
  const Type working = !given.is_float() ? types::u64 : given == types::f64 ? given : types::f32;
  // With its sign flipped, a signed integer keeps its order as an unsigned one.
  const std::string flip = given.is_signed() && !widens ? " ^ 1ULL << 63" : "";
  const Shape split = {x.shape().slice(0, axis).elements(), x.shape()[axis],
                       stride_of(x.shape(), axis) * x.type().lanes()};

  const Value scalars = planner.view(without_count(planner, x), {given, split});
  const Value wide = given.is_float() ? scalars
                                      : planner.map("out = u64(x)" + flip + ";")
                                            .name("widen")
                                            .in("x", scalars)
                                            .out("out", working)
                                            .emit();
  const Value lines = scanned(planner, transposed(planner, wide, {0, 2, 1}, working), op);
  const bool exclusive = planner.setting("exclusive").boolean();
  if (!exclusive && type == working && keeps_places(split, {0, 2, 1}))
    return planner.output(counted_like(
        planner, planner.view(lines, {type.with_lanes(x.type().lanes()), x.shape()}), x));
  const std::string total = "lines.get(i, here.x(), here.z())";
  const std::string value =
      given.is_float() ? total : (type.is_signed() ? "i64(" : "(") + total + flip + ")";
  const Value result = planner
                           .map(std::string("const i64 i = here.y()") + (exclusive ? " - 1" : "") +
                                "; out = i < 0 ? " + start_of(op) + " : cast<T>(" + value + ");")
                           .name("result")
                           .source("using T = " + type.name() + ";")
                           .gather("lines", lines)
                           .over(split)
                           .out("out", type)
                           .emit();
  planner.output(counted_like(
      planner, planner.view(result, {type.with_lanes(x.type().lanes()), x.shape()}), x));
}

ScanOp op_of(const Planner& planner) {
  const std::string_view op = planner.setting("op").text();
  if (op == "sum") return ScanOp::Sum;
  if (op == "prod") return ScanOp::Product;
  return op == "min" ? ScanOp::Min : ScanOp::Max;
}

Block& scan_block(Plugin& plugin, const char* id, const std::string& help) {
  return plugin
      .block(id, help + " The last bits of a float sum or product may differ between runs.")
      .input(Port("x", "Real numbers, or their counted part. Vectors go lane by lane.").array())
      .setting(Setting("axis", HEDDLE_SETTING_INTEGER, "The axis to run along; -1 is the last.")
                   .fallback("0"))
      .setting(
          Setting("exclusive", HEDDLE_SETTING_BOOL, "Leave each element out of its own result.")
              .fallback("false"));
}

}  // namespace

void add_scan(Plugin& plugin) {
  scan_block(plugin, "array.cumsum", "The running sum: array.scan by its name in NumPy.")
      .plan([](Planner& planner) { plan_scan(planner, ScanOp::Sum); });
  scan_block(plugin, "array.scan",
             "A running sum, product, minimum or maximum, by CUB. Sums and products of integers "
             "widen to 64 bits.")
      .setting(Setting("op", HEDDLE_SETTING_TEXT, "How elements are combined.")
                   .choices({"sum", "prod", "min", "max"}))
      .plan([](Planner& planner) { plan_scan(planner, op_of(planner)); });
}

}  // namespace heddle::plugins
