// The first column of a half spectrum, and the last for an even length, must each equal its own
// conjugate mirror image. NumPy ignores the part that does not; cuFFT's result is then undefined.
#include <complex>

#include "fft/dft.hpp"

namespace heddle::plugins {
namespace {

// The half spectrum is [batch, depth, height, length / 2 + 1].
struct Rows {
  int64_t count, depth, height, length;
};

constexpr std::string_view source = R"(
struct Rows { long long count, depth, height, length; };

__global__ void make_hermitian(float2* x, Rows rows) {
  const long long row = blockIdx.x * (long long)blockDim.x + threadIdx.x;
  const long long y = row % rows.height, z = row / rows.height % rows.depth;
  const long long mirror =
      row + ((rows.depth - z) % rows.depth - z) * rows.height + (rows.height - y) % rows.height - y;
  if (row >= rows.count || mirror < row) return;
  const long long width = rows.length / 2 + 1;
  for (long long column = 0; column < width; column += (rows.length + 1) / 2) {
    float2& a = x[row * width + column];
    float2& b = x[mirror * width + column];
    const float re = (a.x + b.x) / 2, im = (a.y - b.y) / 2;
    b = float2{re, -im};
    a = float2{re, im};
  }
})";

void reference(const Call& call) {
  auto* x = call.data<std::complex<float>>(0);
  const auto rows = call.value<Rows>(1);
  const int64_t width = rows.length / 2 + 1;
  for (int64_t row = 0; row < rows.count; ++row) {
    const int64_t y = row % rows.height;
    const int64_t z = row / rows.height % rows.depth;
    const int64_t mirror = row + ((rows.depth - z) % rows.depth - z) * rows.height +
                           (rows.height - y) % rows.height - y;
    for (int64_t column = 0; mirror >= row && column < width; column += (rows.length + 1) / 2) {
      const auto mean = (x[row * width + column] + std::conj(x[mirror * width + column])) / 2.0F;
      x[mirror * width + column] = std::conj(mean);
      x[row * width + column] = mean;
    }
  }
}

}  // namespace

void emit_hermitian(const Planner& planner, const Dft& dft, const Value& x) {
  const Shape lengths(dft.lengths.begin(), dft.lengths.begin() + dft.rank);
  const int64_t depth = lengths.from_end(2);
  const int64_t height = lengths.from_end(1);
  const Rows rows{dft.batch * depth * height, depth, height, dft.last()};
  planner.kernel(HEDDLE_CODE_CUDA, source, "make_hermitian")
      .name("hermitian")
      .update(x)
      .constant(rows)
      .threads(static_cast<uint64_t>(rows.count))
      .reference<reference>()
      .emit();
}

}  // namespace heddle::plugins
