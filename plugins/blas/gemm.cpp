#include "blas/gemm.hpp"

#include <complex>

#include "common/cublas.hpp"

namespace heddle::plugins {
namespace {

bool equals(const Call& call, size_t operand, float number) {
  const Type type = call.layout(operand).type;
  if (type == types::f64) return call.value<double>(operand) == number;
  if (type == types::f32) return call.value<float>(operand) == number;
  return call.value<std::complex<float>>(operand) == number;
}

// What takes room there is the partial results of an inner axis that cuBLAS splits. With tf32,
// less room also makes it choose other kernels, of which one was 40% slower.
size_t workspace_for(const Call& call) {
  constexpr int64_t shortest_split = 256;
  const auto gemm = call.config<Gemm>();
  return gemm.k < shortest_split && gemm.allows_tf32 == 0 ? Cublas::least_workspace
                                                          : Cublas::most_workspace;
}

class GemmRecorder {
 public:
  explicit GemmRecorder(const Call& call) : cublas_(Cublas::shared(call)) {
    call.need_workspace(workspace_for(call));
  }

  // cuBLAS is column-major, and so sees each matrix transposed: it is asked for c' = b' a'.
  void record(const Call& call) const {
    cublasHandle_t handle = cublas_.begin(call, workspace_for(call));
    if (equals(call, Gemm::Alpha, 0) && equals(call, Gemm::Beta, 1)) {
      // cuBLAS may return at once from a call that changes nothing, and a capture cannot be empty.
      auto* scratch = static_cast<float*>(call.workspace());
      return cublas_.check(cublas_.copy_f32(handle, 1, scratch, 1, scratch + 1, 1));
    }
    const auto gemm = call.config<Gemm>();
    const auto m = static_cast<int>(gemm.m);
    const auto n = static_cast<int>(gemm.n);
    const auto k = static_cast<int>(gemm.k);
    const cublasOperation_t on_a = gemm.transpose_a != 0 ? CUBLAS_OP_T : CUBLAS_OP_N;
    const cublasOperation_t on_b = gemm.transpose_b != 0 ? CUBLAS_OP_T : CUBLAS_OP_N;
    const int a_pitch = gemm.transpose_a != 0 ? m : k;
    const int b_pitch = gemm.transpose_b != 0 ? k : n;
    const cudaDataType given = vendor_type(call.layout(Gemm::A).type);
    const cudaDataType result = vendor_type(call.layout(Gemm::C).type);
    const cublasComputeType_t sums = given == CUDA_R_64F     ? CUBLAS_COMPUTE_64F
                                     : gemm.allows_tf32 != 0 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                             : CUBLAS_COMPUTE_32F;
    const void* alpha = call.data(Gemm::Alpha);
    const void* beta = call.data(Gemm::Beta);
    const void* a = call.data(Gemm::A);
    const void* b = call.data(Gemm::B);
    void* c = call.data(Gemm::C);
    cublas_.check(gemm.batch == 1
                      ? cublas_.gemm(handle, on_b, on_a, n, m, k, alpha, b, given, b_pitch, a,
                                     given, a_pitch, beta, c, result, n, sums, CUBLAS_GEMM_DEFAULT)
                      : cublas_.gemm_batched(
                            handle, on_b, on_a, n, m, k, alpha, b, given, b_pitch, gemm.b_stride, a,
                            given, a_pitch, gemm.a_stride, beta, c, result, n, gemm.m * gemm.n,
                            static_cast<int>(gemm.batch), sums, CUBLAS_GEMM_DEFAULT));
  }

 private:
  const Cublas& cublas_;
};

}  // namespace

void emit_gemm(const Planner& planner, const Gemm& gemm, const Value& a, const Value& b,
               const Value& c, const Value& alpha, const Value& beta) {
  check_vendor_size("a", std::max({gemm.m, gemm.k, gemm.batch}));
  check_vendor_size("b", gemm.n);
  const Type scalars = summing_type(a.type());
  capture_with_eigen<gemm_reference>(planner)
      .name("gemm")
      .config(gemm)
      .read(a)
      .read(b)
      .update(c)
      .by_value(alpha, scalars)
      .by_value(beta, scalars)
      .emit<GemmRecorder>();
}

}  // namespace heddle::plugins
