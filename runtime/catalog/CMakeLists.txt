heddle_layer(catalog
  block_context.cpp catalog.cpp describe.cpp description.cpp file_store.cpp plugin.cpp USES core)
