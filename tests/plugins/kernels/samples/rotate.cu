#include <cooperative_groups.h>

// Gives each element the next block's, which only a grid that synchronises can do.
extern "C" __global__ void rotate(const float* x, float* staged, float* out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) staged[i] = x[i];
  cooperative_groups::this_grid().sync();
  if (i < n) out[i] = staged[(i + blockDim.x) % n];
}
