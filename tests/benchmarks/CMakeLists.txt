foreach(name frames edits)
  add_executable(bench_${name} ${name}.cpp)
  target_link_libraries(bench_${name} PRIVATE heddle)
endforeach()
