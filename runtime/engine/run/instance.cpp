#include "engine/run/instance.hpp"

#include "core/convert.hpp"

namespace heddle {

using plan::Binding;
using Source = plan::Parameter::Source;

Instance::Instance(std::shared_ptr<device::Device> device, device::Program program,
                   std::vector<device::MemoryPtr> memory)
    : device_(std::move(device)),
      memory_(std::move(memory)),
      diversions_(memory_.size()),
      program_(std::move(program)),
      parameter_feeds_(plan().parameters.size()),
      buffer_feeds_(plan().buffers.size()),
      is_dirty_(plan().steps.size()) {
  values_.reserve(plan().parameters.size());
  keys_.reserve(plan().parameters.size());
  for (const plan::Parameter& parameter : plan().parameters) {
    const auto index = static_cast<uint32_t>(values_.size());
    values_.push_back(parameter.value);
    if (parameter.source == Source::Value && !parameter.key.empty())
      keys_.emplace(parameter.key, index);
    if (parameter.source >= Source::Frame && parameter.source <= Source::Delta)
      clocks_.push_back(index);
  }
  for (uint32_t step = 0; step < program_.steps.size(); ++step) {
    for (const Binding& binding : plan().steps[step].bindings) {
      if (binding.kind == Binding::Kind::Condition) continue;
      write(
          (binding.kind == Binding::Kind::Address ? buffer_feeds_ : parameter_feeds_)[binding.index]
              .emplace_back(Feed{step, &binding}));
    }
  }
  dirty_.reserve(plan().steps.size());
}

void Instance::write(const Feed& feed) {
  const Binding& binding = *feed.binding;
  std::byte* const target = &program_.steps[feed.step].arguments[binding.at];
  if (binding.kind == Binding::Kind::Address) {
    const std::byte* const diverted = diversions_[binding.index];
    const std::byte* address =
        (diverted != nullptr ? diverted : memory_[binding.index]->address) + binding.offset;
    std::memcpy(target, &address, sizeof address);
  } else {
    convert_element(values_[binding.index].type, values_[binding.index].bytes.data(), binding.type,
                    target);
  }
}

void Instance::touch(uint32_t step) {
  program_.steps[step].recording = nullptr;
  if (!is_dirty_[step]) dirty_.push_back(step);
  is_dirty_[step] = true;
}

uint32_t Instance::hot_parameter(std::string_view key, const Scalar& value) const {
  const auto found = keys_.find(key);
  if (found == keys_.end()) return plan::none;
  const uint32_t index = found->second;
  if (values_[index] == value) return index;
  if (plan().parameters[index].shapes_plan || values_[index].type != value.type ||
      values_[index].weak != value.weak)
    return plan::none;
  for (const Feed& feed : parameter_feeds_[index]) {
    Scalar converted;
    if (feed.binding->must_fit && !convert_element(value.type, value.bytes.data(),
                                                   feed.binding->type, converted.bytes.data()))
      return plan::none;
  }
  return index;
}

bool Instance::is_recorded(uint32_t parameter) const {
  return std::ranges::any_of(parameter_feeds_[parameter], [&](const Feed& feed) {
    return plan().steps[feed.step].kind == plan::StepKind::Capture;
  });
}

void Instance::set_parameter(uint32_t parameter, const Scalar& value) {
  if (values_[parameter] == value) return;
  values_[parameter] = value;
  for (const Feed& feed : parameter_feeds_[parameter]) {
    write(feed);
    touch(feed.step);
  }
}

void Instance::set_time(int64_t frame, double seconds, double delta) {
  for (const uint32_t index : clocks_) {
    const Source source = plan().parameters[index].source;
    set_parameter(index, source == Source::Frame     ? Scalar::of(frame)
                         : source == Source::Seconds ? Scalar::of(seconds)
                                                     : Scalar::of(static_cast<float>(delta)));
  }
}

uint32_t Instance::levels_of_moved_inputs(const Instance& before) const {
  uint32_t levels = 0;
  for (const plan::Input& input : plan().inputs) {
    if (input.buffer >= before.memory_.size() ||
        before.memory_[input.buffer]->address == memory_[input.buffer]->address)
      continue;
    levels |= plan::warm | (is_captured(input.buffer) ? plan::recapture : 0U);
  }
  return levels;
}

bool Instance::is_captured(uint32_t buffer) const {
  return std::ranges::any_of(buffer_feeds_[buffer], [&](const Feed& feed) {
    return plan().steps[feed.step].kind == plan::StepKind::Capture;
  });
}

bool Instance::may_write(const std::byte* address) const {
  for (size_t index = 0; index < memory_.size(); ++index) {
    const plan::Buffer::Kind kind = plan().buffers[index].kind;
    if (kind == plan::Buffer::Kind::Input || kind == plan::Buffer::Kind::Constant) continue;
    const device::Memory& memory = memory_[index]->whole ? *memory_[index]->whole : *memory_[index];
    if (reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(memory.address) <
        memory.bytes)
      return true;
  }
  return false;
}

void Instance::set_buffer(uint32_t buffer, device::MemoryPtr memory) {
  const bool moved = memory_[buffer]->address != memory->address;
  memory_[buffer] = std::move(memory);
  if (moved) rewrite(buffer);
}

void Instance::divert(uint32_t buffer, std::byte* address) {
  if (std::exchange(diversions_[buffer], address) != address) rewrite(buffer);
}

void Instance::rewrite(uint32_t buffer) {
  for (const Feed& feed : buffer_feeds_[buffer]) {
    write(feed);
    touch(feed.step);
  }
}

void Instance::set_function(uint32_t step, device::FunctionPtr function) {
  program_.steps[step].function = std::move(function);
  device_->prepare(plan(), plan().steps[step], program_.steps[step], true);
  touch(step);
}

bool Instance::is_enabled(const plan::Step& step) const {
  return step.start_when.empty() || std::ranges::any_of(step.start_when, [&](uint32_t flag) {
           return values_[flag].bytes != Scalar().bytes;
         });
}

void Instance::instantiate() {
  device_->record(program_, true);
  for (uint32_t step = 0; step < program_.steps.size(); ++step)
    program_.steps[step].enabled = is_enabled(plan().steps[step]);
  graph_ = device_->instantiate(program_);
  dirty_.clear();
  is_dirty_.assign(is_dirty_.size(), false);
}

bool Instance::take_graph(Instance& other) {
  device_->record(program_, true);
  for (uint32_t step = 0; step < program_.steps.size(); ++step) {
    device::BoundStep& now = program_.steps[step];
    const device::BoundStep& old = other.program_.steps[step];
    now.enabled = is_enabled(plan().steps[step]);
    if (!other.is_dirty_[step] && now.arguments == old.arguments && now.function == old.function &&
        now.enabled == old.enabled && now.recording == old.recording &&
        plan().steps[step].launch == other.plan().steps[step].launch &&
        plan().steps[step].transfer == other.plan().steps[step].transfer) {
      continue;
    }
    other.touch(step);  // In case it has to go on.
    if (!other.graph_->update(program_, step)) return false;
  }
  graph_ = std::move(other.graph_);
  dirty_.clear();
  is_dirty_.assign(is_dirty_.size(), false);
  return true;
}

std::unique_ptr<device::Graph> Instance::flush() {
  const auto is_capture = [&](uint32_t step) {
    return plan().steps[step].kind == plan::StepKind::Capture;
  };
  if (std::ranges::any_of(dirty_, is_capture)) device_->record(program_, true);
  for (; !dirty_.empty(); dirty_.pop_back()) {
    const uint32_t step = dirty_.back();
    program_.steps[step].enabled = is_enabled(plan().steps[step]);
    if (!graph_->update(program_, step)) {
      std::unique_ptr<device::Graph> refused = std::move(graph_);
      try {
        instantiate();
      } catch (...) {
        graph_ = std::move(refused);
        throw;
      }
      return refused;
    }
    is_dirty_[step] = false;
  }
  return nullptr;
}

}  // namespace heddle
