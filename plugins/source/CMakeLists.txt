# The parsers need no host, so that tests and fuzzers can link them.
add_library(heddle_source_parsers OBJECT behaviour.cpp declarations.cpp map_source.cpp preprocess.cpp
            signature.cpp tokens.cpp)
target_link_libraries(heddle_source_parsers PUBLIC Heddle::sdk)
target_include_directories(heddle_source_parsers INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_compile_options(heddle_source_parsers PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)

heddle_shipped_plugin(source plugin.cpp program.cpp)
target_link_libraries(heddle_plugin_source PRIVATE heddle_source_parsers)
