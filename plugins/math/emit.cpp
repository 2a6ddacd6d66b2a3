// Turns a program into one map step. Variables are numbered: no name from a patch becomes code.
#include <cmath>

#include "grid_format.h.h"
#include "grid_walk.h.h"
#include "math/blocks.hpp"
#include "math/regions.hpp"

namespace heddle::math {
namespace {

// Beyond this, neighbours do not fit in registers anyway.
constexpr int64_t max_radius = 1024;

std::string numbered(const char* prefix, size_t number) { return prefix + std::to_string(number); }

struct Use {
  bool here = false;       // at this element or around it, so that it shapes the result
  bool elsewhere = false;  // at any place, or only for its size
  bool stencil = false;
  bool gather = false;
  bool grid = false;
  bool constant_offsets = true;
  std::array<uint32_t, 3> reach{};
  std::vector<Type> elements;  // An untyped literal is passed once for each type that it meets.
};

class Emitter {
 public:
  Emitter(const Planner& planner, const Program& program, std::span<const Value> inputs)
      : planner_(planner),
        program_(program),
        inputs_(inputs),
        regions_(find_regions(program)),
        uses_(inputs.size()) {}

  void emit(Edge edge) {
    const std::vector<bool>& live = regions_.is_live;
    for (Ref i = 0; i < live.size(); ++i) note_use(program_[i], live[i]);
    for (Ref i = 0; i < live.size(); ++i) uniform_.push_back(is_uniform(program_[i]));
    std::string body = regions_.is_watched ? "Watch watch(watchdog);\n" : "";
    for (Ref i = 0; i < live.size(); ++i) {
      if (regions_.is_hoisted[i]) body.append(declaration(i)).append("{};\n");
    }
    for (Ref i = 0; i < live.size(); ++i) body.append(live[i] ? statement(i) : "");
    const std::vector<Output>& outputs = program_.outputs();
    for (size_t i = 0; i < outputs.size(); ++i) {
      body.append(numbered("out", i)).append(numbered(" = t", outputs[i].value)).append(";\n");
    }

    Map step = planner_.map(std::move(body));
    if (walks_grid_) step.source(std::string(grid_format_h_text).append(grid_walk_h_text));
    if (regions_.is_watched) step.watchdog("watchdog");
    step.cost(regions_.cost);
    bind_inputs(step, edge);
    for (size_t i = 0; i < outputs.size(); ++i) {
      step.out(numbered("out", i), program_[outputs[i].value].type);
    }
    const std::vector<Value> results = step.emit_all();
    for (size_t i = 0; i < outputs.size(); ++i) planner_.output(outputs[i].name, results[i]);
  }

 private:
  std::string declaration(Ref i) const {
    const Instruction& made = program_[i];
    const bool is_array = made.op == Op::Slot && made.index > 0;
    return made.type.source_name() + numbered(" t", i) +
           (is_array ? numbered("[", made.index) + "]" : "");
  }

  std::string statement(Ref i) {
    const Instruction& made = program_[i];
    switch (made.op) {
      case Op::Slot:
        return regions_.is_hoisted[i] ? "" : declaration(i) + "{};\n";
      case Op::Store:
        return store(made);
      case Op::If:
        return numbered("if (t", made.operands[0]) + ") {\n";
      case Op::Else:
        return "} else {\n";
      case Op::Grid:
        walks_grid_ = uses_[made.index].grid = uses_[made.index].gather = true;
        return "";
      case Op::Loop:
        return made.operands.empty() ? loop(i) : walk(i);
      case Op::Block:
        return "{\n";
      case Op::End:
        return regions_.is_left[regions_.opener[i]]
                   ? numbered("} after", regions_.opener[i]) + ":;\n"
                   : "}\n";
      case Op::Leave:
        return numbered("goto after", made.index) + ";\n";
      default:
        return (regions_.is_hoisted[i] ? numbered("t", i) : "const " + declaration(i)) + " = " +
               source_of(made) + ";\n";
    }
  }

  std::string loop(Ref i) const {
    if (const uint32_t passes = regions_.passes[i]; passes > 0)
      return (regions_.is_watched ? numbered("watch.passes += ", passes) + ";\n" : "") +
             "for (;;) {\n";
    return std::string(regions_.nests[i] ? "for (OuterLoop" : "for (InnerLoop") +
           numbered(" loop(watch, ", program_[i].index) + "); loop.goes_on();) {\n";
  }

  std::string walk(Ref i) const {
    const Instruction& made = program_[i];
    std::string given = numbered("whole", program_[made.operands[0]].index);
    for (const Ref each : std::span(made.operands).subspan(1)) given.append(numbered(", t", each));
    std::string loops = "for (auto @ = walk_near(" + given +
                        R"(); @.layers_left > 0; @.next_layer())
for (; @.rows_left > 0; @.next_row())
for (@.start_run(); @.begin < @.end; @.next_piece(watch, )" +
                        std::to_string(made.index) + R"())
_Pragma("unroll 2")
for (i32 rank = @.begin, end = @.piece_end(); rank < end; ++rank) if (@.finds(rank)) {
)";
    for (size_t at = loops.find('@'); at != std::string::npos; at = loops.find('@', at))
      loops.replace(at, 1, numbered("walk", i));
    return loops;
  }

  std::string store(const Instruction& made) const {
    const Instruction& slot = program_[made.operands[0]];
    const std::string name = numbered("t", made.operands[0]);
    if (made.operands.size() == 1) return name + " = {};\n";
    std::string value = numbered("t", made.operands[1]);
    if (program_[made.operands[1]].type != slot.type)
      value = "cast<" + slot.type.source_name() + ">(" + value + ")";
    if (made.operands.size() == 2) return name + " = " + value + ";\n";
    const std::string place = numbered("t", made.operands[2]);
    return "if (u32(" + place + numbered(") < ", slot.index) + ") " + name + "[" + place +
           "] = " + value + ";\n";
  }

  void note_use(const Instruction& instruction, bool live) {
    const Op op = instruction.op;
    positional_ = positional_ || op == Op::Here;
    if (op == Op::Input || op == Op::Neighbour) uses_[instruction.index].here = true;
    if (op == Op::Read || op == Op::Extent || op == Op::Grid)
      uses_[instruction.index].elsewhere = true;
    if (op != Op::Neighbour || !live) return;
    Use& use = uses_[instruction.index];
    use.stencil = true;
    for (size_t axis = 0; axis < instruction.operands.size(); ++axis) {
      const Ref operand = instruction.operands[axis];
      const int64_t offset = program_[operand].number.whole;
      if (program_[operand].op != Op::Constant || offset < -max_radius || offset > max_radius) {
        use.constant_offsets = false;
      } else {
        use.reach.at(axis) = std::max(use.reach.at(axis), static_cast<uint32_t>(std::abs(offset)));
      }
    }
  }

  // Whether all elements have this same value.
  bool is_uniform(const Instruction& made) const {
    if (made.op == Op::Input) return inputs_[made.index].rank() == 0;
    return made.op != Op::Neighbour && made.op != Op::Read && made.op != Op::Here &&
           made.op != Op::Slot && made.op != Op::Found &&
           std::ranges::all_of(made.operands, [&](Ref each) { return uniform_[each]; });
  }

  // Only C's own division is moved out of loops, and made a product if by a power of two.
  bool compiler_divides_better(const Instruction& call) const {
    if (call.function->name != "div" || call.type.scalar() != types::f32) return false;
    const Instruction& divisor = program_[call.operands[1]];
    int exponent = 0;
    return is_uniform(call) || (divisor.op == Op::Constant &&
                                std::abs(std::frexp(divisor.number.real, &exponent)) == 0.5);
  }

  std::string source_of(const Instruction& instruction) {
    std::vector<std::string> operands;
    std::string list;
    for (const Ref operand : instruction.operands) {
      list.append(list.empty() ? "" : ", ").append(operands.emplace_back(numbered("t", operand)));
    }
    const std::string type = instruction.type.source_name();
    const std::string member = "." + std::string(instruction.member) + "(" + list + ")";
    switch (instruction.op) {
      case Op::Constant:
        return type + "(" + number_source(instruction.number, instruction.type) + ")";
      case Op::Input:
        return element_source(instruction);
      case Op::Cast:
        return "cast<" + type + ">(" + list + ")";
      case Op::Call:
        if (compiler_divides_better(instruction)) return "quotient(" + list + ")";
        return call_source(*instruction.function, operands);
      case Op::Lane:
        return list + "." + "xyzw"[instruction.index];
      case Op::Vector:
        return type + "(" + list + ")";
      case Op::Neighbour:
        return numbered("around", instruction.index) + member;
      case Op::Here:
        return "here" + member;
      case Op::Found:
        return numbered("walk", instruction.index) + "." + std::string(instruction.member);
      case Op::Extent:
        if (const Value& input = inputs_[instruction.index]; !input.counted()) {
          extents_.push_back(planner_.constant(extent_of(input.shape(), instruction.member)));
          return numbered("extent", extents_.size() - 1);
        }
        break;
      case Op::Bits:
        return "bit_cast<" + type + ">(" + list + ")";
      case Op::Load:
        if (operands.size() == 1) return list;
        return operands[0] + "[min(u32(max(" + operands[1] + ", 0)), " +
               std::to_string(program_[instruction.operands[0]].index - 1) + "U)]";
      default:
        break;
    }
    uses_[instruction.index].gather = true;
    const std::string read = instruction.member == "[]" ? "[" + list + "]" : member;
    return "cast<" + type + ">(" + numbered("whole", instruction.index) + read + ")";
  }

  std::string element_source(const Instruction& instruction) {
    Use& use = uses_[instruction.index];
    if (use.stencil && !inputs_[instruction.index].weak()) {
      return numbered("around", instruction.index) + ".at(0)";
    }
    const auto found = std::find(use.elements.begin(), use.elements.end(), instruction.type);
    const auto position = static_cast<size_t>(found - use.elements.begin());
    if (found == use.elements.end()) use.elements.push_back(instruction.type);
    return element_name(instruction.index, position);
  }

  static std::string element_name(size_t input, size_t position) {
    return numbered("in", input) + numbered("_", position);
  }

  void bind_inputs(Map& step, Edge edge) {
    bool has_shape = false;
    const Value* read_elsewhere = nullptr;
    for (size_t i = 0; i < inputs_.size(); ++i) {
      Use& use = uses_[i];
      const Value& input = inputs_[i];
      if (input.rank() > 0 && (use.here || !use.elsewhere)) {
        has_shape = true;
        // An input that the code never reads still lends its shape.
        if (use.elements.empty() && !use.stencil) use.elements.push_back(input.type());
      } else if (input.rank() > 0 && read_elsewhere == nullptr && !use.grid) {
        read_elsewhere = &input;
      }
      for (size_t k = 0; k < use.elements.size(); ++k) {
        step.in(element_name(i, k), input, use.elements[k]);
      }
      if (use.stencil && use.constant_offsets) {
        step.stencil_within(numbered("around", i), input,
                            {use.reach[0], use.reach[1], use.reach[2]}, edge);
      } else if (use.stencil) {
        step.stencil(numbered("around", i), input, 0, edge);
      }
      if (use.gather) step.gather(numbered("whole", i), input, edge);
    }
    for (size_t i = 0; i < extents_.size(); ++i) step.in(numbered("extent", i), extents_[i]);
    // image.sample(here.uv * 2) means a result as large as the image.
    if (positional_ && !has_shape && read_elsewhere != nullptr) {
      const Value& like = *read_elsewhere;
      step.over(like.shape(), like.counted() ? planner_.count(like) : Value());
    }
  }

  const Planner& planner_;
  const Program& program_;
  std::span<const Value> inputs_;
  Regions regions_;
  std::vector<Use> uses_;
  std::vector<Value> extents_;
  std::vector<bool> uniform_;
  bool positional_ = false;
  bool walks_grid_ = false;
};

}  // namespace

int64_t extent_of(const Shape& shape, std::string_view member) {
  if (member == "size") return shape.elements();
  return shape.from_end(member == "width" ? 0 : member == "height" ? 1 : 2);
}

void emit(const Planner& planner, const Program& program, std::span<const Value> inputs,
          Edge edge) {
  Emitter(planner, program, inputs).emit(edge);
}

}  // namespace heddle::math
