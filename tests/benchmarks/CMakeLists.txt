foreach(name edits frames start)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE heddle ${CMAKE_DL_LIBS})
endforeach()

# Its hand-made graphs call the libraries directly, so it alone links them.
if(TARGET CUDA::cublas AND TARGET CUDA::cufft AND TARGET CUDA::cudart AND NOT CMAKE_CROSSCOMPILING)
  add_executable(bench_capture capture.cpp)
  target_link_libraries(bench_capture PRIVATE heddle CUDA::cublas CUDA::cufft CUDA::cudart)
endif()

add_executable(bench_soak soak.cpp)
target_link_libraries(bench_soak PRIVATE heddle ${CMAKE_DL_LIBS})
add_dependencies(bench_soak test_counter_first test_counter_second)
