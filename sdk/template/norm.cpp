// A captured block: library calls, which the engine records once and replays in its graph.
#include <cublas_v2.h>

#include <climits>
#include <cmath>
#include <heddle/plugin.hpp>

namespace {

#ifdef _WIN32
constexpr const char* library = "cublas64_13.dll";
#else
constexpr const char* library = "libcublas.so.13";
#endif

// The engine opens the library on first use, so the plugin also loads where there is none.
#define CUBLAS(call, function) (call).symbol<decltype(function)>(library, #function)

void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw heddle::BlockError("cuBLAS failed with status " + std::to_string(status));
}

class Recorder {
 public:
  // This may be slow, and may allocate and wait.
  explicit Recorder(const heddle::Call& call) : handle_(nullptr, CUBLAS(call, cublasDestroy_v2)) {
    cublasHandle_t made = nullptr;
    check(CUBLAS(call, cublasCreate_v2)(&made));
    handle_.reset(made);
    check(CUBLAS(call, cublasSetPointerMode_v2)(made, CUBLAS_POINTER_MODE_DEVICE));
    call.need_workspace(size_t{4} << 20);  // Without one, cuBLAS allocates while it is recorded.
  }

  // This may only send work to the given stream.
  void record(const heddle::Call& call) const {
    cublasHandle_t handle = handle_.get();
    const auto n = static_cast<int>(call.layout(0).shape.elements());
    check(CUBLAS(call, cublasSetStream_v2)(handle, call.stream<cudaStream_t>()));
    check(CUBLAS(call, cublasSetWorkspace_v2)(handle, call.workspace(), call.workspace_size()));
    check(CUBLAS(call, cublasSnrm2_v2)(handle, n, call.data<float>(0), 1, call.data<float>(1)));
  }

 private:
  std::unique_ptr<cublasContext, decltype(&cublasDestroy_v2)> handle_;
};

// The same work on the host. The cpu device runs it, and `heddle validate` compares the two.
void reference(const heddle::Call& call) {
  double sum = 0;
  const float* x = call.data<float>(0);
  for (size_t i = 0; i < call.size(0) / sizeof(float); ++i) sum += double{x[i]} * x[i];
  *call.data<float>(1) = static_cast<float>(std::sqrt(sum));
}

void plan(heddle::Planner& planner) {
  const heddle::Value x = planner.input("x");
  if (x.shape().elements() > INT_MAX) throw heddle::BlockError("x", "this has too many elements");
  const heddle::Value out = planner.buffer(heddle::types::f32, {});
  if (x.shape().elements() == 0) {
    planner.fill(out);
  } else {
    planner.capture().read(x).write(out).reference<reference>().emit<Recorder>();
  }
  planner.output(out);
}

}  // namespace

void add_norm(heddle::Plugin& plugin) {
  plugin.block("example.norm", "The Euclidean length of a whole buffer.")
      .input(heddle::Port("x", "The buffer.").type(heddle::types::f32))
      .plan(plan);
}
