// Generators make a buffer from nothing but a shape, which comes from `shape` or from `like`.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

inline Block& generator(Plugin& plugin, std::string id, std::string help) {
  return plugin.block(std::move(id), std::move(help))
      .input(Port("shape", "The result's shape. Without it or `like`, the result is one element.")
                 .shape()
                 .optional())
      .input(Port("like", "A buffer whose shape, and count if it has one, the result takes.")
                 .optional());
}

struct Domain {
  Shape shape;
  Value count;
};

inline Domain domain_of(const Planner& planner) {
  const Value like = planner.input("like");
  if (!like) {
    const Shape shape = planner.shape("shape").value_or(Shape());
    for (const int64_t extent : shape) {
      if (extent < 0) throw BlockError("shape", "an extent cannot be negative: " + shape.text());
    }
    return {shape, {}};
  }
  if (planner.input("shape")) throw BlockError("like", R"(give "shape" or "like", not both)");
  return {like.shape(), like.counted() ? planner.count(like) : Value()};
}

inline Map generate(const Planner& planner, const Domain& domain, std::string body) {
  Map step = planner.map(std::move(body));
  step.over(domain.shape, domain.count);
  return step;
}

inline Map generate(const Planner& planner, std::string body) {
  return generate(planner, domain_of(planner), std::move(body));
}

}  // namespace heddle::plugins
