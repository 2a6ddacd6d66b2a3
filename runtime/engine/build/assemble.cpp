#include "engine/build/assemble.hpp"

#include <unordered_set>

#include "engine/build/memory.hpp"

namespace heddle {
namespace {

using plan::Buffer;
using plan::none;

// False if it would have to wait for a file.
bool make_plan(Build& build, device::Device* device, bool may_wait) {
  if (!build.flat) build.flat = plan::flatten(build.revision->patch, build.catalog);
  Diagnostics unreadable;
  if (!read_default_files(*build.flat, device, build.inputs, may_wait, unreadable)) return false;
  if (unreadable.error_count() > 0) {
    unreadable.add(build.flat->diagnostics);
    throw PlacedError(unreadable);
  }
  for (const auto& [name, data] : build.inputs) build.options.inputs[name] = data.bound;
  auto plan = std::make_shared<plan::Plan>(plan::compile(build.flat, build.options));
  if (build.predecessor.plan) plan::share_code(*build.predecessor.plan, *plan);
  Diagnostics found = plan->notes;
  for (const plan::Input& input : plan->inputs) {
    const BlockSite& site = plan->site(input.block);
    if (device == nullptr || input.buffer == none || build.inputs.contains(site.path)) continue;
    if (input.layout.counted) {  // It needs no data, so its memory was refused.
      build.plan = std::move(plan);
      throw Error("out of memory", HEDDLE_OUT_OF_MEMORY);
    }
    found.error({*site.file, site.json.position(), "", "input", site.path},
                "no data is bound to this input. Bind some, as with --in " + site.path +
                    "=FILE, or give it a default \"file\"");
  }
  if (found.error_count() > 0) throw PlacedError(found);
  build.plan = std::move(plan);
  return true;
}

void report_largest_buffers(const plan::Plan& plan, Diagnostics& diagnostics) {
  std::vector<const Buffer*> buffers;
  buffers.reserve(plan.buffers.size());
  for (const Buffer& buffer : plan.buffers) buffers.push_back(&buffer);
  std::ranges::sort(buffers, std::greater(), &Buffer::bytes);
  std::string text = "the device has no room for the " + size_text(plan.device_bytes()) +
                     " that this patch needs. The largest buffers are those of ";
  for (size_t i = 0; i < buffers.size() && i < 5; ++i) {
    text += (i > 0 ? ", " : "") + in_quotes(plan.site(buffers[i]->block).path) + " (" +
            size_text(buffers[i]->bytes) + ")";
  }
  diagnostics.error(plan.site(buffers.empty() ? plan::no_block : buffers[0]->block).place(), text);
}

// False if it would have to wait. Library plans come first, as they need no compiler.
bool bind_steps(const Assembler& assembler, Build& build, device::Program& program, bool with_code,
                bool may_wait) {
  const plan::Plan& plan = *build.plan;
  std::unordered_map<plan::CodePtr, device::FunctionPtr, plan::SameCode, plan::SameCode> found;
  Diagnostics failures;
  heddle_status status = HEDDLE_OK;
  for (size_t index = 0; index < plan.steps.size() && !failures.full(); ++index) {
    const plan::Step& step = plan.steps[index];
    device::BoundStep& bound = program.steps[index];
    if (assembler.device->needs_function(step) != with_code) continue;
    bound.arguments = step.arguments;
    try {
      if (with_code) {
        device::FunctionPtr& function = found[step.code];
        if (!function) function = assembler.functions->find(step.code);
        if (!(bound.function = function)) return false;
      }
      if (!assembler.device->prepare(plan, step, bound, may_wait)) return false;
    } catch (...) {
      if (!may_wait) return false;  // It may be an old failure, which deserves another try.
      const heddle_status own = report_step_failure(std::current_exception(), plan, step, failures);
      if (status != HEDDLE_DEVICE_LOST) status = own;
    }
  }
  if (status != HEDDLE_OK) throw PlacedError(failures, status);
  return true;
}

void make_instance(const Assembler& assembler, Build& build, device::Program program,
                   bool may_wait) {
  device::Device& device = *assembler.device;
  find_workspaces(program, build.predecessor, device);
  auto instance =
      std::make_unique<Instance>(assembler.device, std::move(program), find_memory(build, device));
  std::vector<device::BoundStep>& steps = instance->program().steps;
  const bool updates =
      build.predecessor.plan && same_structure(*build.predecessor.plan, *build.plan);
  for (const auto& [index, old] : build.predecessor.captures) {
    if (updates && old.prepared == steps[index].prepared &&
        old.arguments == steps[index].arguments && old.workspace == steps[index].workspace &&
        *build.predecessor.plan->steps[index].callbacks == *build.plan->steps[index].callbacks) {
      steps[index].recording = old.recording;
    }
  }
  if (!device.record(instance->program(), may_wait)) return;
  if (!updates) instance->instantiate();
  build.instance = std::move(instance);
  build.status = HEDDLE_OK;
}

template <class Work>
void guarded(Build& build, Work work) {
  try {
    work();
    if (build.status == HEDDLE_OK) build.diagnostics = build.plan->notes;
  } catch (const PlacedError& error) {
    build.diagnostics = error.diagnostics();
    build.status = error.status();
  } catch (const Error& error) {
    build.status = error.status();
    if (build.status != HEDDLE_OUT_OF_MEMORY || !build.plan)
      build.diagnostics.error({build.revision->patch.file()}, error.what());
  } catch (const std::exception& error) {
    build.diagnostics.error({build.revision->patch.file()},
                            std::string("planning failed: ") + error.what());
    build.status = HEDDLE_FAILED;
  }
  if (build.status == HEDDLE_OUT_OF_MEMORY && build.plan)
    report_largest_buffers(*build.plan, build.diagnostics);
}

}  // namespace

Predecessor::Predecessor(const Instance& running)
    : plan(running.program().plan), memory(running.memory()) {
  for (uint32_t index = 0; index < plan->steps.size(); ++index) {
    if (plan->steps[index].kind == plan::StepKind::Capture)
      captures.emplace(index, running.program().steps[index]);
  }
}

FunctionCache::Codes codes_of(const plan::Plan& plan,
                              const std::function<bool(const plan::Step&)>& needed) {
  std::unordered_set<plan::CodePtr, plan::SameCode, plan::SameCode> seen;
  FunctionCache::Codes codes;
  for (const plan::Step& step : plan.steps) {
    if (needed(step) && seen.insert(step.code).second) codes.push_back(step.code);
  }
  return codes;
}

heddle_status report_step_failure(const std::exception_ptr& error, const plan::Plan& plan,
                                  const plan::Step& step, Diagnostics& diagnostics) {
  try {
    std::rethrow_exception(error);
  } catch (const jit::CompileError& failure) {
    failure.report(plan, step, diagnostics);
  } catch (const PlacedError& failure) {
    diagnostics.add(failure.diagnostics());
  } catch (const Error& failure) {
    diagnostics.error(plan.site(step).place(), failure.what());
    if (failure.status() == HEDDLE_DEVICE_LOST || failure.status() == HEDDLE_OUT_OF_MEMORY)
      return failure.status();
  }
  return HEDDLE_FAILED;
}

void Assembler::try_now(Build& build) const {
  guarded(build, [&] {
    if (!make_plan(build, device.get(), false)) return;
    device::Program program{build.plan, std::vector<device::BoundStep>(build.plan->steps.size())};
    constexpr size_t most_steps = 200;  // The driver takes about 3 microseconds for each.
    if (program.steps.size() <= most_steps && bind_steps(*this, build, program, true, false) &&
        bind_steps(*this, build, program, false, false)) {
      make_instance(*this, build, std::move(program), false);
    }
  });
}

void Assembler::finish(Build& build, const jit::ShouldStop& stop,
                       const std::function<bool()>& quick) const {
  guarded(build, [&] {
    if (!build.plan) make_plan(build, device.get(), true);
    if (!device) return void(build.status = HEDDLE_OK);
    const auto needed = [&](const plan::Step& step) { return device->needs_function(step); };
    const FunctionCache::Codes codes = codes_of(*build.plan, needed);
    device::Program program{build.plan, std::vector<device::BoundStep>(build.plan->steps.size())};
    const auto& running = build.predecessor.plan;
    functions->request(codes, running ? codes_of(*running, needed) : FunctionCache::Codes(),
                       running && quick());
    bind_steps(*this, build, program, false, true);
    while (functions->wait(codes, stop)) {
      if (bind_steps(*this, build, program, true, true))
        return make_instance(*this, build, std::move(program), true);
      functions->request(codes, {}, false);  // One was evicted meanwhile.
    }
  });
}

}  // namespace heddle
