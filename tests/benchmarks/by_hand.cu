// The workloads as an expert would write them for one size, to measure Heddle against. peers.py
// builds this with nvcc. A timed frame only launches and waits: it sets no values.
#include <cooperative_groups.h>
#include <cufft.h>

#include <chrono>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

struct Knobs {
  float gain, rate, low, scale;
};

void check(int status) {
  if (status != 0) throw std::runtime_error("a CUDA call gave " + std::to_string(status));
}

__device__ unsigned thread_number() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void chain(const float* in, float* out, Knobs knobs) {
  float value = in[thread_number()];
  for (int link = 0; link < 10; ++link)
    value = fmaxf(sinf(value * knobs.gain + knobs.rate), knobs.low) * knobs.scale;
  out[thread_number()] = value;
}

__global__ void particles(float4* positions, float4* velocities, Knobs knobs) {
  float4 position = positions[thread_number()];
  float4 velocity = velocities[thread_number()];
  float* const place = &position.x;
  float* const speed = &velocity.x;
  const float step = knobs.rate * 0.1F;
  float square = 0.01F;
  for (int k = 0; k < 4; ++k) square += (knobs.low - place[k]) * (knobs.low - place[k]);
  const float pull = knobs.scale * step / (square * sqrtf(square));
  for (int k = 0; k < 4; ++k) {
    speed[k] = (speed[k] + (knobs.low - place[k]) * pull) * knobs.gain;
    const float moved = place[k] + speed[k] * step;
    speed[k] = fabsf(moved) > 1 ? -speed[k] : speed[k];
    place[k] = fminf(fmaxf(moved, -1), 1);
  }
  positions[thread_number()] = position;
  velocities[thread_number()] = velocity;
}

// Several steps on a tile in shared memory, whose rim goes stale by one cell each step. A thread
// owns a short column, so only its sideways neighbours and its two ends come from the tile.
constexpr int image_side = 1024, tile_side = 64, column = 8, steps_a_launch = 4;
constexpr int tile_core = tile_side - 2 * steps_a_launch;

__global__ void __launch_bounds__(tile_side* tile_side / column)
    react(const float* old_u, const float* old_v, float* new_u, float* new_v, float feed) {
  __shared__ float2 tile[tile_side + 2][tile_side + 2];
  const int x = threadIdx.x, top = threadIdx.y * column;
  const int image_x = blockIdx.x * tile_core + x - steps_a_launch;
  const int image_y = blockIdx.y * tile_core + top - steps_a_launch;
  float2 cells[column];
  for (int k = 0; k < column; ++k) {
    const unsigned at =
        unsigned(image_y + k) % image_side * image_side + unsigned(image_x) % image_side;
    cells[k] = {old_u[at], old_v[at]};
  }
  for (int step = 0; step < steps_a_launch; ++step) {
    __syncthreads();
    for (int k = 0; k < column; ++k) tile[top + k + 1][x + 1] = cells[k];
    __syncthreads();
    float2 above = tile[top][x + 1];
#pragma unroll
    for (int k = 0; k < column; ++k) {
      const float2 own = cells[k], left = tile[top + k + 1][x], right = tile[top + k + 1][x + 2];
      const float2 below = k + 1 < column ? cells[k + 1] : tile[top + k + 2][x + 1];
      const float eaten = own.x * own.y * own.y;
      cells[k].x +=
          0.16F * (above.x + below.x + left.x + right.x - 4 * own.x) - eaten + feed * (1 - own.x);
      cells[k].y += 0.08F * (above.y + below.y + left.y + right.y - 4 * own.y) + eaten -
                    (feed + 0.06F) * own.y;
      above = own;
    }
  }
  const auto in_core = [](int at) { return unsigned(at - steps_a_launch) < tile_core; };
  for (int k = 0; k < column; ++k) {
    if (!in_core(x) || !in_core(top + k) || image_x >= image_side || image_y + k >= image_side)
      continue;
    new_u[(image_y + k) * image_side + image_x] = cells[k].x;
    new_v[(image_y + k) * image_side + image_x] = cells[k].y;
  }
}

constexpr int bins = image_side * (image_side / 2 + 1);

__global__ void damp(float2* spectrum, const float* wave_numbers, float strength) {
  const float factor = expf(-wave_numbers[thread_number()] * strength) / (image_side * image_side);
  spectrum[thread_number()].x *= factor;
  spectrum[thread_number()].y *= factor;
}

__global__ void tone_map(float4* pixels, float gain) {
  const auto curve = [&](float value) { return value * gain / (1 + value * gain); };
  const float4 four = pixels[thread_number()];
  pixels[thread_number()] = {curve(four.x), curve(four.y), curve(four.z), curve(four.w)};
}

constexpr int grid_side = 256, solver_threads = 512;
constexpr int solver_blocks = grid_side * grid_side / solver_threads;

__device__ float warp_sum(float value) {
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_xor_sync(~0U, value, distance);
  return value;
}

__device__ float grid_sum(float value, float* partials) {
  __shared__ float warps[solver_threads / 32];
  value = warp_sum(value);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = value;
  __syncthreads();
  value = warp_sum(threadIdx.x < solver_threads / 32 ? warps[threadIdx.x] : 0);
  if (threadIdx.x == 0) partials[blockIdx.x] = value;
  cooperative_groups::this_grid().sync();
  const float4 four = __ldcg(reinterpret_cast<const float4*>(partials) + threadIdx.x % 32);
  return warp_sum(four.x + four.y + four.z + four.w);
}

// One cell a thread, held in registers for the whole solve. Only the direction goes to memory.
__global__ void solve(const float* source, float* solution, float* directions, float* partials) {
  const unsigned at = thread_number(), x = at % grid_side, y = at / grid_side;
  const auto near = [&](int dx, int dy) {
    return directions[(y + dy) % grid_side * grid_side + (x + dx) % grid_side];
  };
  float found = 0, residual = source[at], direction = directions[at] = residual;
  float error = grid_sum(residual * residual, partials);
  for (const float goal = error * 1e-8F; error > goal;) {
    const float image = 4.001F * direction - (near(1, 0) + near(-1, 0) + near(0, 1) + near(0, -1));
    const float length = error / grid_sum(direction * image, partials + solver_blocks);
    found += length * direction;
    residual -= length * image;
    const float before = error;
    error = grid_sum(residual * residual, partials);
    directions[at] = direction = residual + error / before * direction;
    cooperative_groups::this_grid().sync();
  }
  solution[at] = found;
}

// Sends one frame to the stream. `data` holds two inputs and then two buffers as large as the
// first, and the results are left in the inputs' places or in the third.
using Frame = std::function<void(Knobs)>;

Frame frame_of(const std::string& name, std::vector<float*> data, cudaStream_t stream) {
  if (name == "chain")
    return [=](Knobs knobs) { chain<<<256, 256, 0, stream>>>(data[0], data[2], knobs); };
  if (name == "particles") {
    return [=](Knobs knobs) {
      particles<<<16384, 256, 0, stream>>>(reinterpret_cast<float4*>(data[0]),
                                           reinterpret_cast<float4*>(data[1]), knobs);
    };
  }
  if (name == "reaction") {
    return [=](Knobs knobs) {
      constexpr int tiles = (image_side + tile_core - 1) / tile_core;
      for (int launch = 0, from = 0; launch < 32 / steps_a_launch; ++launch, from ^= 2) {
        react<<<dim3(tiles, tiles), dim3(tile_side, tile_side / column), 0, stream>>>(
            data[from], data[from + 1], data[from ^ 2], data[(from ^ 2) + 1], knobs.rate * 0.35F);
      }
    };
  }
  if (name == "spectral") {
    cufftHandle forward = 0, inverse = 0;
    check(cufftPlan2d(&forward, image_side, image_side, CUFFT_R2C) |
          cufftSetStream(forward, stream));
    check(cufftPlan2d(&inverse, image_side, image_side, CUFFT_C2R) |
          cufftSetStream(inverse, stream));
    return [=](Knobs knobs) {
      auto* spectrum = reinterpret_cast<float2*>(data[3]);
      check(cufftExecR2C(forward, data[0], spectrum));
      damp<<<bins / 256, 256, 0, stream>>>(spectrum, data[1], knobs.rate * 100);
      check(cufftExecC2R(inverse, spectrum, data[2]));
      tone_map<<<image_side, 256, 0, stream>>>(reinterpret_cast<float4*>(data[2]), knobs.scale);
    };
  }
  return [=](Knobs) mutable {
    void* arguments[] = {&data[0], &data[2], &data[1], &data[3]};
    check(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(solve), solver_blocks, solver_threads,
                                      arguments, 0, stream));
  };
}

}  // namespace

// Runs two frames on `host`'s four arrays of `floats` and reads them back; then times frames.
extern "C" __attribute__((visibility("default"))) int run(const char* name, float** host,
                                                          size_t floats, const Knobs* knobs,
                                                          double* times, int frames) try {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  std::vector<float*> data(4);
  for (int k = 0; k < 4; ++k) {
    check(cudaMalloc(&data[k], (floats + 2 * image_side) * sizeof(float)));
    check(cudaMemcpy(data[k], host[k], floats * sizeof(float), cudaMemcpyHostToDevice));
  }
  check(cudaDeviceSynchronize());
  const Frame frame = frame_of(name, data, stream);
  frame(knobs[0]);
  frame(knobs[1]);
  check(cudaStreamSynchronize(stream));
  for (int k = 0; k < 4; ++k)
    check(cudaMemcpy(host[k], data[k], floats * sizeof(float), cudaMemcpyDeviceToHost));

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  frame(knobs[0]);
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&executable, graph));
  for (int number = 0; number < frames; ++number) {
    const auto start = std::chrono::steady_clock::now();
    check(cudaGraphLaunch(executable, stream) | cudaStreamSynchronize(stream));
    times[number] =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  }
  for (float* buffer : data) check(cudaFree(buffer));
  return 0;
} catch (const std::exception& error) {
  fprintf(stderr, "%s\n", error.what());
  return 1;
}
