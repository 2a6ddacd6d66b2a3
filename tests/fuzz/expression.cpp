#include "math/expr/compile.hpp"
#include "target.hpp"

using namespace heddle;

HEDDLE_FUZZ_TARGET(code) {
  static const std::vector<math::ExprInput> inputs = {
      {"x", {types::f32}, 2},       {"n", {types::u8}, 1},  {"v", {types::f32x3}, 1},
      {"k", {types::f64, true}, 0}, {"z", {types::c64}, 1}, {"r", {Type::record(5)}, 1}};
  static const std::vector<std::string> outputs = {"out"};
  try {
    math::compile(code, inputs, outputs);
  } catch (const BlockError& error) {
    if (*error.message().text == '\0') std::abort();
  }
}
