// cuBLAS: its functions, and the one handle that a plugin's steps share.
#pragma once

#include <cublas_v2.h>

#include "common/vendor.hpp"

namespace heddle::plugins {

class Cublas : VendorLibrary {
 public:
  // What NVIDIA advises for Hopper and later; less rules out some of its kernels.
  static constexpr size_t workspace_bytes = size_t{32} << 20;

  static const Cublas& shared(const Call& call) {
    return call.object<Cublas>("cublas", [&] { return std::make_unique<Cublas>(call); });
  }

  explicit Cublas(const Call& call) : VendorLibrary(call, "cublas", CUBLAS_VER_MAJOR) {
    check(create_(&handle_));
    // Otherwise partial sums of f16 products may be rounded to f16.
    set_math_mode_(handle_, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  }
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;
  ~Cublas() { destroy_(handle_); }

  // The handle, ready to record. It uses the first `workspace_bytes` of the step's workspace.
  cublasHandle_t begin(const Call& call) const {
    check(set_stream_(handle_, call.stream<cudaStream_t>()));  // This forgets the workspace.
    check(set_workspace_(handle_, call.workspace(), workspace_bytes));
    return handle_;
  }

  void check(cublasStatus_t status) const {
    if (status != CUBLAS_STATUS_SUCCESS) throw BlockError(std::string("cuBLAS: ") + text_(status));
  }

  HEDDLE_VENDOR_FUNCTION(gemm, cublasGemmEx);
  HEDDLE_VENDOR_FUNCTION(gemm_batched, cublasGemmStridedBatchedEx);
  HEDDLE_VENDOR_FUNCTION(copy_f32, cublasScopy_v2);
  HEDDLE_VENDOR_FUNCTION(geam_f32, cublasSgeam);
  HEDDLE_VENDOR_FUNCTION(geam_f64, cublasDgeam);
  HEDDLE_VENDOR_FUNCTION(geam_c64, cublasCgeam);

 private:
  HEDDLE_VENDOR_FUNCTION(create_, cublasCreate_v2);
  HEDDLE_VENDOR_FUNCTION(destroy_, cublasDestroy_v2);
  HEDDLE_VENDOR_FUNCTION(set_math_mode_, cublasSetMathMode);
  HEDDLE_VENDOR_FUNCTION(set_stream_, cublasSetStream_v2);
  HEDDLE_VENDOR_FUNCTION(set_workspace_, cublasSetWorkspace_v2);
  HEDDLE_VENDOR_FUNCTION(text_, cublasGetStatusString);
  cublasHandle_t handle_ = nullptr;
};

}  // namespace heddle::plugins
