// A plan with its memory, its values and its graph: what a frame runs. Changing a value or an
// address rewrites only the steps that it feeds, each once, and allocates nothing.
#pragma once

#include "device/device.hpp"

namespace heddle {

class Instance {
 public:
  // One memory for each of the plan's buffers.
  Instance(std::shared_ptr<device::Device> device, device::Program program,
           std::vector<device::MemoryPtr> memory);

  const plan::Plan& plan() const { return *program_.plan; }
  const device::Program& program() const { return program_; }
  device::Program& program() { return program_; }
  const std::vector<device::MemoryPtr>& memory() const { return memory_; }

  // The parameter of a knob or literal, if it can take this value with no new plan; else none.
  uint32_t hot_parameter(std::string_view key, const Scalar& value) const;
  bool has_parameter(std::string_view key) const { return keys_.contains(key); }
  // Of one that it has: whether it was read while planning.
  bool is_shaped_by(std::string_view key) const {
    return plan().parameters[keys_.at(key)].shapes_plan;
  }
  // Whether it is frozen into a library call.
  bool is_recorded(uint32_t parameter) const;
  void set_parameter(uint32_t parameter, const Scalar& value);
  void set_time(int64_t frame, double seconds, double delta);

  const std::vector<Scalar>& values() const { return values_; }

  // What comparing plans cannot show: an input at another address than in `before`.
  uint32_t levels_of_moved_inputs(const Instance& before) const;
  bool is_captured(uint32_t buffer) const;
  // Whether its frames may write what lies there.
  bool may_write(const std::byte* address) const;
  void set_buffer(uint32_t buffer, device::MemoryPtr memory);
  // Steps use `address` in place of the buffer's memory, until this is given null.
  void divert(uint32_t buffer, std::byte* address);
  void set_function(uint32_t step, device::FunctionPtr function);

  bool has_graph() const { return graph_ != nullptr; }
  void instantiate();
  // Takes over the graph of one with the same structure. If the driver refuses an update, it says
  // false, and `other` can go on running.
  bool take_graph(Instance& other);

  // Sends changes to the graph. Gives the old graph if the driver refused, and a new one was made.
  std::unique_ptr<device::Graph> flush();
  void launch() { graph_->launch(program_); }

 private:
  struct Feed {
    uint32_t step;
    const plan::Binding* binding;
  };

  void write(const Feed& feed);
  void rewrite(uint32_t buffer);
  void touch(uint32_t step);
  bool is_enabled(const plan::Step& step) const;

  std::shared_ptr<device::Device> device_;
  std::vector<device::MemoryPtr> memory_;
  std::vector<std::byte*> diversions_;
  device::Program program_;
  std::vector<Scalar> values_;
  std::vector<SmallVector<Feed, 2>> parameter_feeds_;
  std::vector<SmallVector<Feed, 2>> buffer_feeds_;
  std::unordered_map<std::string_view, uint32_t> keys_;
  std::vector<uint32_t> clocks_;
  std::vector<uint32_t> dirty_;
  std::vector<bool> is_dirty_;
  std::unique_ptr<device::Graph> graph_;
};

}  // namespace heddle
