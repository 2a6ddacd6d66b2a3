#include "plan/ir/print.hpp"

namespace heddle::plan {
namespace {

void require(bool holds, const char* what, const char* of, size_t number) {
  if (!holds) {
    throw Error(std::string("the planner's own check failed: ") + of + " " +
                std::to_string(number) + " " + what + ". Please report this patch");
  }
}

void verify_dims(const Graph& graph, const Dims& dims, const Shape& shape, NodeId id) {
  require(dims.size() == shape.rank(), "has dimensions of another rank", "node", id);
  for (size_t axis = 0; axis < dims.size(); ++axis)
    require(graph.dimensions[dims[axis]].extent == shape[axis], "has a dimension of another extent",
            "node", id);
}

void verify_node(const Graph& graph, NodeId id) {
  const Node& node = graph.nodes[id];
  for_each_read(node, [&](ValueId read, Access access) {
    require(read != 0 && read < graph.values.size(), "reads no value", "node", id);
    require(graph.producer(read) == none || graph.producer(read) < id, "reads what is made later",
            "node", id);
    require(graph.live.empty() || graph.live[read], "reads what was pruned", "node", id);
    if (access == Access::Element && node.kind == NodeKind::Map)
      require(broadcast(graph.values[read].shape, node.domain) == node.domain,
              "reads outside its domain", "node", id);
  });
  for (const Definition& definition : node.definitions) {
    require(graph.producer(definition.value) == id, "does not own its result", "node", id);
    if (!graph.dimensions.empty())
      verify_dims(graph, graph.value_dims[definition.value], graph.values[definition.value].shape,
                  id);
  }
  for (const Body& body : node.bodies)
    require(body.results.size() == node.definitions.size(), "has a body with other results", "node",
            id);
  if (!graph.dimensions.empty() && node.is_generated())
    verify_dims(graph, graph.domain_dims[id], node.domain, id);
}

void verify_reads(const Graph& graph, const Task& task, NodeId id) {
  const auto is_at_hand = [&](ValueId value) {
    const ValueId root = graph.root(value);
    const bool is_carried = graph.values[value].origin == Origin::Stored &&
                            graph.values[value].scope != graph.nodes[task.roots[0].node].scope;
    return !graph.values[value].in_memory() || is_carried ||
           std::ranges::count(task.reads, root, &Read::root) > 0 ||
           (root == value && std::ranges::binary_search(task.members, graph.producer(value)));
  };
  for_each_read(
      graph.nodes[id],
      [&](ValueId read, Access) {
        require(is_at_hand(read), "needs what its task neither reads nor computes", "node", id);
      },
      false);
}

void verify_sequence(const Graph& graph, const Sequence& sequence, std::vector<bool>& stored) {
  const auto is_ready = [&](ValueId id) {
    return graph.producer(id) == none || stored[graph.root(id)];
  };
  for (const Task& task : sequence.tasks) {
    for (const Read& read : task.reads)
      require(is_ready(read.root), "is read before it is stored", "value", read.root);
    for (const NodeId id : task.members) verify_reads(graph, task, id);
    for (const Sequence& body : task.bodies) verify_sequence(graph, body, stored);
    for (const Definition& write : task.writes) {
      require(!stored[write.value], "is stored twice", "value", write.value);
      stored[write.value] = true;
    }
  }
  for (const ValueId result : sequence.results)
    require(is_ready(result), "is never stored", "value", result);
}

}  // namespace

void verify(const Graph& graph) {
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    if (graph.live.empty() || graph.nodes[id].live) verify_node(graph, id);
  }
}

void verify(const Graph& graph, const Partition& partition) {
  std::vector<bool> stored(graph.values.size());
  verify_sequence(graph, partition.frame, stored);
}

void verify(const Plan& plan) {
  for (size_t index = 0; index < plan.buffers.size(); ++index) {
    const Buffer& buffer = plan.buffers[index];
    if (buffer.allocation == none || buffer.bytes == 0) continue;
    const auto [bytes, zeroed] = plan.allocations[buffer.allocation];
    const uint64_t end = buffer.offset + buffer.bytes;
    require(buffer.kind == Buffer::Kind::Tickets ? end <= zeroed
                                                 : buffer.offset >= zeroed && end <= bytes,
            "lies outside its part of an allocation", "buffer", index);
  }
  for (size_t index = 0; index < plan.steps.size(); ++index) {
    const Step& step = plan.steps[index];
    for (const Binding& binding : step.bindings) {
      const bool is_address = binding.kind == Binding::Kind::Address;
      require(
          binding.at + (is_address ? sizeof(void*) : binding.type.size()) <= step.arguments.size(),
          "binds outside its arguments", "step", index);
      require(!is_address || (binding.index < plan.buffers.size() &&
                              binding.offset <= plan.buffers[binding.index].bytes),
              "points outside a buffer", "step", index);
    }
    if (step.kind == StepKind::Map && !step.code->loop)
      require(step.arguments.size() == step.code->fusions[0].signature.bytes(),
              "does not fill its signature", "step", index);
  }
}

}  // namespace heddle::plan
