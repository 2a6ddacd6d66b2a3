#include "../checks.hpp"
#include "../subject.hpp"

namespace heddle::harness {
namespace {

Example captured_example(Subject& subject) {
  Example example = subject.example();
  if (!subject.planner().has_step("kind", "capture")) throw skip("it records no library calls");
  if (!subject.job().has_gpu()) throw skip("it needs a GPU");
  return example;
}

}  // namespace

// The engine itself refuses a recording that waits, allocates or is empty.
Verdict capture_clean(Subject& subject) {
  const Example example = captured_example(subject);
  subject.runner().run(example, subject.seed());
  return pass();
}

Verdict capture_replay(Subject& subject) {
  const Example example = captured_example(subject);
  const bool repeatable = !subject.planner().has_step("repeatable", "false");
  // Only the buffers change after the recording: a new value would record it again.
  Example buffers = example;
  std::erase_if(buffers.arguments, [](const Argument& each) { return each.is_knob(); });
  const auto result_on = [&](Trial& trial) {
    trial.run(example, subject.seed());
    trial.set_inputs(buffers, subject.seed() + 1);
    trial.commit();
    return trial.run();
  };
  const Outputs replayed = result_on(subject.runner());
  const Outputs direct = result_on(subject.runner(HEDDLE_ENGINE_STEP_BY_STEP));
  const std::string how = difference(replayed, direct, repeatable ? 1e-6 : 1e-3);
  if (how.empty()) return pass();
  return fail("replayed on new data, unlike when called directly, " + how +
              ". Work that is done on the host, or sent to another stream, is not recorded");
}

Verdict capture_nodes(Subject& subject) {
  const Example example = captured_example(subject);
  // Two other engines hold the same inputs at other addresses. Moving between those records the
  // block again, and the driver takes the new recording only if it has the old one's nodes.
  Trial trial(subject.job(), subject.job().device);
  trial.run(example, subject.seed());
  const std::array lenders = {&subject.runner(), &subject.runner(HEDDLE_ENGINE_NO_REUSE)};
  for (Trial* lender : lenders) lender->run(example, subject.seed(), Surroundings::Echoes);
  uint32_t levels = 0;
  for (size_t move = 0; move < 4; ++move) {
    for (const Argument& each : example.arguments) {
      if (!each.is_input() || each.is_knob() || each.layout.counted) continue;
      const host::View view = lenders[move % 2]->engine().view(echo_of(each.port).c_str());
      trial.engine().bind(each.port.c_str(), view.data.layout, view.data.address);
    }
    levels |= trial.commit();
    trial.run();
  }
  if ((levels & HEDDLE_LEVEL_COLD) != 0) {
    return fail(
        "recorded again with the same settings and sizes, it has other nodes, so each new "
        "address or value rebuilds the whole graph");
  }
  return (levels & HEDDLE_LEVEL_RECAPTURE) != 0 ? pass() : skip("no input's address is recorded");
}

}  // namespace heddle::harness
