heddle_shipped_plugin(random plugin.cpp
  distributions.cpp noise.cpp)
target_include_directories(heddle_plugin_random PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
