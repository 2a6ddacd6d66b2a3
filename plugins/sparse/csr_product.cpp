#include "sparse/csr_product.hpp"

#include <cusparse.h>

#include "common/vendor.hpp"

namespace heddle::plugins {
namespace {

class Cusparse : VendorLibrary {
 public:
  explicit Cusparse(const Call& call) : VendorLibrary(call, "cusparse", CUSPARSE_VER_MAJOR) {
    check(create_(&handle_));
  }
  Cusparse(const Cusparse&) = delete;
  Cusparse& operator=(const Cusparse&) = delete;
  ~Cusparse() { destroy_(handle_); }

  cusparseHandle_t handle() const { return handle_; }
  void check(cusparseStatus_t status) const {
    if (status != CUSPARSE_STATUS_SUCCESS)
      throw BlockError(std::string("cuSPARSE: ") + text_(status));
  }

  HEDDLE_VENDOR_FUNCTION(set_stream, cusparseSetStream);
  HEDDLE_VENDOR_FUNCTION(create_csr, cusparseCreateCsr);
  HEDDLE_VENDOR_FUNCTION(create_vector, cusparseCreateDnVec);
  HEDDLE_VENDOR_FUNCTION(create_matrix, cusparseCreateDnMat);
  HEDDLE_VENDOR_FUNCTION(destroy_csr, cusparseDestroySpMat);
  HEDDLE_VENDOR_FUNCTION(destroy_vector, cusparseDestroyDnVec);
  HEDDLE_VENDOR_FUNCTION(destroy_matrix, cusparseDestroyDnMat);
  HEDDLE_VENDOR_FUNCTION(spmv_size, cusparseSpMV_bufferSize);
  HEDDLE_VENDOR_FUNCTION(spmv, cusparseSpMV);
  HEDDLE_VENDOR_FUNCTION(spmm_size, cusparseSpMM_bufferSize);
  HEDDLE_VENDOR_FUNCTION(spmm, cusparseSpMM);

 private:
  HEDDLE_VENDOR_FUNCTION(create_, cusparseCreate);
  HEDDLE_VENDOR_FUNCTION(destroy_, cusparseDestroy);
  HEDDLE_VENDOR_FUNCTION(text_, cusparseGetErrorString);
  cusparseHandle_t handle_ = nullptr;
};

// Descriptors live on the host, so they may come and go during a capture.
template <class Raw>
using Descriptor = std::unique_ptr<Raw, cusparseStatus_t (*)(const Raw*)>;

// Nothing is preprocessed, so the matrix's structure may change in every frame. Both algorithms
// are the ones that give the same bits in each run.
class CsrRecorder {
 public:
  explicit CsrRecorder(const Call& call)
      : library_(
            call.object<Cusparse>("cusparse", [&] { return std::make_unique<Cusparse>(call); })),
        product_(call.config<CsrProduct>()),
        type_(vendor_type(call.layout(CsrProduct::Data).type)) {
    size_t bytes = 0;
    multiply(call, library_.spmv_size, library_.spmm_size, &bytes);
    call.need_workspace(std::max<size_t>(bytes, 1));
  }

  void record(const Call& call) const {
    library_.check(library_.set_stream(library_.handle(), call.stream<cudaStream_t>()));
    multiply(call, library_.spmv, library_.spmm, call.workspace());
  }

 private:
  // A size query reads no data, but refuses a null address, which is all that `prepare` has.
  static void* address(const Call& call, size_t operand) {
    return call.data(operand) != nullptr ? call.data(operand) : reinterpret_cast<void*>(256);
  }

  Descriptor<cusparseDnVecDescr> vector(const Call& call, size_t operand, int64_t rows) const {
    cusparseDnVecDescr_t made = nullptr;
    library_.check(library_.create_vector(&made, rows, address(call, operand), type_));
    return {made, library_.destroy_vector};
  }
  Descriptor<cusparseDnMatDescr> matrix(const Call& call, size_t operand, int64_t rows) const {
    cusparseDnMatDescr_t made = nullptr;
    library_.check(library_.create_matrix(&made, rows, product_.dense_columns,
                                          product_.dense_columns, address(call, operand), type_,
                                          CUSPARSE_ORDER_ROW));
    return {made, library_.destroy_matrix};
  }
  Descriptor<cusparseSpMatDescr> csr(const Call& call) const {
    cusparseSpMatDescr_t made = nullptr;
    library_.check(library_.create_csr(
        &made, product_.rows, product_.columns, product_.entries, address(call, CsrProduct::Indptr),
        address(call, CsrProduct::Indices), address(call, CsrProduct::Data), CUSPARSE_INDEX_32I,
        CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, type_));
    return {made, library_.destroy_csr};
  }

  // A product and its size query differ only in their last argument.
  template <class ByVector, class ByMatrix, class Last>
  void multiply(const Call& call, ByVector by_vector, ByMatrix by_matrix, Last last) const {
    constexpr cusparseOperation_t plain = CUSPARSE_OPERATION_NON_TRANSPOSE;
    const VendorScalar one(call.layout(CsrProduct::Data).type, 1);
    const VendorScalar zero(call.layout(CsrProduct::Data).type, 0);
    library_.check(
        product_.dense_columns == 1
            ? by_vector(library_.handle(), plain, one.data(), csr(call).get(),
                        vector(call, CsrProduct::Dense, product_.columns).get(), zero.data(),
                        vector(call, CsrProduct::Result, product_.rows).get(), type_,
                        CUSPARSE_SPMV_CSR_ALG2, last)
            : by_matrix(library_.handle(), plain, plain, one.data(), csr(call).get(),
                        matrix(call, CsrProduct::Dense, product_.columns).get(), zero.data(),
                        matrix(call, CsrProduct::Result, product_.rows).get(), type_,
                        CUSPARSE_SPMM_CSR_ALG3, last));
  }

  const Cusparse& library_;
  CsrProduct product_;
  cudaDataType type_;
};

}  // namespace

void emit_csr_product(const Planner& planner, const CsrProduct& product,
                      const std::array<Value, 5>& operands) {
  check_vendor_size("indptr", product.rows);
  check_vendor_size("data", product.entries);
  check_vendor_size("b", std::max(product.columns, product.dense_columns));
  Capture step = capture_with_eigen<csr_product_reference>(planner);
  for (size_t i = 0; i < CsrProduct::Result; ++i) step.read(operands[i]);
  step.write(operands[CsrProduct::Result]).name("product").config(product).emit<CsrRecorder>();
}

}  // namespace heddle::plugins
