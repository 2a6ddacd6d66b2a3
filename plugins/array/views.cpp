// The same bytes under another layout.
#include "array/families.hpp"
#include "common/checks.hpp"

namespace heddle::plugins {
namespace {

Shape resolve_shape(const Shape& asked, const Value& x) {
  Shape shape = asked;
  std::optional<size_t> open;
  for (size_t axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] >= 0) continue;
    if (shape[axis] != -1 || open)
      throw BlockError("shape",
                       "only one extent can be negative, and it must be -1: " + asked.text());
    open = axis;
    shape[axis] = 1;
  }
  const int64_t elements = x.shape().elements();
  if (open && shape.elements() > 0) shape[*open] = elements / shape.elements();
  if (shape.elements() != elements) {
    throw BlockError("shape", asked.text() + " does not hold the " + std::to_string(elements) +
                                  " elements of " + x.shape().text());
  }
  return shape;
}

void plan_reshape(Planner& planner) {
  const Value x = strong(planner, planner.input("x"));
  const Shape shape = resolve_shape(planner.shape("shape").value_or(Shape()), x);
  if (x.counted() && (shape.rank() == 0 || shape[0] != x.shape()[0])) {
    throw BlockError("shape", "a counted buffer keeps its rows, so the first extent must be " +
                                  std::to_string(x.shape()[0]));
  }
  planner.output(planner.view(x, {x.type(), shape, x.counted()}));
}

void plan_from_vectors(Planner& planner) {
  const Value x = strong(planner, numbers_input(planner, "x"));
  Shape shape = x.shape();
  shape.push_back(x.type().lanes());
  planner.output(planner.view(x, {x.type().scalar(), shape, x.counted()}));
}

void plan_to_vectors(Planner& planner) {
  const Value x = strong(planner, numbers_input(planner, "x"));
  const int64_t lanes = x.shape().from_end(0);
  if (x.type().is_vector() || x.rank() < (x.counted() ? 2U : 1U) || lanes < 1 || lanes > 4) {
    throw BlockError(
        "x", "needs scalars with a fixed last axis of 1 to 4, but this is " + x.layout().text());
  }
  const Type type = x.type().with_lanes(static_cast<uint32_t>(lanes));
  planner.output(planner.view(x, {type, x.shape().slice(0, x.rank() - 1), x.counted()}));
}

}  // namespace

void add_views(Plugin& plugin) {
  plugin.block("array.reshape", "The same elements in another shape, with no copy.")
      .input(Port("x", "The buffer.").array())
      .input(Port("shape", "The new shape. One extent may be -1, for whatever fits.").shape())
      .plan(plan_reshape);
  plugin
      .block("array.from_vectors",
             "Vectors as scalars, with their lanes as a last axis, and no copy.")
      .input("x", "The vectors.")
      .plan(plan_from_vectors);
  plugin.block("array.to_vectors", "A last axis as the lanes of vectors, with no copy.")
      .input(Port("x", "Scalars whose last extent is 1 to 4.").array())
      .plan(plan_to_vectors);
}

}  // namespace heddle::plugins
