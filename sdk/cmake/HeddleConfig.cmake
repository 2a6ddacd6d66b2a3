# find_package(Heddle) gives Heddle::runtime for hosts, Heddle::sdk and heddle_add_plugin() for
# plugins, and the command as Heddle::cli.
include(${CMAKE_CURRENT_LIST_DIR}/HeddleTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/HeddlePlugin.cmake)
