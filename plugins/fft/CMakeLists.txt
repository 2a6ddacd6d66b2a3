include(../common/Vendor.cmake)
heddle_vendor_plugin(fft plugin.cpp
  convolve.cpp dft.cpp frequencies.cpp hermitian.cpp transform.cpp transform_blocks.cpp windows.cpp
  HEADERS cufft.h REFERENCE dft_reference.cpp)
