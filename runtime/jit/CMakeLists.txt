heddle_layer(jit
  chunk_writer.cpp compiler.cpp disk_cache.cpp flat_writer.cpp host_compiler.cpp
  loop_writer.cpp map_writer.cpp nvrtc.cpp source.cpp tile_writer.cpp
  USES plan)
target_link_libraries(heddle_jit PRIVATE heddle_cuda_headers)

set(prelude scalars.h vectors.h math.h random.h element.h reader.h writer.h)
list(TRANSFORM prelude PREPEND ${PROJECT_SOURCE_DIR}/sdk/prelude/)
heddle_embed(heddle_jit ${prelude}
  kernel/chunks.h kernel/reductions.h kernel/resident.h kernel/stencils.h kernel/tiles.h)
