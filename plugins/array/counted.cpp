// Buffers whose number of rows is known only on the device.
#include "array/families.hpp"
#include "common/checks.hpp"
#include "common/generator.hpp"

namespace heddle::plugins {
namespace {

void plan_empty(Planner& planner) {
  Shape shape = domain_of(planner).shape;
  if (planner.input("capacity")) {
    const auto capacity = known_number<int64_t>(planner, "capacity");
    if (capacity < 0) throw BlockError("capacity", "cannot be negative");
    if (shape.rank() == 0) shape.push_back(0);
    shape[0] = capacity;
  }
  if (shape.rank() == 0) throw BlockError("capacity", R"(give "capacity", "shape" or "like")");
  const Value like = planner.input("like");
  Type type = planner.setting("type").type();
  if (!type) type = like ? like.type() : types::f32;
  planner.output(planner.map("").over(shape, planner.constant(int64_t{0})).out("out", type).emit());
}

void check_keep(const Value& keep, int64_t rows) {
  if (!keep || keep.rank() == 0 || keep.shape() == Shape{rows}) return;
  throw BlockError("keep", "needs one bool for each of " + std::to_string(rows) +
                               " rows, but it is " + keep.layout().text());
}

Value append_rows(const Planner& planner, const Value& rows, const Shape& domain, Type type,
                  const Value& keep, const Value& onto) {
  check_keep(keep, domain[0]);
  return planner.map("out = x;")
      .in("x", rows, type)
      .over(domain, keep && keep.counted() ? planner.count(keep) : Value())
      .append("out", type, keep, onto)
      .emit();
}

void plan_append(Planner& planner) {
  const Value x = planner.input("x");
  const Value values = lanes_like(planner, planner.input("values"), x);
  const Value keep = planner.input("keep");
  if (!x.counted()) {
    throw BlockError("x", "needs a counted buffer, but this is " + x.layout().text() +
                              ": start from array.empty");
  }
  const bool narrows = values.type().kind() > x.type().kind();
  if (narrows || (values.type().is_vector() && values.type().lanes() != x.type().lanes())) {
    throw BlockError("values", values.type().name() + " does not fit a buffer of " +
                                   x.type().name() +
                                   ": use math.cast, or set the type of array.empty");
  }
  // One row, or less, is repeated for each `keep`.
  Shape domain = x.shape();
  domain[0] = values.rank() == x.rank() ? values.shape()[0]
              : keep && keep.rank() > 0 ? keep.shape()[0]
                                        : 1;
  if (broadcast(domain, values.shape()) != domain) {
    throw BlockError("values", "the rows of " + values.shape().text() + " do not fit those of " +
                                   x.shape().text());
  }
  planner.output(append_rows(planner, values, domain, x.type(), keep, x));
}

// The first `axes` axes as one.
Value flatten_front(const Planner& planner, const Value& value, size_t axes) {
  Shape shape = {value.shape().slice(0, axes).elements()};
  for (const int64_t extent : value.shape().slice(axes, value.rank())) shape.push_back(extent);
  return planner.view(value, {value.type(), shape});
}

void plan_filter(Planner& planner) {
  Value x = planner.input("x");
  Value keep = planner.input("keep");
  if (keep.rank() > 1 && keep.rank() <= x.rank() &&
      x.shape().slice(0, keep.rank()) == keep.shape()) {
    if (x.counted() || keep.counted())
      throw BlockError("keep", "a counted buffer is filtered by whole rows");
    x = flatten_front(planner, x, keep.rank());
    keep = flatten_front(planner, keep, keep.rank());
  }
  const Shape domain = x.rank() > 0 ? x.shape() : Shape{keep.rank() > 0 ? keep.shape()[0] : 1};
  planner.output(append_rows(planner, x, domain, x.type(), keep, {}));
}

void plan_count(Planner& planner) {
  const Value x = planner.input("x");
  planner.output(x.rank() > 0 ? planner.count(x) : planner.constant(int64_t{1}));
}

void plan_head(Planner& planner) {
  const Value x = rows_input(planner, "x");
  Value count = planner.input("count");
  if (count.rank() > 0)
    throw BlockError("count", "needs one number, but this is " + count.layout().text());
  if (x.counted()) {
    count = planner.map("out = min(a, b);")
                .in("a", count)
                .in("b", planner.count(x))
                .out("out", types::i64)
                .emit();
  }
  planner.output(planner.with_count(strong(planner, x), count));
}

}  // namespace

void add_counted(Plugin& plugin) {
  generator(plugin, "array.empty",
            "A counted buffer with no rows in use. Axis 0 of its shape is its capacity.")
      .input(Port("capacity", "The most rows that it can hold. Known while planning.")
                 .type(types::i64)
                 .optional())
      .setting(Setting("type", HEDDLE_SETTING_TYPE,
                       "The element type. By default that of `like`, or f32."))
      .plan(plan_empty);
  plugin
      .block("array.append",
             "Adds rows to a counted buffer, in order. Those past its capacity are dropped, with a "
             "warning.")
      .input("x", "The counted buffer.")
      .input(Port("values", "The rows to add, or one row.").array())
      .input(Port("keep", "Which of them to add. By default, all.")
                 .array()
                 .type(types::boolean)
                 .optional())
      .plan(plan_append);
  plugin.block("array.filter", "The rows where `keep` holds, in order, as a counted buffer.")
      .input(Port("x", "The rows.").array())
      .input(Port("keep", "One bool for each row, or a mask over the first axes, as in NumPy.")
                 .array()
                 .type(types::boolean))
      .plan(plan_filter);
  plugin.block("array.count", "The number of rows in use, as an ordinary value.")
      .input(Port("x", "The buffer. If it is not counted, every row is in use.").array())
      .output(Port("out", "The count.").type(types::i64))
      .plan(plan_count);
  plugin.block("array.head", "The first rows, as a counted buffer, with no copy.")
      .input(Port("x", "The rows.").array())
      .input(Port("count", "How many, at most. It may be computed on the device.").type(types::i64))
      .plan(plan_head);
}

}  // namespace heddle::plugins
