# The parsers need no host, so that tests and fuzzers can link them.
add_library(heddle_ptx_parsers OBJECT cubin.cpp mangled_name.cpp ptx_body.cpp ptx_text.cpp)
target_link_libraries(heddle_ptx_parsers PUBLIC Heddle::sdk)
target_include_directories(heddle_ptx_parsers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_compile_options(heddle_ptx_parsers PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

heddle_shipped_plugin(ptx plugin.cpp draft.cpp kernel_file.cpp match.cpp)
target_link_libraries(heddle_plugin_ptx PRIVATE heddle_ptx_parsers)
