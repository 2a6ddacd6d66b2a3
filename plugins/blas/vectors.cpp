// BLAS level 1. These are maps: a library call would read the same memory and could not fuse.
#include "blas/families.hpp"
#include "blas/gemm.hpp"
#include "common/checks.hpp"

namespace heddle::plugins {
namespace {

void plan_dot(Planner& planner) {
  const Value a = lanes_like(planner, numbers_input(planner, "a"), planner.input("b"));
  const Value b = lanes_like(planner, numbers_input(planner, "b"), a);
  const bool both_counted = a.counted() && b.counted();
  if (a.shape() != b.shape() && !both_counted)
    throw BlockError("b",
                     "needs the shape of a, " + a.shape().text() + ", not " + b.shape().text());
  const Type type = inexact(common_type({a, b}));
  const Type sums = summing_type(type.scalar());
  const bool conjugates = planner.setting("conjugate").boolean();
  const Value total = planner.map(conjugates ? "out = dot(conj(a), b);" : "out = dot(a, b);")
                          .in("a", a, sums.with_lanes(type.lanes()))
                          .in("b", b, sums.with_lanes(type.lanes()))
                          .reduce("out", sums, Reduce::Sum)
                          .emit();
  planner.output(planner.convert(total, type.scalar()));
}

// No f32 overflows or vanishes when it is squared in f64.
void plan_norm(Planner& planner) {
  const Value x = numbers_input(planner, "x");
  const Type type = x.type().is_complex() ? types::f32 : inexact(x.type().scalar());
  const Value squares =
      planner
          .map(
              "const auto re = cast<Wide>(real(x)), im = cast<Wide>(imag(x));"
              "out = dot(re, re) + dot(im, im);")
          .source("using Wide = " + types::f64.with_lanes(x.type().lanes()).name() + ";")
          .in("x", x)
          .reduce("out", types::f64, Reduce::Sum)
          .emit();
  planner.output(planner.map("out = cast<" + type.name() + ">(sqrt(x));")
                     .name("root")
                     .in("x", squares)
                     .out("out", type)
                     .emit());
}

}  // namespace

void add_vectors(Plugin& plugin) {
  plugin.block("blas.dot", "The sum of a * b over every element and lane; 0 of nothing.")
      .input(Port("a", "A buffer, or its counted part.").array())
      .input(Port("b", "One of the same shape.").array())
      .setting(Setting("conjugate", HEDDLE_SETTING_BOOL, "Conjugate a first, as NumPy's vdot does.")
                   .fallback("false"))
      .plan(plan_dot);
  plugin
      .block("blas.norm",
             "The Euclidean norm over every element and lane, summed in f64. It does not "
             "scale, so f64 elements beyond about 1e154 overflow, and those below 1e-154 vanish.")
      .input("x", "A buffer, or its counted part.")
      .plan(plan_norm);
  plugin.block("blas.scale", "alpha * x.")
      .input("x", "The buffer.")
      .input("alpha", "The factor.", "1")
      .map("out = alpha * x;");
  plugin.block("blas.axpy", "alpha * x + y.")
      .input("x", "What is scaled.")
      .input("y", "What is added.")
      .input("alpha", "The factor.", "1")
      .map("out = alpha * x + y;");
}

}  // namespace heddle::plugins
