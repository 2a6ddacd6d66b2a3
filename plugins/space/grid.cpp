// The neighbour grid. common/grid_format.h says what it makes, and math.expr walks it.
#include "common/points.hpp"
#include "common/rearrange.hpp"
#include "grid.cu.h"
#include "grid_buckets.h.h"
#include "grid_format.h.h"
#include "space/families.hpp"
#include "space/grid_reference.hpp"

namespace heddle::plugins {
namespace {

constexpr int64_t most_points = int64_t{1} << 28;
constexpr int64_t most_buckets = int64_t{1} << 26;

Value radius_input(const Planner& planner) {
  if (const auto literal = literal_number(planner, "radius"); literal && !(*literal > 0))
    throw BlockError("radius", "must be above 0");
  return planner.input("radius");
}

Value periods_input(const Planner& planner, uint32_t axes) {
  const Value given = numbers_input(planner, "period");
  constexpr std::array<float, 3> open{};
  if (!given) return planner.constant({types::f32x3, {}}, open.data());
  if (given.rank() > 0 || (given.type().is_vector() && given.type().lanes() != axes)) {
    throw BlockError("period", "needs one number, or one for each of the " + std::to_string(axes) +
                                   " axes, but this is " + given.layout().text());
  }
  if (given.type().lanes() != 2) return given;
  return planner.map("out = f32x3(x.x, x.y, 0);")
      .name("period")
      .in("x", given, types::f32x2)
      .out("out", types::f32x3)
      .emit();
}

Value built(const Planner& planner, const Value& given, uint32_t axes) {
  const auto lanes = static_cast<int>(given.type().lanes());
  const auto capacity = static_cast<int>(given.shape()[0]);
  // Half as many again, so that an even cloud's cells do not share, though its reach is a guess.
  const int64_t chunks = std::min(int64_t{capacity} * 3 / 2, most_buckets - 1) / grid::chunk + 1;
  const auto table = static_cast<int>(chunks * grid::chunk);
  const Type words = (planner.input("period") ? types::i32 : types::u32).with_lanes(4);
  const Value points = without_count(planner, planner.convert(given, types::f32.with_lanes(lanes)));
  const Value header = planner.buffer(words, {grid::first_start});
  const Value counts = planner.buffer(types::i32, {table});
  const Value totals = planner.buffer(types::i32, {chunks + 1});  // And the chunks taken.
  const Value tickets = planner.buffer(types::i32, {capacity});
  const Value placed = planner.buffer(words, {capacity});
  const Value result = planner.buffer(words, {int64_t{grid::first_start} + table / 4 + capacity});
  const Value radius = radius_input(planner);
  const Value periods = periods_input(planner, axes);

  const auto launch = [&](const char* entry, const char* name, int64_t blocks) {
    Kernel step = planner.kernel(HEDDLE_CODE_CUDA, grid_cu_text, entry);
    step.file("grid.cu").name(name).grid(blocks).block(grid::samples);
    step.header("grid_format.h", grid_format_h_text).header("grid_buckets.h", grid_buckets_h_text);
    return step;
  };
  const auto with_sizes = [&](Kernel& step) -> Kernel& {
    return step.constant(lanes).constant(static_cast<int>(axes)).constant(table);
  };
  const int64_t blocks = (capacity + grid::samples - 1) / grid::samples;
  const Value count = planner.count(given);
  const bool is_known = count.on_host() && radius.on_host() && periods.on_host();
  Kernel first = launch(is_known ? "lay_out_known_grid" : "lay_out_grid", "lay out", chunks + 1);
  const auto pass = [&](const Value& number, Type type) {
    is_known ? first.by_value(number, type) : first.read(planner.convert(number, type));
  };
  first.read(points);
  pass(count, types::i64);
  pass(radius, types::f32);
  pass(periods, types::f32x3);
  with_sizes(first.write(header).write(counts).write(totals)).reference<lay_out_grid>().emit();
  with_sizes(launch("count_points", "count", blocks)
                 .read(points)
                 .read(header)
                 .update(counts)
                 .write(tickets))
      .reference<count_points>()
      .emit();
  launch("find_starts", "starts", chunks)
      .read(header)
      .read(counts)
      .update(totals)
      .write(result)
      .reference<find_starts>()
      .emit();
  with_sizes(
      launch("place_points", "place", blocks).read(points).read(result).read(tickets).write(placed))
      .reference<place_points>()
      .emit();
  launch("order_points", "order", blocks)
      .read(placed)
      .update(result)
      .constant(capacity)
      .constant(table)
      .flag(HEDDLE_STEP_UNREPEATABLE)
      .reference<order_points>()
      .emit();
  return result;
}

// The rows of x, or of the points, that `order` names.
Value reordered(const Planner& planner, const char* name, const Value& x, const Value& order) {
  Shape shape = x.shape();
  Shape spread = order.shape();
  shape[0] = spread[0];
  while (spread.rank() < shape.rank()) spread.push_back(1);
  return planner.map("out = x[here.index() + (row - here.at(0)) * each];")
      .name(name)
      .gather("x", x, Edge::Zero)
      .in("row", reshaped(planner, order, spread))
      .in("each", planner.constant(stride_of(shape, 0)))
      .over(shape)
      .out("out", x.type())
      .emit();
}

void plan_grid(Planner& planner) {
  const Value points = strong(planner, points_input(planner, "points"));
  if (points.rank() != 1 || points.shape()[0] > most_points) {
    throw BlockError("points", "needs a list of up to 2^28, but this is " + points.layout().text() +
                                   ": use array.reshape");
  }
  const uint32_t lanes = points.type().lanes();
  const JsonView asked = planner.setting("axes");
  const uint32_t axes = asked ? static_cast<uint32_t>(asked.integer()) : std::min(lanes, 3U);
  if (axes > lanes) throw BlockError("axes", "is 3, but the points are " + points.type().name());
  const Value made = built(planner, points, axes);
  planner.output(made);

  const auto from_grid = [&](const char* name, const std::string& body, Type type) {
    return planner.map("const auto own = grid[first + here.index()];" + body)
        .name(name)
        .cost(3)
        .gather("grid", made)
        .in("first", planner.constant(made.shape()[0] - points.shape()[0]))
        .over(points.shape(), count_of(planner, points))
        .out("out", type)
        .emit();
  };
  const Value order = from_grid("rows", "out = i32(own.w);", types::i32);
  planner.output("order", order);
  const std::string unpack = std::string("out = {bit_cast<f32>(own.x), bit_cast<f32>(own.y)") +
                             (axes == 3 ? ", bit_cast<f32>(own.z)};" : "};");
  planner.output("points", points.type() == types::f32.with_lanes(axes)
                               ? from_grid("points", unpack, points.type())
                               : reordered(planner, "points", points, order));
  const Value values = planner.input("values") ? strong(planner, planner.input("values")) : points;
  if (values.rank() == 0 ||
      (values.shape()[0] != points.shape()[0] && !(values.counted() && points.counted()))) {
    throw BlockError("values", "needs a row for each of the " + std::to_string(points.shape()[0]) +
                                   " points, but this is " + values.layout().text());
  }
  planner.output("values", reordered(planner, "values", values, order));
}

}  // namespace

void add_grid(Plugin& plugin) {
  plugin
      .block("space.grid",
             "Sorts points into cells, so that math.expr can walk those near any place: `for (n : "
             "grid.near(p))`. Space has no bounds, and a point that is not finite is near nothing. "
             "Bits repeat between runs unless a cell holds over 2,048 points.")
      .title("neighbour grid")
      .input("points", "A list of 2-D or 3-D vectors, or its counted part. They are held as f32.")
      .input(Port("radius", "How far a walk looks, unless it gives its own; and a cell's size.")
                 .fallback("0.1"))
      .input(
          Port("period", "The world's size along each axis, if it wraps. An axis with 0 is open.")
              .optional())
      .input(Port("values", "Anything with a row for each point, to be put in the cells' order.")
                 .array()
                 .optional())
      .output("out", "The grid, for math.expr.")
      .output("points", "The points in the cells' order. Walks from these are the quickest.")
      .output("values", "The values in that order; with none, the points.")
      .output(Port("order", "Which row of the input each of those was.").type(types::i32))
      .setting(Setting("axes", HEDDLE_SETTING_INTEGER,
                       "How many of the first lanes are the place. By default all, up to 3.")
                   .range(2, 3))
      .plan(plan_grid);
}

}  // namespace heddle::plugins
