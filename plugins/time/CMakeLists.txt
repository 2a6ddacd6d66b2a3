heddle_shipped_plugin(time plugin.cpp)
