heddle_layer(plan
  block_types.cpp builder.cpp builder_append.cpp builder_map.cpp builder_probe.cpp code.cpp
  compile.cpp diff.cpp
  flatten.cpp fuse.cpp infer.cpp infer_branch.cpp infer_delay.cpp infer_known.cpp infer_loop.cpp
  map_step.cpp narrow.cpp order.cpp place.cpp planner.cpp prune.cpp report.cpp reside.cpp
  schedule.cpp second_pass.cpp sequence.cpp spelling.cpp stamp.cpp step_checks.cpp tile.cpp
  USES patch catalog)
heddle_embed(heddle_plan scan.cu)
