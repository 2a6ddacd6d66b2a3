# This folder stands alone: FetchContent's SOURCE_SUBDIR can name it.
add_library(heddle_sdk INTERFACE)
set_target_properties(heddle_sdk PROPERTIES EXPORT_NAME sdk)
add_library(Heddle::sdk ALIAS heddle_sdk)
target_include_directories(heddle_sdk INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

include(cmake/HeddlePlugin.cmake)
