include(../common/Vendor.cmake)
heddle_vendor_plugin(sparse plugin.cpp csr_product.cpp
  HEADERS cusparse.h REFERENCE csr_product_reference.cpp)
