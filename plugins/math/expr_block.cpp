// math.expr: its ports, and the way from its code to a step.
#include "common/edge.hpp"
#include "common/spelling.hpp"
#include "math/blocks.hpp"
#include "math/expr/compile.hpp"
#include "math/expr/lexer.hpp"

namespace heddle::math {
namespace {

std::vector<std::string> output_names(const Context& block) {
  const JsonView setting = block.setting("outputs");
  const size_t count = setting.is_string() ? 1 : setting.is_array() ? setting.size() : 0;
  if (count == 0) throw BlockError("outputs", R"(needs a list of names, such as ["u", "v"])");
  std::vector<std::string> names;
  for (size_t i = 0; i < count; ++i) {
    const JsonView item = setting.is_string() ? setting : setting.item(i);
    const std::string_view name = item.text();
    if (!item.is_string() || !is_name(name)) {
      throw BlockError("outputs", plugins::in_quotes(name) +
                                      " cannot be assigned in code: a name has letters, digits and "
                                      "underscores, and does not start with a digit");
    }
    if (std::find(names.begin(), names.end(), name) != names.end()) {
      throw BlockError("outputs", plugins::in_quotes(name) + " is listed twice");
    }
    names.emplace_back(name);
  }
  return names;
}

void describe(const Describer& block) {
  for (std::string& name : output_names(block)) {
    block.add_output(Port(std::move(name), "What the code assigns to this name."));
  }
}

struct Compiled {
  std::vector<Value> inputs;
  Program program;
};

Compiled compile_block(const Planner& planner) {
  // Order means nothing in a patch, so it must not change the kernel's source.
  std::vector<std::string> names = planner.input_names();
  std::sort(names.begin(), names.end());
  Compiled compiled;
  std::vector<ExprInput> inputs;
  for (const std::string& name : names) {
    const Value& value = compiled.inputs.emplace_back(planner.input(name));
    inputs.push_back({name, value.promotable(), value.rank()});
  }
  compiled.program = compile(planner.setting("code").code(), inputs, output_names(planner));
  return compiled;
}

}  // namespace

void add_expr_block(Plugin& plugin) {
  plugin
      .block("math.expr",
             "Computes each element with a few lines of C-like code. Its inputs are the names "
             "under `in`.")
      .title("expression")
      .open_inputs()
      .setting(Setting("code", HEDDLE_SETTING_CODE,
                       "An expression, or statements that assign the outputs.")
                   .required())
      .setting(Setting("outputs", HEDDLE_SETTING_ANY, "The names that the code assigns.")
                   .fallback(R"(["out"])"))
      .setting(plugins::edge_setting())
      .describe(describe)
      .plan([](Planner& planner) {
        const Compiled compiled = compile_block(planner);
        emit(planner, compiled.program, compiled.inputs, plugins::edge_of(planner));
      })
      .fold([](Planner& planner) {
        const Compiled compiled = compile_block(planner);
        fold(planner, compiled.program, compiled.inputs);
      });
}

}  // namespace heddle::math
