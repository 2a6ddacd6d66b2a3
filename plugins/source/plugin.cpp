// CUDA source is a block type: a kernel, or a per-element function that fuses.
#include <heddle/plugin.hpp>

#include "../common/kernel_arguments.hpp"
#include "../common/kernel_launch.hpp"
#include "../common/kernel_ports.hpp"
#include "../common/sidecar.hpp"
#include "behaviour.hpp"
#include "map_source.hpp"
#include "program.hpp"

namespace heddle::source {
namespace {

using namespace kernels;

// NVRTC has no C library. These are the parts that kernels include out of habit.
constexpr const char* integer_types = R"(#pragma once
typedef signed char int8_t; typedef unsigned char uint8_t;
typedef short int16_t; typedef unsigned short uint16_t;
typedef int int32_t; typedef unsigned int uint32_t;
typedef long long int64_t; typedef unsigned long long uint64_t;
namespace std {
using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t;
using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t;
}
)";
constexpr const char* math_constants = R"(#pragma once
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif
#ifndef INFINITY
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#endif
)";

struct SourceBlock {
  explicit SourceBlock(const Context& context) : program(read_program(context)) {
    const std::string file = context.file();
    const std::string sidecar_path = without_ending(file) + ".json";
    std::optional<SidecarValue> sidecar;
    if (const auto json = file.empty() ? std::nullopt : context.read_json(sidecar_path)) {
      if (!is_patch(*json)) sidecar = sidecar_root(*json, sidecar_path);
    }
    SidecarValue entry = setting_value(context, "entry");
    if (!entry && sidecar) entry = sidecar->first_of({"entry", "entryPoint"});
    signature = read_signature(program->declarations, entry ? entry.text() : "",
                               without_ending(name_of_file(file)),
                               entry ? entry.origin() : Origin{file, "code"});
    spec.parameters = signature.parameters;
    spec.help =
        signature.help.empty() ? "The CUDA function " + signature.call_name + "." : signature.help;
    if (sidecar) read_sidecar(*sidecar, spec);
    read_settings(context, spec);
  }

  bool is_kernel() const { return signature.function->is_kernel; }

  std::shared_ptr<const Program> program;
  Signature signature;
  KernelSpec spec;
};

KernelSpec kernel_spec(const Context& context, const SourceBlock& block) {
  KernelSpec spec = block.spec;
  const std::vector<std::string> linked = context.input_names();
  for (Parameter& each : spec.parameters) {
    const bool is_linked = std::find(linked.begin(), linked.end(), each.name) != linked.end();
    if (is_linked && each.is_output()) each.direction = Direction::InOut;
  }
  const Function& kernel = *block.signature.function;
  const bool needs_shared =
      learn_from_code(kernel, block.program->unit, block.program->declarations, spec);
  if (needs_shared && !spec.shared_bytes && !context.path().empty()) {
    throw kernel.start->origin().error(
        R"(the kernel uses dynamic shared memory: give "shared_bytes" under "set")");
  }
  complete(spec, linked);
  return spec;
}

void add_headers(const Unit& unit, Kernel& kernel) {
  std::map<std::string, const SourceFile*> given;
  for (const auto& [directive, name, file] : unit.includes) {
    const auto [known, is_new] = given.emplace(name, file.get());
    if (known->second != file.get()) {
      throw directive->origin().error("two different headers are included as " + in_quotes(name) +
                                      ". Rename one");
    }
    if (!is_new) continue;
    if (file) {
      kernel.header(name, file->text, file->path);
    } else if (is_one_of(name, {"stdint.h", "cstdint"})) {
      kernel.header(name, integer_types);
    } else if (is_one_of(name, {"math.h", "cmath"})) {
      kernel.header(name, math_constants);
    } else if (is_one_of(name, {"stdio.h", "cstdio", "stddef.h", "cstddef"})) {
      kernel.header(name, "\n");
    }
  }
}

void plan_kernel(const Planner& planner, const SourceBlock& block) {
  const KernelSpec spec = kernel_spec(planner, block);
  const Unit& unit = block.program->unit;
  KernelSizes sizes(planner, spec);
  Kernel kernel = planner.kernel(HEDDLE_CODE_CUDA, unit.main->text, block.signature.call_name);
  if (planner.setting("fast_math").boolean()) kernel.flag(HEDDLE_KERNEL_FAST_MATH);
  launch_of(spec, sizes).apply_to(kernel.file(unit.main->path));
  add_headers(unit, kernel);
  const KernelArguments arguments(planner, spec, sizes, kernel);
  kernel.emit();
  arguments.set_outputs();
}

void describe_map(const Describer& describer, const SourceBlock& block) {
  const KernelSpec& spec = block.spec;
  describe_texts(describer, spec);
  if (const auto result = block.signature.result) {
    describer.add_output(Port("out", "What the function returns.").type(*result));
  } else if (!spec.first([](const Parameter& each) { return each.direction == Direction::Out; })) {
    throw block.signature.function->start->origin().error(
        "this function gives nothing. Return a value, or make it a __global__ kernel");
  }
  for (const Parameter& each : spec.parameters) {
    if (each.pointer || each.is_struct()) {
      throw each.origin.error("a per-element function takes numbers and vectors, and " +
                              in_quotes(each.name) + " is " + each.type_text() +
                              ". For whole buffers, make it a __global__ kernel");
    }
    Port port(each.name, each.help.empty() ? "An element." : each.help);
    port.type(each.type).fallback(each.fallback);
    if (each.range) port.range(each.range->first, each.range->second);
    each.direction == Direction::Out ? describer.add_output(port) : describer.add_input(port);
  }
}

void plan_map(const Planner& planner, const SourceBlock& block) {
  const std::vector<Parameter>& parameters = block.spec.parameters;
  std::vector<std::string> variables;  // Not the author's names, which might hide the function.
  std::vector<Value> untyped;
  for (const Parameter& each : parameters) {
    variables.push_back("heddle_argument" + std::to_string(variables.size()));
    if (!each.type) untyped.push_back(planner.input(each.name));
  }
  const Type common = common_type(untyped);
  const std::optional<Type> result = block.signature.result;
  const Unit& unit = block.program->unit;
  Map map = planner.map((result ? "heddle_result = " : "") + block.signature.call_name + "(" +
                        joined(variables) + ");");
  map.source(map_source(unit, block.program->declarations), unit.main->path);
  std::vector<std::string> outputs;
  if (result) {
    map.out("heddle_result", *result ? *result : common);
    outputs.emplace_back("out");
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Type type = parameters[i].type ? parameters[i].type : common;
    if (parameters[i].direction == Direction::Out) {
      map.out(variables[i], type);
      outputs.push_back(parameters[i].name);
    } else {
      map.in(variables[i], planner.input(parameters[i].name), type);
    }
  }
  const std::vector<Value> values = map.emit_all();
  for (size_t i = 0; i < values.size(); ++i) planner.output(outputs[i], values[i]);
}

void describe(Describer& describer) {
  if (describer.path().empty() && describer.file().empty() && !describer.setting("code")) return;
  const SourceBlock block(describer);
  if (block.is_kernel()) {
    describe_kernel(describer, kernel_spec(describer, block));
  } else {
    describe_map(describer, block);
  }
}

void plan(Planner& planner) {
  const SourceBlock block(planner);
  (block.is_kernel() ? plan_kernel : plan_map)(planner, block);
}

}  // namespace
}  // namespace heddle::source

HEDDLE_PLUGIN("source", HEDDLE_VERSION, plugin) {
  using heddle::Setting;
  heddle::kernels::add_kernel_settings(
      plugin
          .block(
              "source.cuda",
              "CUDA source, compiled as the patch runs. Give it as `code`, or name a .cu file as "
              "the block's type. The ports are the parameters of its kernel, or of its "
              "per-element function, which fuses with its neighbours.")
          .category("kernels")
          .file_ending(".cu")
          .setting(Setting("code", HEDDLE_SETTING_CODE, "The source, unless the type is a file."))
          .setting(Setting("fast_math", HEDDLE_SETTING_BOOL,
                           "Compile a kernel with fast, less exact math.")
                       .fallback("false"))
          .describe(heddle::source::describe)
          .plan(heddle::source::plan));
}
