// cuBLAS: its functions, and the one handle that a plugin's steps share.
#pragma once

#include <cublas_v2.h>

#include "common/vendor.hpp"

namespace heddle::plugins {

class Cublas : VendorLibrary {
  // The header overloads these two. Of each pair, the library has the one with a compute type.
  using Gemm = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*,
                              cudaDataType, int, const void*, void*, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);
  using GemmBatched = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int,
                                     int, const void*, const void*, cudaDataType, int, long long,
                                     const void*, cudaDataType, int, long long, const void*, void*,
                                     cudaDataType, int, long long, int, cublasComputeType_t,
                                     cublasGemmAlgo_t);
  static_assert(sizeof(static_cast<Gemm*>(cublasGemmEx)) ==
                    sizeof(static_cast<GemmBatched*>(cublasGemmStridedBatchedEx)),
                "these casts compile only if the header has such signatures");

 public:
  // The workspace that NVIDIA advises before Hopper, and from then on.
  static constexpr size_t least_workspace = size_t{4} << 20;
  static constexpr size_t most_workspace = size_t{32} << 20;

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
  cublasHandle_t begin(const Call& call, size_t workspace_bytes) const {
    check(set_stream_(handle_, call.stream<cudaStream_t>()));  // This forgets the workspace.
    check(set_workspace_(handle_, call.workspace(), workspace_bytes));
    return handle_;
  }

  void check(cublasStatus_t status) const {
    if (status != CUBLAS_STATUS_SUCCESS) throw BlockError(std::string("cuBLAS: ") + text_(status));
  }

  Gemm* gemm = find<Gemm>("cublasGemmEx");
  GemmBatched* gemm_batched = find<GemmBatched>("cublasGemmStridedBatchedEx");
  HEDDLE_VENDOR_FUNCTION(copy_f32, cublasScopy_v2);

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
