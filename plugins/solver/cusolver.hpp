// cuSOLVER: the one handle that the plugin's steps share, and its routines for one element type.
#pragma once

#include <cusolverDn.h>

#include "common/vendor.hpp"

namespace heddle::plugins {

class Cusolver : VendorLibrary {
 public:
  static const Cusolver& shared(const Call& call) {
    return call.object<Cusolver>("cusolver", [&] { return std::make_unique<Cusolver>(call); });
  }

  explicit Cusolver(const Call& call) : VendorLibrary(call, "cusolver", CUSOLVER_VER_MAJOR) {
    check(create_(&handle_));
  }
  Cusolver(const Cusolver&) = delete;
  Cusolver& operator=(const Cusolver&) = delete;
  ~Cusolver() { destroy_(handle_); }

  cusolverDnHandle_t handle() const { return handle_; }
  void begin(const Call& call) const { check(set_stream_(handle_, call.stream<cudaStream_t>())); }

  static void check(cusolverStatus_t status) {
    if (status == CUSOLVER_STATUS_ALLOC_FAILED) throw BlockError("cuSOLVER ran out of memory");
    if (status != CUSOLVER_STATUS_SUCCESS)
      throw BlockError("cuSOLVER failed with code " + std::to_string(status));
  }

 private:
  HEDDLE_VENDOR_FUNCTION(create_, cusolverDnCreate);
  HEDDLE_VENDOR_FUNCTION(destroy_, cusolverDnDestroy);
  HEDDLE_VENDOR_FUNCTION(set_stream_, cusolverDnSetStream);
  cusolverDnHandle_t handle_ = nullptr;
};

// A routine's forms for each type differ only in what their pointers point to, so the signature
// for f32 serves them all.
class TypedRoutines : VendorLibrary {
  template <class Function>
  Function* typed(const char* routine) const {
    return find<Function>((std::string("cusolverDn") + letter_ + routine).c_str());
  }

  char letter_;

 public:
  static char letter_of(Type type) {
    return type.is_complex() ? 'C' : type.size() == 8 ? 'D' : 'S';
  }

  TypedRoutines(const Call& call, Type type)
      : VendorLibrary(call, "cusolver", CUSOLVER_VER_MAJOR), letter_(letter_of(type)) {}

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared.
#define HEDDLE_ROUTINE(name) \
  decltype(&cusolverDnS##name) name = typed<decltype(cusolverDnS##name)>(#name)
  // NOLINTEND(bugprone-macro-parentheses)
  HEDDLE_ROUTINE(getrf_bufferSize);
  HEDDLE_ROUTINE(getrf);
  HEDDLE_ROUTINE(getrs);
  HEDDLE_ROUTINE(potrf_bufferSize);
  HEDDLE_ROUTINE(potrf);
  HEDDLE_ROUTINE(potrs);
#undef HEDDLE_ROUTINE
};

// cuBLAS's transpose for one element type, found in the same way.
class Transposer : VendorLibrary {
 public:
  Transposer(const Call& call, Type type)
      : VendorLibrary(call, "cublas", CUBLAS_VER_MAJOR),
        geam_(find<decltype(cublasSgeam)>(
            (std::string("cublas") + TypedRoutines::letter_of(type) + "geam").c_str())),
        one_(type, 1),
        zero_(type, 0) {}

  // `from` is row-major.
  cublasStatus_t operator()(cublasHandle_t handle, int rows, int columns, const float* from,
                            float* to) const {
    return geam_(handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns,
                 static_cast<const float*>(one_.data()), from, columns,
                 static_cast<const float*>(zero_.data()), to, rows, to, rows);
  }

 private:
  decltype(&cublasSgeam) geam_;
  VendorScalar one_;
  VendorScalar zero_;
};

}  // namespace heddle::plugins
