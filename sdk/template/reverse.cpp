// A kernel block: one launch of your own CUDA code, which the engine compiles.
#include <algorithm>
#include <heddle/plugin.hpp>

#include "reverse.cu.h"

namespace {

// The same work on the host. The cpu device runs it, and `heddle validate` compares the two.
void reference(const heddle::Call& call) {
  const float* x = call.data<float>(0);
  std::reverse_copy(x, x + call.value<int64_t>(2), call.data<float>(1));
}

void plan(heddle::Planner& planner) {
  const heddle::Value x = planner.input("x");
  const heddle::Value out = planner.buffer(x.type(), x.shape());
  const int64_t n = x.shape().elements();
  planner.kernel(HEDDLE_CODE_CUDA, reverse_cu_text, "reverse")
      .file("reverse.cu")
      .read(x)
      .write(out)
      .constant(n)
      .threads(n)
      .reference<reference>()
      .emit();
  planner.output(out);
}

}  // namespace

void add_reverse(heddle::Plugin& plugin) {
  plugin.block("example.reverse", "Puts a buffer's elements in the opposite order.")
      .input(heddle::Port("x", "The buffer.").type(heddle::types::f32))
      .plan(plan);
}
