if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

# The toolkit's stand-in for the driver lets a plugin load "the driver" where there is none.
set(driver libcuda.so.1)
if(TARGET CUDA::cuda_driver)
  set(driver ${CUDA_cuda_driver_LIBRARY})
endif()

# tests/fixtures/broken/NAME.so
function(heddle_broken_plugin name fault)
  heddle_add_plugin(broken_${name} broken.c)
  set_target_properties(broken_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fixtures/broken)
  target_compile_definitions(broken_${name} PRIVATE FAULT=${fault} ${fault}_BUILD DRIVER_STUB="${driver}")
  target_link_libraries(broken_${name} PRIVATE ${CMAKE_DL_LIBS})
  add_dependencies(broken_plugins broken_${name})
endfunction()

add_custom_target(broken_plugins)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS faults.h)
file(STRINGS faults.h faults REGEX "^  [A-Z_]+,$")
foreach(line IN LISTS faults)
  string(REGEX MATCH "[A-Z_]+" fault ${line})
  string(TOLOWER ${fault} name)
  heddle_broken_plugin(${name} ${fault})
endforeach()
set_target_properties(broken_unbound_symbol PROPERTIES LINK_OPTIONS LINKER:-z,lazy)
target_link_options(broken_stays_loaded PRIVATE LINKER:-z,nodelete)

# A plugin from the first release must keep loading.
heddle_broken_plugin(frozen NONE)
set_target_properties(broken_frozen PROPERTIES LINK_LIBRARIES "${CMAKE_DL_LIBS}"
  INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/tests/sdk/abi-1.0)

# What `heddle new --kernel --capture` writes, for the tests on a GPU.
set(template ${PROJECT_SOURCE_DIR}/sdk/template)
heddle_add_plugin(template_plugin ${template}/plugin.cpp ${template}/norm.cpp ${template}/reverse.cpp
                  EMBED ${template}/reverse.cu)
target_link_libraries(template_plugin PRIVATE heddle_cuda_headers)
set_target_properties(template_plugin PROPERTIES
  OUTPUT_NAME example LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fixtures)
