// A plan as JSON. docs/reports.md gives the fields.
#include "plan/plan.hpp"

namespace heddle::plan {
namespace {

const char* code_kind_name(Code::Kind kind) {
  return kind == Code::Kind::Ptx ? "ptx" : kind == Code::Kind::Cubin ? "cubin" : "cuda";
}

Json steps_to_json(const Plan& plan, const StepList& list) {
  return Json::array_of(list, [&](uint32_t index) {
    const Step& step = plan.steps[index];
    const auto body = [&](const StepList& steps) { return steps_to_json(plan, steps); };
    return Json::object(
        {{"id", index},
         {"key", plan.key(step)},
         {"kind", name_of(step.kind)},
         {"code", step.kind == StepKind::Kernel ? Json(code_kind_name(step.code->kind)) : Json()},
         {"blocks",
          Json::array_of(step.blocks, [&](BlockId block) { return plan.site(block).path; })},
         {"after", Json::array_of(step.after)},
         {"reads", Json::array_of(step.reads)},
         {"writes", Json::array_of(step.writes)},
         {"repeatable", step.repeatable},
         {"start_only", !step.start_when.empty()},
         {"second_pass", step.is_second_pass},
         {"resident", step.code && step.code->loop},
         {"shape", step.kind == StepKind::Map ? Json::array_of(step.domain) : Json()},
         {"bodies", step.bodies.empty() ? Json() : Json::array_of(step.bodies, body)}});
  });
}

// Through the ports of groups, to the block that makes the value.
Json link_to_json(const FlatPatch& patch, const FlatPort& port) {
  Json json = Json::object({{"port", port.name}});
  const FlatPort* last = &port;
  while (last->json.is_string() && patch.blocks[last->links[0].block].kind == BlockKind::Forward) {
    const FlatBlock& forward = patch.blocks[last->links[0].block];
    if (forward.ports.empty()) return json;
    last = forward.ports.data();
  }
  if (!last->json.is_string()) return json;
  const FlatBlock& source = patch.blocks[last->links[0].block];
  json.set("block", source.site.path);
  const std::string& output = last->links[0].output;
  json.set("output", source.kind == BlockKind::Given ? source.name
                     : output.empty()                ? "out"
                                                     : output);
  return json;
}

// A view or a clock has no step, and is used if a block that reads it is.
std::vector<bool> used_blocks(const Plan& plan) {
  std::vector<bool> used(plan.blocks.size());
  std::vector<const std::vector<FlatPort>*> pending = {&plan.patch->root.outputs};
  const auto use = [&](BlockId id) {
    if (id == no_block || used[id]) return;
    used[id] = true;
    pending.push_back(&plan.patch->blocks[id].ports);
  };
  for (BlockId id = 0; id < plan.blocks.size(); ++id) use(plan.blocks[id].used ? id : no_block);
  while (!pending.empty()) {
    const std::vector<FlatPort>& ports = *pending.back();
    pending.pop_back();
    for (const FlatPort& port : ports) {
      for (const Link& link : port.links) use(link.block);
    }
  }
  return used;
}

Json blocks_to_json(const Plan& plan) {
  const std::vector<bool> all_used = used_blocks(plan);
  Json list = Json::array();
  const FlatPatch& patch = *plan.patch;
  for (BlockId id = 0; id < patch.blocks.size(); ++id) {
    const FlatBlock& block = patch.blocks[id];
    if (!block.is_written()) continue;
    Json inputs = Json::array();
    for (size_t i = 0; i < block.ports.size(); ++i) {
      inputs.push(link_to_json(patch, block.kind == BlockKind::Group
                                          ? patch.blocks[id + 1 + i].ports[0]
                                          : block.ports[i]));
    }
    Json outputs = Json::array();
    for (const auto& [name, layout] : plan.blocks[id].outputs)
      outputs.push(to_json(layout, Json::object({{"port", name}})));
    for (const auto& [name, forward] : block.forwards) {
      outputs.push(to_json(plan.blocks[forward].outputs[0].second, Json::object({{"port", name}})));
    }
    const bool used = std::any_of(all_used.begin() + id,
                                  all_used.begin() + std::max(id + 1, block.end), std::identity());
    list.push(Json::object({{"path", block.site.path},
                            {"type", block.site.json["type"].text()},
                            {"used", used},
                            {"inputs", inputs},
                            {"outputs", outputs}}));
  }
  return list;
}

}  // namespace

const char* name_of(StepKind kind) {
  constexpr std::array kinds = {"map", "kernel", "capture", "copy", "fill", "branch", "loop"};
  return kinds.at(static_cast<size_t>(kind));
}

const char* name_of(Buffer::Kind kind) {
  constexpr std::array kinds = {"temporary", "input",  "constant", "state",
                                "tickets",   "status", "profile"};
  return kinds.at(static_cast<size_t>(kind));
}

std::string Plan::label(const Step& step) const {
  std::string text;
  for (const BlockId block : step.blocks) text += (text.empty() ? "" : ", ") + site(block).path;
  return text.empty() ? step.name : text;
}

std::string Plan::within(const Step& step) const {
  const auto is_sibling = [&](const Step& other) {
    return other.blocks == step.blocks && !other.is_second_pass && !other.is_stamp;
  };
  if (std::ranges::count_if(steps, is_sibling) < 2) return {};
  if (!step.name.empty()) return "in the step " + in_quotes(step.name) + ", ";
  const auto before = std::count_if(steps.data(), &step, is_sibling);
  return "in step " + std::to_string(before + 1) + " (a " + name_of(step.kind) + "), ";
}

Json to_json(const Layout& layout, Json fields) {
  fields.set("type", layout.type.name());
  fields.set("shape", Json::array_of(layout.shape));
  fields.set("counted", layout.counted);
  return fields;
}

uint64_t Plan::device_bytes() const {
  uint64_t bytes = 0;
  for (const Allocation& allocation : allocations) bytes += allocation.bytes;
  for (const Buffer& buffer : buffers) {
    if (buffer.allocation == none && buffer.kind != Buffer::Kind::Status) bytes += buffer.bytes;
  }
  return bytes;
}

Json to_json(const Plan& plan) {
  const auto launches = std::ranges::count_if(plan.steps, [](const Step& step) {
    return step.kind <= StepKind::Capture && step.start_when.empty() && !step.is_second_pass &&
           !step.is_stamp;
  });
  const auto input = [&](const Input& each) {
    return to_json(each.layout, Json::object({{"name", plan.site(each.block).path}}));
  };
  const auto output = [](const Output& each) {
    return to_json(each.layout, Json::object({{"name", each.name}, {"buffer", each.data.buffer}}));
  };
  const auto buffer = [&](const Buffer& each) {
    Json json = Json::object({{"kind", name_of(each.kind)},
                              {"name", plan.site(each.block).path},
                              {"bytes", each.bytes}});
    if (each.allocation == none) return json;
    json.set("allocation", each.allocation);
    json.set("offset", each.offset);
    return json;
  };
  const auto stored = [&](const StoredValue& each) {
    return to_json(each.layout, Json::object({{"block", plan.site(each.block).path},
                                              {"why", explain(plan, each)}}));
  };
  return Json::object({{"launches", launches},
                       {"bytes", plan.device_bytes()},
                       {"steps", steps_to_json(plan, plan.root)},
                       {"inputs", Json::array_of(plan.inputs, input)},
                       {"outputs", Json::array_of(plan.outputs, output)},
                       {"blocks", blocks_to_json(plan)},
                       {"buffers", Json::array_of(plan.buffers, buffer)},
                       {"stored", Json::array_of(plan.stored, stored)}});
}

}  // namespace heddle::plan
