// A program of its own, since it replaces operator new to count this thread's allocations.
#include <map>

#include "engine/rig.hpp"

using namespace heddle;
using namespace heddle::test;

namespace {

thread_local bool counting = false;
thread_local int allocations = 0;
std::map<std::string, int> driver_calls;

int note_call(const char* function) {
  if (!std::exchange(counting, false)) return 0;
  ++driver_calls[function];
  counting = true;
  return 0;
}

}  // namespace

// Not inlined, or the compiler would see malloc meet delete.
[[gnu::noinline]] void* operator new(size_t bytes) {
  allocations += counting ? 1 : 0;
  if (void* memory = std::malloc(std::max<size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  return std::malloc(bytes);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, size_t) noexcept { std::free(memory); }

TEST_CASE("a steady frame allocates nothing, and is one graph launch") {
  const auto spy = on_gpu() ? std::make_unique<DriverSpy>(note_call) : nullptr;
  Rig rig;
  rig.load_text(
      patch("'gain': {'value': 0.5}, 'image': {'type': 'f32'}",
            "'clock': {'type': 'time.clock'},"
            "'last': {'type': 'flow.delay', 'in': {'initial': 'image', 'next': 'blur'}},"
            "'blur': {'type': 'math.expr', 'in': {'x': 'last', 'new': 'image', 'k': 'gain', 't': "
            "'clock.delta', 'c': 0.5},"
            "         'set': {'code': 'x.at(1, 0) * k + new * t + c'}},"
            "'total': {'type': 'array.sum', 'in': {'x': 'blur'}},"
            "'large': {'type': 'math.greater', 'in': {'a': 'total', 'b': 100}},"
            "'gate': {'type': 'flow.if', 'in': {'condition': 'large', 'x': 'blur'}, 'then': {"
            "  'blocks': {'half': {'type': 'math.mul', 'in': {'a': 'x', 'b': 0.5}}}, 'outputs': "
            "{'x': 'half'}}}",
            "'y': 'gate.x'")
          .c_str());
  const Floats image(64 * 64, 1);
  const Layout layout{types::f32, {64, 64}};
  const auto frame = [&](int number) {
    rig.set_value("gain", 0.5F + static_cast<float>(number) / 1000);
    rig.set_value("blur.c", static_cast<float>(number));
    const bool uploaded = rig.upload("image", layout, image.data());
    rig.commit();
    const bool launched = rig.launch();
    rig.wait();
    return uploaded && launched;
  };
  rig.upload("image", layout, image.data());
  rig.apply();
  for (int number = 0; number < 20; ++number) REQUIRE(frame(number));
  const Json before = rig.profile()["memory"]["allocations"];

  int launched = 0;
  counting = true;
  for (int number = 20; number < 120; ++number) launched += frame(number) ? 1 : 0;
  const int in_frames = allocations;
  rig.report_plan();
  counting = false;

  CHECK(launched == 100);
  CHECK(in_frames == 0);
  CHECK(allocations > 0);  // The count does see the runtime's.
  CHECK(rig.profile()["memory"]["allocations"] == before);
  if (!on_gpu()) return;
  CHECK(driver_calls["cuGraphLaunch"] == 100);
  for (const auto& each : driver_calls) {
    const std::string& name = each.first;
    for (const char* forbidden : {"Alloc", "Create", "Instantiate", "LaunchKernel"})
      CHECK_MESSAGE(name.find(forbidden) == std::string::npos, name);
  }
}
