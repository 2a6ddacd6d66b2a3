heddle_layer(plan
  card.cpp compile.cpp diff.cpp explain.cpp report.cpp
  ir/axes.cpp ir/code.cpp ir/index_map.cpp ir/print.cpp ir/verify.cpp
  flatten/block_types.cpp flatten/flatten.cpp flatten/sequence.cpp flatten/spelling.cpp
  lower/argument_types.cpp
  lower/body_text.cpp lower/builder.cpp lower/builder_append.cpp lower/builder_map.cpp
  lower/builder_move.cpp lower/builder_probe.cpp lower/infer.cpp lower/infer_branch.cpp
  lower/infer_delay.cpp lower/infer_known.cpp lower/infer_loop.cpp lower/planner.cpp
  lower/register_loop.cpp lower/step_checks.cpp
  simplify/dimensions.cpp simplify/narrow.cpp simplify/prune.cpp
  partition/demands.cpp partition/forms.cpp partition/groups.cpp partition/partition.cpp
  partition/pass_on.cpp partition/tasks.cpp partition/weights.cpp
  kernel/adjoining.cpp kernel/evaluator.cpp kernel/form_loops.cpp kernel/form_rows.cpp
  kernel/form_tiles.cpp
  kernel/kernel_step.cpp kernel/launch.cpp kernel/readers.cpp kernel/resident.cpp kernel/tree_builder.cpp
  memory/pack.cpp memory/place.cpp memory/schedule.cpp memory/scopes.cpp
  assemble/order.cpp assemble/second_pass.cpp assemble/stamp.cpp
  USES patch catalog)
heddle_embed(heddle_plan lower/argument_types.cu lower/scan.cu)
