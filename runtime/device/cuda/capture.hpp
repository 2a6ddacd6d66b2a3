// Capture steps: the handles and plans that they prepare, and the child graphs that they record.
#pragma once

#include <deque>
#include <mutex>

#include "device/cuda/context.hpp"
#include "device/device.hpp"

namespace heddle::device::cuda {

class Capturer {
 public:
  explicit Capturer(ContextPtr context) : context_(std::move(context)) {}

  bool prepare(const plan::Plan& plan, const plan::Step& step, BoundStep& bound, bool may_wait);
  bool record(Program& program, bool may_wait);
  // With no capture: the library works on `stream` at once.
  void call_directly(const plan::Plan& plan, const plan::Step& step, BoundStep& bound,
                     CUstream stream);
  void forget_plugins_outside(const Catalog& catalog);

  static CUgraph recording_of(const BoundStep& bound) {
    return static_cast<CUgraph>(bound.recording.get());
  }

 private:
  struct Prepared;

  std::shared_ptr<Prepared> make_prepared(const plan::Plan& plan, const plan::Step& step,
                                          BoundStep& bound);
  bool record_list(Program& program, const plan::StepList& list, bool in_region, bool may_wait);
  void record_step(const plan::Plan& plan, const plan::Step& step, BoundStep& bound,
                   bool in_region);
  void send(const plan::Plan& plan, const plan::Step& step, BoundStep& bound, CUstream stream);
  void inspect(CUgraph graph, bool in_region) const;

  ContextPtr context_;
  // Library handles are not safe for two threads, so a plugin's callbacks take turns.
  std::shared_ptr<std::recursive_mutex> turn_ = std::make_shared<std::recursive_mutex>();
  Handle<CUstream> stream_;
  TextMap<std::weak_ptr<void>> objects_;
  TextMap<std::weak_ptr<Prepared>> prepared_;
  std::deque<std::shared_ptr<Prepared>> recent_;  // So that going back to a size plans nothing.
};

}  // namespace heddle::device::cuda
