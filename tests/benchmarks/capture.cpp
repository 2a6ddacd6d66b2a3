// bench_capture [FRAMES]
// Times a captured block against the same library call in a hand-made CUDA graph. A frame is a
// launch and a wait. The two take turns, so that a change of clock speed meets both.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>

#include <cmath>
#include <functional>
#include <random>

#include "timing.hpp"

using namespace heddle;
using namespace heddle::bench;

namespace {

template <class Status>
void check(Status status, const char* what) {
  if (status != Status{})
    throw std::runtime_error(what + (" failed with code " + std::to_string(status)));
}

using DeviceFloats = std::unique_ptr<float, cudaError_t (*)(void*)>;

DeviceFloats on_device(const std::vector<float>& numbers) {
  void* address = nullptr;
  check(cudaMalloc(&address, numbers.size() * sizeof(float)), "cudaMalloc");
  DeviceFloats owner(static_cast<float*>(address), cudaFree);
  check(cudaMemcpy(address, numbers.data(), numbers.size() * sizeof(float), cudaMemcpyHostToDevice),
        "cudaMemcpy");
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  return owner;
}

std::vector<float> noise(size_t size, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<float> numbers(size);
  for (float& number : numbers) number = std::uniform_real_distribution<float>(-1, 1)(random);
  return numbers;
}

class HandMadeGraph {
 public:
  explicit HandMadeGraph(const std::function<void(cudaStream_t)>& record) {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreate");
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "beginning a capture");
    record(stream_);
    check(cudaStreamEndCapture(stream_, &graph_), "ending a capture");
    check(cudaGraphInstantiate(&executable_, graph_, 0), "cudaGraphInstantiate");
  }
  HandMadeGraph(const HandMadeGraph&) = delete;
  HandMadeGraph& operator=(const HandMadeGraph&) = delete;
  ~HandMadeGraph() {
    cudaGraphExecDestroy(executable_);
    cudaGraphDestroy(graph_);
    cudaStreamDestroy(stream_);
  }

  void run_frame() const {
    check(cudaGraphLaunch(executable_, stream_), "cudaGraphLaunch");
    check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize");
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaGraph_t graph_ = nullptr;
  cudaGraphExec_t executable_ = nullptr;
};

// The block's inputs are the squares "a" and "b".
host::Engine engine_for(const std::string& block, int size, const std::vector<float>& a,
                        const std::vector<float>& b) {
  host::Engine engine("cuda");
  engine.load_text((R"({"heddle": 1, "inputs": {"a": {"type": "f32"}, "b": {"type": "f32"}},
                        "outputs": {"out": "call"}, "blocks": {"call": )" +
                    block + "}}")
                       .c_str());
  const Layout square{types::f32, {size, size}};
  if (!engine.upload("a", square, a.data()) || !engine.upload("b", square, b.data()))
    throw std::runtime_error("the engine was too busy for an upload");
  commit_and_wait(engine);
  return engine;
}

void check_results(host::Engine& engine, const float* by_hand, size_t size) {
  std::vector<float> expected(size);
  check(cudaMemcpy(expected.data(), by_hand, size * sizeof(float), cudaMemcpyDeviceToHost),
        "cudaMemcpy");
  const host::Readback readback = engine.read("out");
  const auto actual = readback.wait().copy<float>();
  const float largest = *std::ranges::max_element(expected);
  const auto near = [&](float x, float y) { return std::abs(x - y) <= 1e-5F * largest; };
  if (largest < 1 || !std::ranges::equal(actual, expected, near))
    throw std::runtime_error("the block and the hand-made graph disagree");
}

void compare(const std::string& name, host::Engine& engine, const HandMadeGraph& graph, int frames,
             const DeviceFloats& result, size_t size) {
  constexpr int turn = 50;
  std::array<std::vector<double>, 2> times;
  for (int frame = -2 * turn; frame < 2 * frames; ++frame) {
    const auto side = static_cast<size_t>((frame + 2 * turn) / turn % 2);
    const auto start = Clock::now();
    if (side == 0) {
      engine.launch();
      engine.wait();
    } else {
      graph.run_frame();
    }
    if (frame >= 0) times[side].push_back(microseconds_since(start));
  }
  check_results(engine, result.get(), size);
  const double block = percentile(times[0], 0.5);
  const double by_hand = percentile(times[1], 0.5);
  std::printf("| %-16s | %9.1f | %11.1f | %5.3f |\n", name.c_str(), block, by_hand,
              block / by_hand);
}

void measure_matmul(int n, int frames) {
  const auto size = static_cast<size_t>(n) * static_cast<size_t>(n);
  const std::vector<float> a = noise(size, 1);
  const std::vector<float> b = noise(size, 2);
  const std::vector<float> scratch(size_t{8} << 20);
  const DeviceFloats left = on_device(a);
  const DeviceFloats right = on_device(b);
  const DeviceFloats product = on_device(std::vector<float>(size));
  const DeviceFloats workspace = on_device(scratch);
  cublasHandle_t handle = nullptr;
  check(cublasCreate(&handle), "cublasCreate");
  const HandMadeGraph graph([&](cudaStream_t stream) {
    const float one = 1;
    const float zero = 0;
    check(cublasSetStream(handle, stream), "cublasSetStream");
    check(cublasSetWorkspace(handle, workspace.get(), scratch.size() * sizeof(float)),
          "cublasSetWorkspace");
    check(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, right.get(), n, left.get(),
                      n, &zero, product.get(), n),
          "cublasSgemm");
  });
  host::Engine engine =
      engine_for(R"({"type": "blas.matmul", "in": {"a": "a", "b": "b"}})", n, a, b);
  compare("blas.matmul " + std::to_string(n), engine, graph, frames, product, size);
  cublasDestroy(handle);
}

void measure_fft(int n, int frames) {
  const auto rows = static_cast<size_t>(n);
  const size_t size = rows * (rows / 2 + 1) * 2;
  const std::vector<float> a = noise(rows * rows, 3);
  const DeviceFloats signal = on_device(a);
  const DeviceFloats spectrum = on_device(std::vector<float>(size));
  cufftHandle plan = 0;
  check(cufftPlan2d(&plan, n, n, CUFFT_R2C), "cufftPlan2d");
  const HandMadeGraph graph([&](cudaStream_t stream) {
    check(cufftSetStream(plan, stream), "cufftSetStream");
    check(cufftExecR2C(plan, signal.get(), reinterpret_cast<cufftComplex*>(spectrum.get())),
          "cufftExecR2C");
  });
  host::Engine engine = engine_for(R"({"type": "fft.rfft", "in": {"x": "a"}})", n, a, a);
  compare("fft.rfft " + std::to_string(n), engine, graph, frames, spectrum, size);
  cufftDestroy(plan);
}

}  // namespace

int main(int count, char** words) {
  return run_main([&] {
    const int frames = std::max(count > 1 ? std::stoi(words[1]) : 1000, 50);
    std::puts("| Square, f32      | Block, us | By hand, us | Ratio |\n|---|---|---|---|");
    for (const int n : {256, 1024, 2048}) measure_matmul(n, frames);
    for (const int n : {256, 1024, 4096}) measure_fft(n, frames);
  });
}
