# heddle_layer(<name> <source>... [USES <layer>...])
# A layer sees its own folder and those of the layers that it uses, through a folder of links, so
# that a forbidden include does not compile.
function(heddle_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES")
  add_library(heddle_${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  set(root ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${root})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/${name} SYMBOLIC RESULT failed)
  if(failed)  # Windows makes links only for some users.
    set(root ${PROJECT_SOURCE_DIR}/runtime)
  endif()
  target_include_directories(heddle_${name} PUBLIC ${root})
  list(TRANSFORM arg_USES PREPEND heddle_)
  target_link_libraries(heddle_${name} PUBLIC ${arg_USES})
endfunction()

heddle_add_subfolders()
