heddle_layer(core convert.cpp disk.cpp USES sdk)
target_link_libraries(heddle_core PUBLIC Threads::Threads)
