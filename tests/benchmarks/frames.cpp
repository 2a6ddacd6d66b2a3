// bench_frames DEVICE PATCH FRAMES OUTPUT...
// Writes each output of the second frame beside the patch, for checking, and then times frames. A
// frame sets the knobs p0 to p3, commits, launches and waits.
#include <array>
#include <filesystem>

#include "timing.hpp"

using namespace heddle;
using namespace heddle::bench;

namespace {

void run_frame(host::Engine& engine, int frame) {
  constexpr std::array names = {"p0", "p1", "p2", "p3"};
  constexpr std::array centres = {0.9F, 0.1F, -0.5F, 1.01F};
  for (size_t k = 0; k < names.size(); ++k)
    engine.set_value(names[k], centres[k] + static_cast<float>(frame % 7 * 1e-3));
  engine.commit();
  engine.launch();
  engine.wait();
}

void measure(const std::vector<std::string>& arguments) {
  host::Engine engine(arguments.at(1).c_str());
  engine.load_file(arguments.at(2).c_str());
  commit_and_wait(engine);
  run_frame(engine, 0);
  run_frame(engine, 1);
  for (size_t i = 4; i < arguments.size(); ++i) {
    const host::Readback readback = engine.read(arguments[i].c_str());
    const host::Data data = readback.wait();
    const heddle_layout layout = data.layout.to_abi();
    const auto file =
        std::filesystem::path(arguments[2]).replace_filename("out_" + arguments[i] + ".npy");
    host::check(heddle_array_write(file.string().c_str(), &layout, data.address));
  }
  const int frames = std::stoi(arguments.at(3));
  std::vector<double> times;
  for (int frame = -frames / 10 - 2; frame < frames; ++frame) {
    const auto start = Clock::now();
    run_frame(engine, frame + 7 * frames);
    if (frame >= 0) times.push_back(microseconds_since(start));
  }
  std::printf(R"({"median": %f, "p99": %f, "plan": %s, "profile": %s})", percentile(times, 0.5),
              percentile(times, 0.99), engine.report_plan().c_str(),
              engine.report_profile().c_str());
}

}  // namespace

int main(int count, char** words) {
  return run_main([&] { measure({words, words + count}); });
}
