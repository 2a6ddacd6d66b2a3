// Factoring and solving on the cpu device. Every type is widened to complex doubles, so that
// Eigen's decompositions, which are slow to compile, are compiled once.
#include <Eigen/Cholesky>
#include <Eigen/LU>

#include "solver/lapack.hpp"

namespace heddle::plugins {
namespace {

using Wide = std::complex<double>;
using Matrix = Eigen::MatrixXcd;

// Calls visit(element, place in the operand), with that place in its own type.
template <class Visit>
void for_each_element(const Call& call, size_t operand, Matrix& matrix, Visit visit) {
  const Type type = call.layout(operand).type;
  const bool row_major = call.config<Problem>().routine == Routine::Solve;
  for (Eigen::Index i = 0; i < matrix.size(); ++i) {
    Wide& element = row_major ? matrix(i / matrix.cols(), i % matrix.cols()) : matrix.data()[i];
    if (type == types::f32) visit(element, call.data<float>(operand)[i]);
    if (type == types::f64) visit(element, call.data<double>(operand)[i]);
    if (type == types::c64) visit(element, call.data<std::complex<float>>(operand)[i]);
  }
}

Matrix load(const Call& call, size_t operand) {
  const int64_t order = call.config<Problem>().order;
  Matrix matrix(order, call.layout(operand).shape.elements() / order);
  for_each_element(call, operand, matrix, [](Wide& element, auto stored) { element = stored; });
  return matrix;
}

void store(const Call& call, size_t operand, Matrix matrix) {
  for_each_element(call, operand, matrix, []<class T>(Wide element, T& stored) {
    if constexpr (std::is_floating_point_v<T>) {
      stored = static_cast<T>(element.real());
    } else {
      stored = T(element);
    }
  });
}

// Eigen tells where each row ends up; LAPACK lists the swaps that take it there.
int32_t lu_factor(Matrix& a, int32_t* pivots) {
  const Eigen::PartialPivLU<Matrix> lu(a);
  a = lu.matrixLU();
  const auto& ends = lu.permutationP().indices();
  std::vector<int> targets(ends.data(), ends.data() + ends.size());
  int32_t info = 0;
  for (int row = 0; row < a.rows(); ++row) {
    const auto found = std::find(targets.begin() + row, targets.end(), row);
    pivots[row] = static_cast<int32_t>(found - targets.begin()) + 1;
    std::iter_swap(targets.begin() + row, found);
    if (info == 0 && a(row, row) == 0.0) info = row + 1;
  }
  return info;
}

Matrix lu_solve(const Matrix& lu, const int32_t* pivots, Matrix b) {
  for (int row = 0; row < b.rows(); ++row) b.row(row).swap(b.row(pivots[row] - 1));
  lu.triangularView<Eigen::UnitLower>().solveInPlace(b);
  lu.triangularView<Eigen::Upper>().solveInPlace(b);
  return b;
}

void cholesky_factor(const Call& call) {
  const Eigen::LLT<Matrix> cholesky(load(call, 0));
  const bool failed = cholesky.info() != Eigen::Success || cholesky.matrixLLT().diagonal().hasNaN();
  store(call, 0, cholesky.matrixLLT());
  *call.data<int32_t>(1) = failed ? 1 : 0;
}

void cholesky_solve(const Call& call) {
  const Matrix lower = load(call, 0);
  const Matrix upper = lower.adjoint();
  Matrix b = load(call, 1);
  lower.triangularView<Eigen::Lower>().solveInPlace(b);
  upper.triangularView<Eigen::Upper>().solveInPlace(b);
  store(call, 1, std::move(b));
}

}  // namespace

void lapack_reference(const Call& call) {
  const Routine routine = call.config<Problem>().routine;
  if (routine == Routine::CholeskyFactor) return cholesky_factor(call);
  if (routine == Routine::CholeskySolve) return cholesky_solve(call);
  Matrix a = load(call, 0);
  if (routine == Routine::LuFactor) {
    *call.data<int32_t>(2) = lu_factor(a, call.data<int32_t>(1));
    store(call, 0, std::move(a));
  } else if (routine == Routine::LuSolve) {
    store(call, 2, lu_solve(a, call.data<int32_t>(1), load(call, 2)));
  } else {
    std::vector<int32_t> pivots(static_cast<size_t>(a.rows()));
    *call.data<int32_t>(3) = lu_factor(a, pivots.data());
    store(call, 2, lu_solve(a, pivots.data(), load(call, 1)));
  }
}

}  // namespace heddle::plugins
