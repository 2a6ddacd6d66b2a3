// Compares two plans, to find the cheapest way from one to the other.
#include "plan/plan.hpp"

namespace heddle::plan {
namespace {

bool is_launch(const Step& step) {
  return step.kind == StepKind::Map || step.kind == StepKind::Kernel;
}

// The driver cannot change these in a graph that exists, or says that it has and has not.
bool same_node(const Step& a, const Step& b) {
  const auto is_line = [](const Transfer& transfer) {
    return transfer.height == 1 && transfer.depth == 1;
  };
  return (a.kind == b.kind || (is_launch(a) && is_launch(b))) && a.after == b.after &&
         a.bodies == b.bodies && a.start_when.empty() == b.start_when.empty() &&
         a.condition == b.condition && a.launch.cluster == b.launch.cluster &&
         a.launch.cooperative == b.launch.cooperative && is_line(a.transfer) == is_line(b.transfer);
}

struct Before {
  const Plan& plan;
  const std::vector<Scalar>* values;

  const Scalar& value(size_t index) const {
    return values != nullptr ? (*values)[index] : plan.parameters[index].value;
  }
};

// As far as the plans can tell.
bool has_moved(const Plan& before, const Plan& after, uint32_t buffer) {
  const Buffer& old = before.buffers[buffer];
  const Buffer& now = after.buffers[buffer];
  return old.allocation != none && now.allocation != none &&
         (old.offset != now.offset ||
          before.allocations[old.allocation] != after.allocations[now.allocation]);
}

uint32_t step_levels(const Before& before, const Step& a, const Plan& after, const Step& b) {
  uint32_t levels = 0;
  const bool same_callbacks =
      a.callbacks == b.callbacks || (a.callbacks && b.callbacks && *a.callbacks == *b.callbacks);
  if (!SameCode()(a.code, b.code) ||
      (a.callbacks && b.callbacks && a.callbacks->plugin != b.callbacks->plugin)) {
    levels |= code;
  } else if (a.arguments != b.arguments || a.operands != b.operands || a.launch != b.launch ||
             a.transfer != b.transfer || a.bindings.size() != b.bindings.size() ||
             !same_callbacks) {
    levels |= warm;
  }
  for (size_t i = 0; (levels & code) == 0 && i < std::min(a.bindings.size(), b.bindings.size());
       ++i) {
    const Binding& old = a.bindings[i];
    const Binding& now = b.bindings[i];
    if (old.kind != Binding::Kind::Parameter || now.kind != Binding::Kind::Parameter) {
      const bool differs = old != now || (now.kind == Binding::Kind::Address &&
                                          has_moved(before.plan, after, now.index));
      levels |= differs ? warm : 0U;
    } else if (const Parameter& value = after.parameters[now.index];
               value.source <= Parameter::Source::Value && value.value != before.value(old.index)) {
      levels |= value.source == Parameter::Source::Value || levels == 0 ? hot : 0U;
    }
  }
  return b.kind == StepKind::Capture && levels != 0 ? recapture : levels;
}

// Values that feed a step whose code has changed are not seen step by step.
bool values_differ(const Before& before, const Plan& after) {
  std::unordered_map<std::string_view, const Scalar*> old;
  for (size_t i = 0; i < before.plan.parameters.size(); ++i) {
    if (!before.plan.parameters[i].key.empty())
      old.emplace(before.plan.parameters[i].key, &before.value(i));
  }
  return std::ranges::any_of(after.parameters, [&](const Parameter& parameter) {
    const auto found = parameter.source == Parameter::Source::Value && !parameter.shapes_plan
                           ? old.find(parameter.key)
                           : old.end();
    return found != old.end() && found->second->type == parameter.value.type &&
           *found->second != parameter.value;
  });
}

}  // namespace

bool same_structure(const Plan& a, const Plan& b) {
  return a.root == b.root && std::ranges::equal(a.steps, b.steps, same_node);
}

void share_code(const Plan& before, Plan& after) {
  for (size_t i = 0; i < std::min(before.steps.size(), after.steps.size()); ++i) {
    if (SameCode()(before.steps[i].code, after.steps[i].code))
      after.steps[i].code = before.steps[i].code;
  }
}

uint32_t levels_between(const Plan& before, const std::vector<Scalar>* values, const Plan& after) {
  if (!same_structure(before, after)) return cold;
  uint32_t levels = 0;
  for (size_t i = 0; i < after.steps.size(); ++i)
    levels |= step_levels({before, values}, before.steps[i], after, after.steps[i]);
  if ((levels & code) != 0) return levels | (values_differ({before, values}, after) ? hot : 0U);
  for (size_t i = 0; i < std::min(before.buffers.size(), after.buffers.size()); ++i) {
    const Buffer& old = before.buffers[i];
    const Buffer& now = after.buffers[i];
    if (old.bytes != now.bytes) {
      levels |= warm;
    } else if (old.contents && now.contents && old.contents != now.contents &&
               *old.contents != *now.contents) {
      levels |= hot;
    }
  }
  return levels;
}

}  // namespace heddle::plan
