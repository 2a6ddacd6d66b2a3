// One element's computation, typed and free of branches: what math.expr compiles to.
#pragma once

#include <heddle/sdk/error.hpp>

#include "math/functions.hpp"

namespace heddle::math {

// An instruction's position, which names its result.
using Ref = uint32_t;

enum class Op {
  Constant,  // `number`, in every lane
  Input,     // this element of input `index`
  Cast,
  Call,
  Lane,       // lane `index` of the operand
  Vector,     // the operands as lanes
  Neighbour,  // input `index`, at the operands' offsets
  Read,       // input `index`, through its reader's `member`
  Extent,     // the `member` of input `index`: size, width, height or depth
  Here,       // the `member` of the element's position
};

struct Instruction {
  Op op;
  Type type;
  bool weak = false;
  std::vector<Ref> operands;
  size_t index = 0;
  const Function* function = nullptr;
  std::string_view member;
  Number number;
};

struct Output {
  std::string name;
  Ref value;
};

// Each function checks its types, and throws BlockError if they do not fit.
class Program {
 public:
  const std::vector<Instruction>& instructions() const { return instructions_; }
  const std::vector<Output>& outputs() const { return outputs_; }
  const Instruction& operator[](Ref value) const { return instructions_[value]; }
  Promotable promotable(Ref value) const { return {(*this)[value].type, (*this)[value].weak}; }
  // As messages spell it.
  std::string type_name(Ref value) const { return promotable(value).strong().name(); }

  Ref add(Instruction instruction);
  Ref constant(Number number, Promotable type);
  Ref input(size_t index, Promotable type);
  Ref call(const Function& function, std::vector<Ref> arguments, bool keep_weak = true);
  Ref call(std::string_view function, std::vector<Ref> arguments);

  // What a function does to its arguments: an untyped literal must fit.
  Ref convert(Ref value, Type type);
  // Saturates. A vector keeps its lanes if `type` is a scalar.
  Ref cast(Ref value, Type type);

  Ref lane(Ref value, size_t index);
  std::vector<Ref> lanes(std::span<const Ref> pieces);
  // The lanes of the pieces in a row. With no `scalar`, they are promoted.
  Ref join(std::span<const Ref> pieces, Type scalar = {});
  // The positions that "xy" or "bgra" name in `value`.
  std::vector<size_t> lane_indices(Ref value, std::string_view letters) const;
  Ref swizzle(Ref value, std::string_view letters);

  void output(std::string name, Ref value);

 private:
  std::vector<Instruction> instructions_;
  std::vector<Output> outputs_;
};

}  // namespace heddle::math
