heddle_layer(engine
  build/assemble.cpp build/builder.cpp build/check_code.cpp build/function_cache.cpp
  build/memory.cpp build/recipe.cpp
  commit/machine.cpp commit/tickets.cpp
  data/checkpoints.cpp data/data.cpp data/inputs.cpp data/outputs.cpp data/sharing.cpp
  data/states.cpp data/targets.cpp data/transfer.cpp
  document/editor.cpp document/knobs.cpp document/lineage.cpp document/patch_file.cpp
  reload/reloader.cpp reload/watcher.cpp
  report/reports.cpp
  run/instance.cpp run/janitor.cpp run/profiler.cpp run/runner.cpp run/status_words.cpp run/values.cpp
  committer.cpp engine.cpp
  USES device files)

add_library(heddle SHARED api/checkpoints.cpp api/data.cpp api/edit.cpp api/engine.cpp
  api/graphics.cpp api/handles.cpp api/reports.cpp)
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
