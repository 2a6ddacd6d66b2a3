#include <cmath>
#include <thread>

#include "../checks.hpp"
#include "../driver.hpp"
#include "../platform.hpp"
#include "../subject.hpp"

namespace heddle::harness {
namespace {

// Each buffer then has bands of its own, and starts as poison.
constexpr uint32_t guarded = HEDDLE_ENGINE_GUARD_BANDS | HEDDLE_ENGINE_NO_REUSE;
constexpr char poison = '\xff';
constexpr char marker = '\x5a';

std::optional<size_t> first_filled_with(const Array& array, char byte, const Array& also_poison) {
  const size_t size = array.layout.type.scalar().size();
  const std::string filled(size, byte);
  const std::string poisoned(size, poison);
  for (size_t at = 0; at < std::min(array.bytes.size(), also_poison.bytes.size()); at += size) {
    if (array.bytes.compare(at, size, filled) == 0 &&
        also_poison.bytes.compare(at, size, poisoned) == 0) {
      return at / array.layout.type.size();
    }
  }
  return std::nullopt;
}

ptrdiff_t nans_in(const Array& array) {
  return std::ranges::count_if(array.numbers(), [](double each) { return std::isnan(each); });
}

// The least that `measure` grows by in a round, so that caches and other processes do not count.
int64_t steady_growth(const std::function<void()>& cycle, const std::function<int64_t()>& measure,
                      int cycles_in_round, int64_t harmless) {
  cycle();
  int64_t least = INT64_MAX;
  for (int round = 0; round < 6 && least > harmless; ++round) {
    // The engine warms its compiler up in the background, and that has to end.
    if (round > 0) std::this_thread::sleep_for(std::chrono::milliseconds(25 << round));
    const int64_t before = measure();
    // What each thread's allocator keeps at hand fills up slowly, so the last rounds are long.
    const int cycles = cycles_in_round * (round >= 4 && cycles_in_round > 4 ? 8 : 1);
    for (int i = 0; i < cycles; ++i) cycle();
    least = std::min(least, (measure() - before) / cycles);
  }
  return least;
}

// An engine keeps what a capture has prepared, so only its end shows what is never released.
std::function<void()> life_of(Subject& subject) {
  const Example example = subject.example();
  const Job& job = subject.job();
  if (job.has_gpu() && subject.planner().has_step("kind", "capture")) {
    return [example, &job] { Trial(job, job.device).run(example, job.seed); };
  }
  return [example, &job, &runner = subject.runner()] {
    runner.run(example, job.seed);
    runner.commit(R"({"heddle": 1})");
    runner.engine().report_profile();  // This waits for the engine to free what it has dropped.
  };
}

}  // namespace

Verdict memory_guards(Subject& subject) {
  const Example example = subject.example();
  const bool may_stray = !subject.is_only_maps();
  const bool repeatable = !subject.planner().has_step("repeatable", "false");
  const Outputs banded = subject.run_guarded(example, HEDDLE_ENGINE_NO_REUSE);
  // A read leaves the bands intact, but brings their NaNs into the result.
  for (const auto& [name, plain] :
       may_stray ? subject.runner().run(example, subject.seed()) : Outputs()) {
    const Array& array = banded.at(name);
    if (repeatable ? array.bytes == plain.bytes : nans_in(array) <= nans_in(plain)) continue;
    return fail("it reads outside a buffer, or leaves memory unwritten: with guard bands, " +
                output_text(name, array) + " differs: " + difference(array, plain));
  }
  const Example other = example.with_extent(example.extent() + 2);
  if (!subject.planner().refusal_of(other)) subject.run_guarded(other, HEDDLE_ENGINE_NO_REUSE);
  return pass();
}

Verdict memory_inputs(Subject& subject) {
  const Example example = subject.example();
  Outputs given;
  for (const Argument& each : example.arguments) {
    if (each.is_input() && !each.is_knob()) given[echo_of(each.port)] = each.data(subject.seed());
  }
  if (given.empty()) return skip("it reads no buffer");
  const Outputs after = subject.runner().run(example, subject.seed(), Surroundings::Echoes);
  for (const Argument& each : example.arguments) {
    const std::string name = echo_of(each.port);
    const std::string how = given.contains(name) ? difference(after.at(name), given[name]) : "";
    if (how.empty()) continue;
    return fail("it changes its input " + in_quotes(each.port) + ": " + how +
                ". Pass a buffer that a step writes as updated or destroyed");
  }
  return pass();
}

Verdict memory_outputs(Subject& subject) {
  const Example example = subject.example();
  if (subject.is_only_maps()) return skip("the engine writes a map's outputs");
  Trial trial(subject.job(), subject.job().device, guarded);
  for (const auto& [name, array] : trial.run(example, subject.seed())) {
    std::optional<size_t> place = first_filled_with(array, poison, array);
    // No arithmetic gives that NaN, but an integer may be all ones by right.
    if (place && (array.layout.type.is_integer() || array.layout.type.is_record())) {
      const host::View view = trial.engine().view(name.c_str());
      fill_device_memory(trial.engine(), view.data.address, marker, view.data.size);
      trial.set_inputs(example, subject.seed());
      trial.commit();
      place = first_filled_with(trial.run().at(name), marker, array);
    }
    if (!place) continue;
    return fail("element " + std::to_string(*place) + " of " + output_text(name, array) +
                " is never written, or comes from memory that was not");
  }
  return pass();
}

Verdict memory_host_leaks(Subject& subject) {
  if (!platform::heap_bytes_in_use()) return skip("this system does not tell the heap's size");
  const std::function<void()> life = life_of(subject);
  // NVIDIA's libraries keep a little for each handle that they ever made: cuDNN 9, 77 KiB.
  const bool uses_driver = subject.job().has_gpu() && !subject.is_only_maps();
  const int64_t harmless = uses_driver ? 131072 : 512;
  const auto measure = [] { return platform::heap_bytes_in_use().value_or(0); };
  const int64_t growth = steady_growth(life, measure, uses_driver ? 2 : 8, harmless);
  if (growth <= harmless) return pass();
  return fail("the heap grows by " + cli::size_text(growth) + " each time that it is used");
}

Verdict memory_device_leaks(Subject& subject) {
  if (!subject.job().has_gpu()) return skip("it needs a GPU");
  if (subject.is_only_maps()) return skip("a map cannot allocate");
  const auto measure = [&] { return gpu_bytes_in_use(subject.runner().engine()); };
  const int64_t growth = steady_growth(life_of(subject), measure, 4, 0);
  if (growth <= 0) return pass();
  return fail("the GPU loses " + cli::size_text(growth) +
              " each time that it is used. Free in `release` what `prepare` allocates");
}

}  // namespace heddle::harness
