// A plugin whose capture breaks one rule, for test_captures.py. When it breaks none, it writes 7.
#include <cuda.h>

#include <heddle/plugin.hpp>

namespace {

using namespace heddle;

enum class Fault : int32_t { None, Wait, Nothing, Allocate, HostCall, Throw };
constexpr std::array fault_names = {"none", "wait", "nothing", "allocate", "host_call", "throw"};

#ifdef _WIN32
constexpr const char* driver = "nvcuda.dll";
#else
constexpr const char* driver = "libcuda.so.1";
#endif

class Recorder {
 public:
  explicit Recorder(const Call& call)
      : fill_(call.symbol<decltype(cuMemsetD32Async)>(driver, "cuMemsetD32Async")),
        wait_(call.symbol<decltype(cuStreamSynchronize)>(driver, "cuStreamSynchronize")),
        allocate_(call.symbol<decltype(cuMemAllocAsync)>(driver, "cuMemAllocAsync")),
        free_(call.symbol<decltype(cuMemFreeAsync)>(driver, "cuMemFreeAsync")),
        call_host_(call.symbol<decltype(cuLaunchHostFunc)>(driver, "cuLaunchHostFunc")) {}

  // Results are ignored, as a careless library would: the engine must notice for itself.
  void record(const Call& call) const {
    const auto fault = call.config<Fault>();
    auto* const stream = call.stream<CUstream>();
    if (fault == Fault::Nothing) return;
    fill_(reinterpret_cast<CUdeviceptr>(call.data(0)), 7, 1, stream);
    if (fault == Fault::Wait) wait_(stream);
    if (fault == Fault::HostCall)
      call_host_(
          stream, [](void*) {}, nullptr);
    if (fault == Fault::Throw) throw BlockError("the library gave up");
    if (CUdeviceptr memory = 0; fault == Fault::Allocate) {
      allocate_(&memory, 256, stream);
      free_(memory, stream);
    }
  }

 private:
  decltype(&cuMemsetD32Async) fill_;
  decltype(&cuStreamSynchronize) wait_;
  decltype(&cuMemAllocAsync) allocate_;
  decltype(&cuMemFreeAsync) free_;
  decltype(&cuLaunchHostFunc) call_host_;
};

void plan(Planner& planner) {
  const auto* named = std::ranges::find(fault_names, planner.setting("fault").text());
  const Value out = planner.buffer(types::i32, {});
  planner.capture()
      .config(static_cast<Fault>(named - fault_names.data()))
      .write(out)
      .emit<Recorder>();
  planner.output(out);
}

}  // namespace

HEDDLE_PLUGIN("faulty", "1.0.0", plugin) {
  plugin.block("faulty.capture", "Records wrongly.")
      .setting(Setting("fault", HEDDLE_SETTING_TEXT, "The rule to break.")
                   .choices({fault_names.begin(), fault_names.end()}))
      .plan(plan);
}
