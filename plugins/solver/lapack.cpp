#include "solver/lapack.hpp"

#include "common/cublas.hpp"
#include "solver/cusolver.hpp"

namespace heddle::plugins {
namespace {

constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;

class LapackRecorder {
 public:
  explicit LapackRecorder(const Call& call)
      : routine_(call.config<Problem>().routine),
        n_(static_cast<int>(call.config<Problem>().order)),
        sides_(static_cast<int>(call.config<Problem>().right_sides)),
        cusolver_(Cusolver::shared(call)),
        routines_(call, call.layout(0).type) {
    if (routine_ == Routine::Solve) {
      cublas_ = &Cublas::shared(call);
      transpose_ = std::make_unique<Transposer>(call, call.layout(0).type);
      reserve(Cublas::most_workspace);
      matrix_at_ = reserve(call.size(0));
      sides_at_ = reserve(call.size(1));
      pivots_at_ = reserve(sizeof(int) * static_cast<size_t>(n_));
    }
    if (routine_ == Routine::LuFactor || routine_ == Routine::Solve)
      Cusolver::check(routines_.getrf_bufferSize(handle(), n_, n_, nullptr, n_, &work_elements_));
    if (routine_ == Routine::CholeskyFactor)
      Cusolver::check(
          routines_.potrf_bufferSize(handle(), lower, n_, nullptr, n_, &work_elements_));
    work_at_ = reserve(static_cast<size_t>(work_elements_) * call.layout(0).type.size());
    spare_info_at_ = reserve(sizeof(int));
    call.need_workspace(reserved_);
  }

  void record(const Call& call) const {
    cusolver_.begin(call);
    auto* a = call.data<float>(0);
    switch (routine_) {
      case Routine::LuFactor:
        return lu_factor(call, a, call.data<int>(1), call.data<int>(2));
      case Routine::LuSolve:
        return lu_solve(call, a, call.data<int>(1), call.data<float>(2));
      case Routine::CholeskyFactor:
        return Cusolver::check(routines_.potrf(handle(), lower, n_, a, n_,
                                               at<float>(call, work_at_), work_elements_,
                                               call.data<int>(1)));
      case Routine::CholeskySolve:
        return Cusolver::check(routines_.potrs(handle(), lower, n_, sides_, a, n_,
                                               call.data<float>(1), n_,
                                               at<int>(call, spare_info_at_)));
      case Routine::Solve:
        return solve(call);
    }
  }

 private:
  cusolverDnHandle_t handle() const { return cusolver_.handle(); }

  size_t reserve(size_t bytes) {
    return std::exchange(reserved_, reserved_ + (bytes + 255) / 256 * 256);
  }
  template <class T>
  static T* at(const Call& call, size_t offset) {
    return reinterpret_cast<T*>(static_cast<char*>(call.workspace()) + offset);
  }

  void lu_factor(const Call& call, float* a, int* pivots, int* info) const {
    Cusolver::check(
        routines_.getrf(handle(), n_, n_, a, n_, at<float>(call, work_at_), pivots, info));
  }
  void lu_solve(const Call& call, const float* lu, const int* pivots, float* b) const {
    Cusolver::check(routines_.getrs(handle(), CUBLAS_OP_N, n_, sides_, lu, n_, pivots, b, n_,
                                    at<int>(call, spare_info_at_)));
  }

  // Five calls into two libraries, in one child graph.
  void solve(const Call& call) const {
    cublasHandle_t blas = cublas_->begin(call, Cublas::most_workspace);
    auto* matrix = at<float>(call, matrix_at_);
    auto* sides = at<float>(call, sides_at_);
    cublas_->check((*transpose_)(blas, n_, n_, call.data<float>(0), matrix));
    cublas_->check((*transpose_)(blas, n_, sides_, call.data<float>(1), sides));
    lu_factor(call, matrix, at<int>(call, pivots_at_), call.data<int>(3));
    lu_solve(call, matrix, at<int>(call, pivots_at_), sides);
    cublas_->check((*transpose_)(blas, sides_, n_, sides, call.data<float>(2)));
  }

  Routine routine_;
  int n_;
  int sides_;
  const Cusolver& cusolver_;
  TypedRoutines routines_;
  const Cublas* cublas_ = nullptr;
  std::unique_ptr<Transposer> transpose_;
  int work_elements_ = 0;
  size_t reserved_ = 0;
  size_t matrix_at_ = 0;
  size_t sides_at_ = 0;
  size_t pivots_at_ = 0;
  size_t work_at_ = 0;
  size_t spare_info_at_ = 0;  // A solve reports only wrong arguments, as its status does.
};

}  // namespace

Capture lapack_step(const Planner& planner, const Problem& problem) {
  Capture step = capture_with_eigen<lapack_reference>(planner);
  // cuSOLVER's handle has a cuBLAS workspace of its own, which calls side by side would share.
  step.name("lapack").config(problem).flag(HEDDLE_CAPTURE_EXCLUSIVE);
  return step;
}

void emit_lapack(Capture& step) { step.emit<LapackRecorder>(); }

}  // namespace heddle::plugins
