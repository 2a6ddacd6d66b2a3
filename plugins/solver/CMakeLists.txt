include(../common/Vendor.cmake)
heddle_vendor_plugin(solver plugin.cpp lapack.cpp
  HEADERS cublas_v2.h cusolverDn.h REFERENCE lapack_reference.cpp)
