include(../common/Vendor.cmake)
heddle_vendor_plugin(blas plugin.cpp gemm.cpp products.cpp vectors.cpp
  HEADERS cublas_v2.h REFERENCE gemm_reference.cpp)
