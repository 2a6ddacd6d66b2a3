#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "engine/rig.hpp"

using namespace heddle;
using namespace heddle::test;

namespace {

std::string copying(const std::string& settings) {
  return patch("",
               "'last': {'type': 'flow.delay', 'in': {'initial': 0.0, 'next': 'copy'}},"
               "'sum': {'type': 'math.add', 'in': {'a': 'last', 'b': 1}},"
               "'copy': {'type': 'counter.copy', 'in': {'x': 'sum'}, 'set': {" +
                   settings + "}}",
               "'y': 'copy'");
}
Setup with_counter() { return {.plugins = {fixture("first/counter.so")}}; }

// Fails one call, and counts the objects that calls make and end.
struct Saboteur {
  static inline std::mutex mutex;
  // By function, as how often the engine polls in between varies.
  static inline std::map<std::string, int> calls;
  static inline std::pair<std::string, int> victim;
  static inline int alive = 0;
  static inline std::string failed;

  static int hook(const char* function) {
    const std::string_view name = function;
    const auto has = [&](std::initializer_list<const char*> words) {
      return std::ranges::any_of(words,
                                 [&](const char* word) { return name.find(word) != name.npos; });
    };
    const std::lock_guard lock(mutex);
    // Nothing can be done about a failure to let go, or to enter the context in order to.
    if (has({"Destroy", "Free", "Unload", "Release"})) return --alive, 0;
    // A capture whose end was only said to fail would go on. A spoiled one has a test of its own.
    if (!has({"CtxPush", "CtxPop", "GetError", "EndCapture"}) &&
        ++calls[function] == victim.second && name == victim.first) {
      failed = name;
      return 2;  // CUDA_ERROR_OUT_OF_MEMORY
    }
    alive += has({"Create", "Alloc", "Instantiate", "LoadData", "Retain", "EndCapture"}) &&
                     !has({"Conditional"})
                 ? 1
                 : 0;
    return 0;
  }
};

// A show in small. Whatever fails is tried once more, and must then work. Gives the failures.
int run_show() {
  int failures = 0;
  const auto twice = [&](const std::function<void()>& work) {
    try {
      return work();
    } catch (const HostError& error) {
      CHECK(std::strlen(error.what()) > 10);
      ++failures;
    }
    work();
  };
  std::unique_ptr<Rig> rig;
  twice([&] { rig = std::make_unique<Rig>(with_counter()); });
  const Floats data(100, 1);
  int attempt = 0;
  const auto load = [&](const std::string& output) {
    rig->load_text(
        patch(
            "'x': {'type': 'f32'}, 'on': {'value': true}, 'passes': {'type': 'i32', 'value': 2}, "
            "'try': {'value': " +
                std::to_string(++attempt) + "}",
            "'last': {'type': 'flow.delay', 'in': {'initial': 'x', 'next': 'gate.x'}},"
            "'loop': {'type': 'flow.repeat', 'in': {'count': 'passes', 'x': 'last'}, 'body': {"
            "  'blocks': {'a': {'type': 'math.add', 'in': {'a': 'x', 'b': 1}}}, 'outputs': {'x': "
            "'a'}}},"
            "'gate': {'type': 'flow.if', 'in': {'condition': 'on', 'x': 'loop.x'}, 'then': {"
            "  'blocks': {'a': {'type': 'math.mul', 'in': {'a': 'x', 'b': 2}}}, 'outputs': {'x': "
            "'a'}}},"
            "'copy': {'type': 'counter.copy', 'in': {'x': 'gate.x'}},"
            "'own': {'type': 'source.cuda', 'in': {'x': 'copy'}, 'set': {'code': '__global__ void "
            "k(const float* x, float* out, int n) { int i = blockIdx.x * blockDim.x + "
            "threadIdx.x; if (i < n) out[i] = x[i]; }'}},"
            "'sum': {'type': 'array.sum', 'in': {'x': 'own'}}",
            "'y': '" + output + "'")
            .c_str());
  };
  const auto frame = [&] {
    const int64_t goal = rig->poll().next_frame + 1;
    twice([&] {
      if (rig->poll().next_frame < goal) rig->launch();
      rig->wait();
    });
  };
  twice([&] {
    load("gate.x");
    rig->upload("x", {types::f32, {100}}, data.data());
    rig->apply();
  });
  frame();
  twice([&] {
    rig->set_value("passes", 1);
    rig->apply();
  });
  frame();
  twice([&] {
    load("sum");
    rig->apply();
  });
  frame();
  twice([&] { CHECK(rig->floats() == Floats{100 * 32}); });
  return failures;
}

}  // namespace

TEST_CASE("when any one driver call fails, the engine stays usable and nothing leaks" *
          doctest::skip(!on_gpu())) {
  const Rig keeps_the_context;
  const DriverSpy spy(Saboteur::hook);
  CHECK(run_show() == 0);
  std::map<std::string, int> absorbed;
  std::string victims;
  for (const auto& [function, count] : std::exchange(Saboteur::calls, {})) {
    for (int nth = 1; nth <= count; ++nth) {
      Saboteur::calls.clear();
      Saboteur::victim = {function, nth};
      Saboteur::failed.clear();
      const int failures = run_show();
      INFO("call ", Saboteur::victim.second, " failed: ", Saboteur::failed);
      victims += Saboteur::failed;
      CHECK(failures <= 1);
      CHECK(std::exchange(Saboteur::alive, 0) == 0);
      if (failures == 0 && !Saboteur::failed.empty()) ++absorbed[Saboteur::failed];
    }
  }
  for (const char* kind : {"BeginCapture", "AddChildGraphNode", "ModuleLoad", "GraphLaunch"})
    CHECK_SAYS(victims, kind);
  // These have another way to the same end: a new graph, a longer wait, the pool's spare memory, or
  // a second try in the background.
  for (const auto& each : absorbed) {
    const std::string& name = each.first;
    const bool has_fallback = std::ranges::any_of(
        std::array{"cuGraphExec", "cuEvent", "cuStreamSynchronize", "cuMem", "cuOccupancy"},
        [&](const char* start) { return name.starts_with(start); });
    CHECK_MESSAGE(has_fallback, name, " failed unnoticed");
  }
}

TEST_CASE("running out of memory in an edit names the largest buffers, and the old graph runs on") {
  Rig rig(copying(""), with_counter());
  CHECK(rig.next() == 1);
  for (const std::string name : {"vast", "huge"}) {
    rig.set_block(name.c_str(),
                  json("{'type': 'random.uniform', 'in': {'shape': [250000000000]}}").c_str());
    rig.set_output(name.c_str(), name.c_str());
  }
  const std::string said = rig.refusal();
  CHECK_SAYS(said, "The largest buffers");
  CHECK_SAYS(said, "\"huge\" (931");
  CHECK(rig.next() == 2);
}

TEST_CASE("so does running out of memory for a counted input") {
  Rig rig(copying(""), with_counter());
  rig.set_input("rows", json("{'type': 'f32', 'capacity': 250000000000}").c_str());
  rig.set_block("sum", json("{'type': 'array.sum', 'in': {'x': 'rows'}}").c_str());
  CHECK_SAYS(rig.refusal(), "The largest buffers are those of \"rows\" (931");
  CHECK(rig.next() == 1);
}

TEST_CASE("each error after which CUDA cannot go on loses the device" * doctest::skip(!on_gpu())) {
  static std::atomic<int> result;
  const DriverSpy spy([](const char* function) {
    return std::string_view(function) == "cuGraphLaunch" ? result.load() : 0;
  });
  // An illegal address, a contained fault, a client that MPS ended, a driver that Windows reset;
  // and then a mere refusal.
  for (const int code : {700, 226, 810, 999, 1}) {
    Rig rig(patch("", "", "'y': 1.0"));
    result = code;
    CHECK(heddle_engine_launch(rig.raw(), nullptr) ==
          (code != 1 ? HEDDLE_DEVICE_LOST : HEDDLE_FAILED));
    CHECK((rig.poll().device_lost != 0) == (code != 1));
  }
}

TEST_CASE("memory that is granted beyond the card's budget gets a warning" *
          doctest::skip(!on_gpu())) {
  const DriverSpy spy(nullptr);
  setenv("SPY_FREE_BYTES", "8000000", 1);
  for (const int elements : {1'000'000, 3'000'000}) {
    std::string logged;
    {
      const auto listen = [&](heddle_engine_options& options) {
        options.log_user = &logged;
        options.log = [](void* user, heddle_severity, const char* text) {
          *static_cast<std::string*>(user) += text;
        };
      };
      const std::string ones =
          "'ones': {'type': 'array.ones', 'in': {'shape': [" + std::to_string(elements) + "]}}";
      Rig rig(patch("", ones, "'y': 'ones'"), {.adjust = listen});
      CHECK(rig.next() == 1);
    }
    CHECK((logged.find("system memory") != std::string::npos) == (elements > 2'000'000));
  }
  unsetenv("SPY_FREE_BYTES");
}

TEST_CASE("a block that spoils its capture is named, and the next capture works" *
          doctest::skip(!on_gpu())) {
  Rig rig(copying(""), with_counter());
  CHECK(rig.next() == 1);
  rig.set_setting("copy", "waits", "1");
  CHECK_SAYS(rig.refusal(), "block \"copy\": this block spoiled its capture");
  CHECK(rig.next() == 2);
  rig.set_setting("copy", "waits", nullptr);
  rig.set_setting("copy", "stage", "0");
  rig.set_port("copy", "x", "10.0");
  rig.apply();
  CHECK(rig.next() == 10);
}

// Under compute-sanitizer, unloading a module spoils the captures of all threads.
TEST_CASE("destroying one engine does not break another's capture" *
          doctest::skip(!on_gpu() || sanitizer() == "compute")) {
  auto doomed = std::make_unique<Rig>(copying(""), with_counter());
  doomed->frames();
  std::atomic<int> stage = 0;
  Rig rig(with_counter());
  rig.load_text(copying("'stage': " + std::to_string(reinterpret_cast<intptr_t>(&stage))).c_str());
  const heddle_ticket ticket = rig.commit();
  REQUIRE(eventually([&] { return stage == 1; }));
  doomed = nullptr;
  stage = 2;
  CHECK(rig.wait(ticket).succeeded);
  CHECK(rig.next() == 1);
}

TEST_CASE("two engines share no library workspace") {
  // Long and thin, so that cuBLAS splits the sum and needs its workspace.
  const std::string product = patch("",
                                    "'a': {'type': 'array.ones', 'in': {'shape': [8, 65536]}}, "
                                    "'b': {'type': 'array.ones', 'in': {'shape': [65536, 8]}},"
                                    "'c': {'type': 'blas.matmul', 'in': {'a': 'a', 'b': 'b'}}",
                                    "'y': 'c'");
  auto first = std::make_unique<Rig>(product);
  Rig second(product);
  first->frames();
  second.frames();
  first = nullptr;
  Rig junk(patch("", "'nan': {'type': 'array.full', 'in': {'shape': [16000000], 'value': -7.0}}",
                 "'y': 'nan'"));
  for (int frame = 0; frame < 5; ++frame) {
    REQUIRE(junk.launch());
    second.frames();
    CHECK(second.floats() == Floats(64, 65536));
  }
  junk.wait();
  second.frames();
  CHECK(std::ranges::count(junk.floats(), -7) == 16000000);
}
