heddle_layer(engine
  assemble.cpp build_queue.cpp editor.cpp engine.cpp engine_commit.cpp engine_reload.cpp
  engine_reports.cpp function_cache.cpp inputs.cpp instance.cpp janitor.cpp outputs.cpp
  profiler.cpp sharing.cpp states.cpp status_words.cpp watcher.cpp
  USES device files)

add_library(heddle SHARED api/data.cpp api/edit.cpp api/engine.cpp api/graphics.cpp
  api/handles.cpp api/reports.cpp)
add_library(Heddle::runtime ALIAS heddle)
target_include_directories(heddle PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/runtime/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(heddle PUBLIC heddle_sdk PRIVATE heddle_engine)
target_compile_definitions(heddle PRIVATE HEDDLE_BUILDING_RUNTIME HEDDLE_VERSION="${PROJECT_VERSION}")
set_target_properties(heddle PROPERTIES SOVERSION 1 EXPORT_NAME runtime)
if(WIN32)  # One name from either compiler, and not heddle.pdb, which is the command's.
  set_target_properties(heddle PROPERTIES PREFIX "" PDB_NAME heddle-runtime)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_link_options(heddle PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/api/exports.map)
endif()
