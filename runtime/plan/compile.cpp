#include "plan/ir/print.hpp"

namespace heddle::plan {

Plan compile(std::shared_ptr<const FlatPatch> patch, const Options& options, Printout* printout) {
  const auto after = [&](std::string_view pass, const auto&... made) {
    if (options.verify) verify(made...);
    if (printout != nullptr && printout->pass == pass) printout->text = print(made...);
  };
  Graph graph = lower(std::move(patch), options);
  after("lower", graph);
  prune(graph);
  narrow(graph);
  find_dimensions(graph);
  after("simplify", graph);
  Partition parts = partition(graph, options);
  schedule(parts.frame, graph);
  after("partition", graph, parts);
  Plan plan = place_buffers(graph, parts, options);
  after("allocate", plan);
  if (options.fuse && options.reside) make_resident(plan);
  order(plan);
  pack(plan, options.reuse && options.pack);
  plan.profile.level = options.profile;
  if (options.profile >= Profile::steps) stamp(plan);
  after("assemble", plan);
  if (options.limits) hold_to_card(plan, *options.limits);
  return plan;
}

}  // namespace heddle::plan
