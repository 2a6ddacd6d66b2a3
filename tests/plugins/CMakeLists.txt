heddle_test(expr_parser expr_parser_test.cpp LINK heddle_math_language)
heddle_add_subfolders()

heddle_add_plugin(faulty_capture faulty_capture.cpp)
target_link_libraries(faulty_capture PRIVATE heddle_cuda_headers)
set_target_properties(faulty_capture PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/faulty-capture)
