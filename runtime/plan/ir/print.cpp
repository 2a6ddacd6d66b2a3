#include "plan/ir/print.hpp"

#include "plan/ir/axes.hpp"

namespace heddle::plan {
namespace {

using std::to_string;

template <class Items, class Spell>
std::string list(const Items& items, Spell spell) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ", ") + spell(item);
  return text;
}

std::string name_of(ValueId id) { return "%" + to_string(id); }

class Printer {
 public:
  explicit Printer(const Graph& graph) : graph_(graph) {}

  // A small extent is a number, and any other has its dimension's name.
  std::string dimension(DimId id) {
    const Dimension& dim = graph_.dimensions[id];
    if (dim.is_small) return to_string(dim.extent);
    return "d" + to_string(dims_.emplace(id, dims_.size()).first->second) + "=" +
           to_string(dim.extent);
  }

  std::string typed(ValueId id) {
    const Value& value = graph_.values[id];
    const bool has_dims = id < graph_.value_dims.size() && !graph_.value_dims[id].empty();
    return name_of(id) + ": " +
           (has_dims
                ? value.type.name() + " [" +
                      list(graph_.value_dims[id], [&](DimId dim) { return dimension(dim); }) + "]"
                : Layout{value.type, value.shape}.text());
  }

  std::string leaves() {
    constexpr std::array origins = {"parameter", "condition", "constant", "input",
                                    "status",    "probe",     "ticket",   "",
                                    "undefined", "start",     "view of "};
    std::string text;
    for (ValueId id = 1; id < graph_.values.size(); ++id) {
      const Value& value = graph_.values[id];
      if (value.origin == Origin::Computed || (!graph_.live.empty() && !graph_.live[id])) continue;
      text += typed(id) + " = " + origins.at(static_cast<size_t>(value.origin));
      if (value.origin == Origin::View)
        text += name_of(value.index) + " at byte " + to_string(value.offset);
      if (value.origin == Origin::Input) text += " " + path(graph_.inputs[value.index].block);
      if (value.origin == Origin::Parameter && !graph_.parameters[value.index].key.empty())
        text += " " + in_quotes(graph_.parameters[value.index].key);
      text += "\n";
    }
    return text;
  }

  std::string node(NodeId id) {
    constexpr std::array kinds = {"map",  "move",    "join",   "iterate",
                                  "step", "declare", "branch", "loop"};
    const Node& node = graph_.nodes[id];
    std::string text = list(node.definitions, [&](const Definition& each) {
      return typed(each.value) + (each.tied != 0 ? " from " + name_of(each.tied) : "");
    });
    text += std::string(" = ") + kinds.at(static_cast<size_t>(node.kind)) + " " + path(node.block) +
            "(" + list(node.uses, [&](const Use& each) { return use(node, each); }) + ")";
    if (node.reduces()) {
      constexpr std::array ways = {" sum", " product", " min", " max", " argmin", " argmax"};
      text += ways.at(node.definitions[0].reduce) + std::string(" along");
      for (size_t axis = 0; axis < node.domain.rank(); ++axis)
        text += has_axis(node.axes, axis) ? " " + to_string(axis) : "";
    }
    if (node.kind == NodeKind::Join) text += " along " + to_string(node.axes);
    if (node.count != 0) text += " rows " + name_of(node.count);
    if (!node.guard.empty()) text += " if " + list(node.guard, name_of);
    for (const Body& body : node.bodies)
      text += " {scope " + to_string(body.scope) + ": " + list(body.starts, name_of) + " -> " +
              list(body.results, name_of) + "}";
    return text + (node.scope != 0 ? " in scope " + to_string(node.scope) : "");
  }

  std::string sequence(const Sequence& sequence, std::span<const Storage> storage,
                       const std::string& indent) {
    constexpr std::array kinds = {"inline  ", "register", "row     ", "tile    ", "global  "};
    std::string text;
    for (const Task& task : sequence.tasks) {
      text += indent + title(task) + "\n";
      for (const NodeId id : task.members)
        text +=
            indent + "  " + kinds.at(static_cast<size_t>(storage[id].kind)) + " " + node(id) + "\n";
      for (const Sequence& body : task.bodies)
        text += this->sequence(body, storage, indent + "    ");
    }
    return text;
  }

 private:
  std::string path(BlockId block) const {
    return in_quotes(block == no_block ? "" : graph_.patch->blocks[block].site.path);
  }

  std::string title(const Task& task) {
    if (!graph_.nodes[task.lead].is_generated()) return "step";
    const Space& space = task.space;
    const auto axes = [&](size_t first, size_t last) {
      return "[" +
             list(space.axes.slice(first, last),
                  [&](const Space::Axis& axis) { return dimension(axis.dim); }) +
             "]";
    };
    std::string text = "kernel over " + axes(0, space.axes.size());
    if (space.has_row()) text += ", by rows " + axes(space.row_first, space.row_last);
    if (const auto spell = [](uint32_t each) { return to_string(each); }; task.tiling)
      text += ", by tiles [" + list(task.tiling->shape.size, spell) + "] with a rim of [" +
              list(task.tiling->halo, spell) + "]";
    return text;
  }

  static std::string movement(const Movement& movement) {
    constexpr std::array kinds = {"", " reshaped", " as lanes", " as vectors"};
    constexpr std::array rules = {"",         " rolled",  "",           " filled",
                                  " clamped", " wrapped", " reflected", " mirrored"};
    const IndexMap& map = movement.map;
    if (map.kind != IndexMap::Kind::Axes) return kinds.at(static_cast<size_t>(map.kind));
    size_t next = 0;
    return "[" +
           list(map.axes,
                [&](IndexMap::Axis axis) {
                  const int64_t step = movement.steps[next];
                  const int64_t offset = movement.offsets[next++];
                  if (axis.follows == IndexMap::no_axis) return to_string(offset);
                  return (step != 1 ? to_string(step) + " * " : "") + "i" +
                         to_string(axis.follows) +
                         (offset != 0 ? (offset > 0 ? " + " : " - ") + to_string(std::abs(offset))
                                      : "") +
                         rules.at(axis.rule);
                }) +
           "]";
  }

  static std::string use(const Node& node, const Use& use) {
    std::string text = name_of(use.value);
    if (use.access == Access::Moved && node.movement) text += movement(*node.movement);
    if (use.access == Access::Gather) text += " anywhere";
    if (use.access == Access::Stencil) text += " around";
    if (use.reach.known)
      text += " [" + list(use.reach.along, [](uint32_t each) { return to_string(each); }) + "]";
    return text;
  }

  const Graph& graph_;
  std::unordered_map<DimId, size_t> dims_;
};

std::string print_steps(const Plan& plan, const StepList& steps, const std::string& indent) {
  const auto numbers = [](const char* word, const std::vector<uint32_t>& all) {
    return all.empty() ? "" : word + list(all, [](uint32_t each) { return to_string(each); });
  };
  std::string text;
  for (const uint32_t index : steps) {
    const Step& step = plan.steps[index];
    text += indent + "step " + to_string(index) + ": " + name_of(step.kind) + " " +
            in_quotes(plan.key(step)) + numbers("; reads ", step.reads) +
            numbers("; writes ", step.writes) + numbers("; after ", step.after) + "\n";
    for (const StepList& body : step.bodies) text += print_steps(plan, body, indent + "  ");
  }
  return text;
}

}  // namespace

std::string print(const Graph& graph) {
  Printer printer(graph);
  std::string text = printer.leaves();
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    if (graph.live.empty() || graph.nodes[id].live) text += printer.node(id) + "\n";
  }
  for (const auto& [name, wire] : graph.outputs)
    text += "output " + in_quotes(name) + " = " + name_of(wire.data) + "\n";
  return text;
}

std::string print(const Graph& graph, const Partition& partition) {
  Printer printer(graph);
  const std::string leaves = printer.leaves();
  return leaves + printer.sequence(partition.frame, partition.storage, "");
}

std::string print(const Plan& plan) {
  std::string text;
  for (size_t index = 0; index < plan.buffers.size(); ++index) {
    const Buffer& buffer = plan.buffers[index];
    text +=
        "buffer " + to_string(index) + ": " + name_of(buffer.kind) + ", " + size_text(buffer.bytes);
    if (buffer.allocation != none)
      text += ", at " + to_string(buffer.offset) + " in allocation " + to_string(buffer.allocation);
    text += "\n";
  }
  return text + print_steps(plan, plan.root, "");
}

}  // namespace heddle::plan
