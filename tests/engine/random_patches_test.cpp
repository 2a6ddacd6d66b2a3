// HEDDLE_TEST_SEED is the first seed, and HEDDLE_TEST_ROUNDS how many to try.
#include <thread>

#include "engine/random_patch.hpp"
#include "engine/rig.hpp"

using namespace heddle;
using namespace heddle::test;

namespace {

std::vector<Floats> results_of(const RandomPatch& made, const Setup& setup) {
  // An edit to a running patch that nobody waits for starts with the quick code.
  Rig rig(patch("", "", "'y': 1.0"), setup);
  rig.load_text(made.text.c_str());
  const heddle_ticket ticket = rig.commit();
  if (!setup.adjust) rig.wait(ticket);
  while (!rig.poll(ticket)) std::this_thread::yield();
  REQUIRE_MESSAGE(rig.poll(ticket)->succeeded, rig.messages());
  std::vector<Floats> results;
  for (int frame = 0; frame < 4; ++frame) {
    rig.set_value("gain", 0.9F - 0.23F * static_cast<float>(frame));
    rig.set_value("passes", (frame + 2) % 4);
    REQUIRE(rig.poll(rig.commit()));
    rig.frames();
    for (const std::string& output : made.outputs) results.push_back(rig.floats(output.c_str()));
  }
  return results;
}

}  // namespace

TEST_CASE(
    "random patches give the same bits with fusion and reuse on and off, and on both devices") {
  const char* first = std::getenv("HEDDLE_TEST_SEED");
  for (int round = 0; round < rounds(16); ++round) {
    const unsigned seed = (first != nullptr ? std::stoi(first) : 0) + round;
    const RandomPatch made = random_patch(seed);
    INFO("seed ", seed, "\n", made.text);
    constexpr uint32_t plain = HEDDLE_ENGINE_NO_FUSION | HEDDLE_ENGINE_NO_REUSE;
    const std::vector<Floats> expected = results_of(made, {.flags = plain, .device = "cpu"});
    const auto agrees = [&](uint32_t flags) {
      return std::ranges::equal(results_of(made, {flags}), expected, identical);
    };
    CHECK(agrees(0));
    CHECK(agrees(HEDDLE_ENGINE_NO_FUSION | HEDDLE_ENGINE_GUARD_BANDS));
    CHECK(agrees(HEDDLE_ENGINE_NO_REUSE | HEDDLE_ENGINE_GUARD_BANDS));
    if (!on_gpu()) continue;
    CHECK(agrees(plain));
    CHECK(agrees(HEDDLE_ENGINE_STEP_BY_STEP));
    const Folder empty;
    const auto uncached = [&](heddle_engine_options& options) {
      options.cache_folder = empty.path.c_str();
    };
    CHECK(std::ranges::equal(results_of(made, {.adjust = uncached}), expected, identical));
  }
}
