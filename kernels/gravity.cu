constexpr int tile_size = 256;

// The pull on each body from all the others. A block stages a tile of bodies at a time.
extern "C" __global__ void __launch_bounds__(tile_size)
    gravity(const float3* position, const float* mass, float3* out, float softening, int n) {
  __shared__ float4 tile[tile_size];
  const int i = blockIdx.x * tile_size + threadIdx.x;
  const float3 own = position[min(i, n - 1)];
  float3 pull = {0, 0, 0};
  for (int start = 0; start < n; start += tile_size) {
    if (const int j = start + threadIdx.x; j < n) {
      tile[threadIdx.x] = {position[j].x, position[j].y, position[j].z, mass[j]};
    }
    __syncthreads();
    for (int k = 0; k < min(tile_size, n - start); ++k) {
      const float3 gap = {tile[k].x - own.x, tile[k].y - own.y, tile[k].z - own.z};
      const float squared = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z + softening * softening;
      const float inverse = squared > 0 ? rsqrtf(squared) : 0;
      const float scale = tile[k].w * inverse * inverse * inverse;
      pull = {pull.x + gap.x * scale, pull.y + gap.y * scale, pull.z + gap.z * scale};
    }
    __syncthreads();
  }
  if (i < n) out[i] = pull;
}
