# heddle_shipped_plugin(<name> <source>... [EMBED <file>...]) makes the target heddle_plugin_<name>.
function(heddle_shipped_plugin name)
  heddle_add_plugin(heddle_plugin_${name} ${ARGN})
  set_target_properties(heddle_plugin_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${HEDDLE_PLUGIN_OUTPUT_DIRECTORY})
  target_compile_definitions(heddle_plugin_${name} PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
  add_dependencies(heddle_plugins heddle_plugin_${name})
endfunction()

add_custom_target(heddle_plugins)
heddle_add_subfolders()
