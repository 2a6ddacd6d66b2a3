// The latest rows of a stream. Adding rows moves none of the old ones.
#include "array/families.hpp"
#include "common/rearrange.hpp"

namespace heddle::plugins {
namespace {

void plan_ring(Planner& planner) {
  const auto length = known_number<int64_t>(planner, "length");
  if (length < 0) throw BlockError("length", "cannot be negative");
  const bool many = planner.setting("rows").boolean() || planner.input("x").counted();
  const Value x = strong(planner, many ? rows_input(planner, "x") : planner.input("x"));
  Shape shape = {length};
  for (const int64_t extent : x.shape().slice(many ? 1 : 0, x.rank())) shape.push_back(extent);
  const Value each = planner.constant(stride_of(shape, 0));
  const Value added = many ? planner.count(x) : planner.constant(int64_t{1});
  const Value slots = planner.state("slots", x.type(), shape);
  const Value seen = planner.state("seen", types::i64, {});

  // Of more rows than fit only the last are written, so that no two share a slot.
  planner.assign(
      slots,
      planner
          .map(std::string("const i64 row = ") + (many ? "here.at(0)" : "0") +
               "; if (row >= added - length)"
               "  out.set(remainder(seen + row, length) * each + here.index() - row * each, x);")
          .name("add")
          .in("x", x)
          .in("seen", seen)
          .in("added", added)
          .in("length", planner.constant(length))
          .in("each", each)
          .scatter("out", slots)
          .emit());
  planner.assign(seen, planner.map("out = seen + added;")
                           .name("advance")
                           .in("seen", seen)
                           .in("added", added)
                           .out("out", types::i64)
                           .emit());
  const Value oldest = planner.map("out = remainder(seen, length) * each;")
                           .name("oldest")
                           .in("seen", seen)
                           .in("length", planner.constant(length))
                           .in("each", each)
                           .out("out", types::i64)
                           .emit();
  planner.output(planner.map("out = slots[here.index() + oldest];")
                     .name("read")
                     .gather("slots", slots, Edge::Wrap)
                     .in("oldest", oldest)
                     .over(shape)
                     .out("out", x.type())
                     .emit());
  planner.output("filled", planner.map("out = min(seen, length);")
                               .name("filled")
                               .in("seen", seen)
                               .in("length", planner.constant(length))
                               .out("out", types::i64)
                               .emit());
}

}  // namespace

void add_ring(Plugin& plugin) {
  plugin
      .block("array.ring",
             "A ring buffer: the values that x had in the latest frames. It keeps its own state, "
             "and starts as zeros.")
      .input("x", "This frame's row.")
      .input(Port("length",
                  "How many rows are kept. Known while planning. A new length starts afresh.")
                 .type(types::i64))
      .output("out", "The rows, oldest first. The last is this frame's.")
      .output(Port("filled", "How many of the last rows have been written.").type(types::i64))
      .setting(Setting("rows", HEDDLE_SETTING_BOOL,
                       "Add each row of x, as for a chunk of audio samples. A counted x always "
                       "adds its rows in use.")
                   .fallback("false"))
      .plan(plan_ring);
}

}  // namespace heddle::plugins
