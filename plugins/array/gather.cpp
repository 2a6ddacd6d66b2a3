// Rows picked by index.
#include "array/families.hpp"
#include "common/checks.hpp"
#include "common/strides.hpp"

namespace heddle::plugins {
namespace {

// Row -1 is before the buffer, where the reader gives zero.
const char* row_source(std::string_view edge) {
  if (edge == "clamp") return "min(max(i, 0), rows - 1)";
  if (edge == "wrap") return "remainder(i, rows)";
  if (edge == "zero") return "i >= 0 && i < rows ? i : -1";
  return "i < -rows || i >= rows ? -1 : i < 0 ? i + rows : i";
}

void plan_gather(Planner& planner) {
  const Value x = planner.input("x");
  Value indices = strong(planner, planner.input("indices"));
  if (!indices.type().is_integer() || indices.type().is_vector()) {
    throw BlockError("indices", "needs integers, not " + indices.type().name() +
                                    ": use math.cast, or array.filter for a mask");
  }
  const Shape row = x.rank() > 0 ? x.shape().slice(1, x.rank()) : Shape();
  const size_t outer = indices.rank();
  Shape shape = indices.shape();
  Shape spread = indices.shape();
  for (const int64_t extent : row) {
    shape.push_back(extent);
    spread.push_back(1);
  }
  if (outer > 0 && row.rank() > 0)
    indices = planner.view(indices, {indices.type(), spread, indices.counted()});

  std::string body =
      row.rank() > 0 ? "const i64 rows = x.extent(0);" : "const i64 rows = x.size();";
  body.append("const i64 row = ").append(row_source(planner.setting("edge").text())).append(";");
  body += row.rank() > 0 ? "out = x[row * each" + offset_source(outer, shape.rank()) + "];"
                         : "out = x[row];";
  Map step = planner.map(std::move(body));
  if (row.rank() > 0) step.in("each", planner.constant(row.elements()));
  for (size_t axis = 0; axis < row.rank(); ++axis)
    bind_stride(planner, step, outer + axis, stride_of(row, axis));
  step.gather("x", x, Edge::Zero).in("i", indices, types::i64).over(shape);
  planner.output(step.out("out", x.type()).emit());
}

}  // namespace

void add_gather(Plugin& plugin) {
  plugin.block("array.gather", "The rows of x that the indices name: NumPy's take along axis 0.")
      .input("x", "The rows to pick from.")
      .input(Port("indices", "Integers, in any shape.").array())
      .setting(Setting("edge", HEDDLE_SETTING_TEXT,
                       "What an index outside the rows gives. `signed`: a negative one counts from "
                       "the end, and any other "
                       "gives zero. Or the nearest row, the other side, or always zero.")
                   .choices({"signed", "clamp", "wrap", "zero"}))
      .plan(plan_gather);
}

}  // namespace heddle::plugins
