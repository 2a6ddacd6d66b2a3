heddle_layer(device
  call.cpp guard_bands.cpp interpreter.cpp
  cpu/cpu_device.cpp
  cuda/capture.cpp cuda/context.cpp cuda/cuda_device.cpp cuda/function.cpp cuda/graph.cpp
  cuda/interop.cpp cuda/pool.cpp cuda/probe.cpp cuda/transfer.cpp
  USES jit)
target_link_libraries(heddle_device PRIVATE heddle_cuda_headers)
