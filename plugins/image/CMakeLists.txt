heddle_shipped_plugin(image plugin.cpp
  conversions.cpp drawing.cpp sampling.cpp)
target_include_directories(heddle_plugin_image PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
