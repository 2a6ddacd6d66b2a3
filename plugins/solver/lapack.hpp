// The library calls behind the solver blocks. No matrix is empty.
#pragma once

#include <heddle/plugin.hpp>

namespace heddle::plugins {

// Each names its operands. All but Solve take column-major matrices, and pivots that count from 1.
// `info` is an i32, which is not 0 if the matrix could not be factored.
enum class Routine : int64_t {
  LuFactor,        // update a, write pivots, write info
  LuSolve,         // read lu, read pivots, update b
  CholeskyFactor,  // update a, write info
  CholeskySolve,   // read factor, update b
  Solve            // read a, read b, write x, write info
};

struct Problem {
  Routine routine;
  int64_t order;
  int64_t right_sides = 0;
};

// The caller adds the operands, and gives the step to emit_lapack.
Capture lapack_step(const Planner& planner, const Problem& problem);
void emit_lapack(Capture& step);

void lapack_reference(const Call& call);

}  // namespace heddle::plugins
