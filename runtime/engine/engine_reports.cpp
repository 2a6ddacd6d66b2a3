// What the engine can tell. docs/reports.md gives the fields.
#include <future>

#include "catalog/describe.hpp"
#include "engine/engine.hpp"

namespace heddle {
namespace {

Description describe_patch_file(const StoredFile& file) {
  const Json& root = file.json();
  check_format(root, display_path(file.path()));
  const std::string stem = to_utf8(to_path(file.path()).stem());
  Description made{.id = stem,
                   .title = root["title"].is_string() ? root["title"].text() : stem,
                   .category = "patch",
                   .help = root["help"].text(),
                   .plugin = "flow",
                   .file = file.path()};
  for (const auto& [name, json] : root["inputs"].members()) {
    const InputSpec spec = parse_input(json);
    const bool ranged = json["min"].is_number() && json["max"].is_number();
    made.inputs.push_back({name, json["help"].text(), spec.type,
                           ranged ? uint32_t{HEDDLE_PORT_RANGE} : 0, json["value"],
                           json["min"].real(), json["max"].real()});
  }
  for (const auto& [name, link] : root["outputs"].members()) made.outputs.push_back({name});
  return made;
}

Json level_names(uint32_t levels) {
  Json names = Json::array();
  for (const char* name : {"hot", "warm", "recapture", "code", "cold"}) {
    if ((levels & 1) != 0) names.push(name);
    levels >>= 1;
  }
  return names;
}

}  // namespace

Diagnostics Engine::diagnostics() {
  const uint32_t events = poll().events;
  events_ = events;
  Diagnostics all = frame_diagnostics_;
  all.add(load_diagnostics_);
  all.add(catalog_->diagnostics());
  all.add(build_diagnostics_);
  for (const auto& [name, json] : committed_.root()["inputs"].members()) {
    const auto data = inputs_.committed().find(name);
    if (data == inputs_.committed().end()) continue;
    for (const std::string& note : data->second.notes)
      all.add({HEDDLE_NOTE, {committed_.file(), json.position(), "", "input", name}, note});
  }
  status_words_.report(all);
  if (plan_) sharing_.report(*plan_, all);
  return all;
}

Json Engine::report_catalog() const {
  std::map<std::string_view, Json> blocks;
  for (const plan::FlowType& type : plan::flow_types())
    blocks[type.description.id] = type.description.to_json();
  for (const std::string_view id : catalog_->ids()) {
    const ResolvedType type = *catalog_->find(id);
    Diagnostics problems;
    const auto described =
        type.file.empty() ? nullptr
                          : describe(type, loose_site(Json::object()), catalog_->files(), problems);
    if (described || type.file.empty())
      blocks[id] = (described ? *described : type.type->description).to_json();
    if (problems.error_count() > 0)
      options_.log.write(HEDDLE_WARNING, in_quotes(display_path(type.file)) +
                                             " is not listed: " + problems.error_text());
  }
  return Json::object(
      {{"plugins", catalog_->plugins_to_json()},
       {"blocks", Json::array_of(blocks, [](const auto& each) { return each.second; })}});
}

Json Engine::report_block_type(const std::string& type, const Json& block) {
  for (const plan::FlowType& flow : plan::flow_types()) {
    if (flow.description.id == type) return flow.description.to_json();
  }
  const fs::path& folder = editor_.patch().folder();
  if (plan::is_patch_file(type))
    return describe_patch_file(*catalog_->files().get(folder / to_path(type))).to_json();
  const ResolvedType resolved = plan::resolve_type(type, to_utf8(folder), *catalog_);
  if (!block && resolved.file.empty()) return resolved.type->description.to_json();
  BlockSite site = loose_site(block ? block : Json::object());
  site.folder = std::make_shared<std::string>(to_utf8(folder));
  Diagnostics problems;
  const auto description = describe(resolved, site, catalog_->files(), problems);
  if (description) return description->to_json();
  if (problems.error_count() == 0)
    throw Error(
        in_quotes(type) + " is not a block. Does it lack a sidecar? `heddle import` drafts one",
        HEDDLE_NOT_FOUND);
  throw PlacedError(problems);
}

Json Engine::report_patch() {
  const Json& root = editor_.patch().root();
  Json inputs = Json::array();
  for (const auto& [name, json] : root["inputs"].members()) {
    std::string type = "any";
    try {
      type = parse_input(json).type.name();
    } catch (const Error&) {
      type =
          json["type"].is_string() ? json["type"].text() : type;  // The commit says what is wrong.
    }
    Json input =
        Json::object({{"name", name}, {"kind", json["value"] ? "knob" : "buffer"}, {"type", type}});
    if (!json["value"]) input.set("bound", inputs_.is_bound(name));
    for (const char* field : {"value", "min", "max", "shape", "capacity", "file"})
      input.set(field, json[field]);
    inputs.push(std::move(input));
  }
  const auto output = [](const Json::Member& each) {
    return Json::object({{"name", each.name}, {"link", each.value}});
  };
  return Json::object(
      {{"inputs", inputs}, {"outputs", Json::array_of(root["outputs"].members(), output)}});
}

Json Engine::report_profile() {
  take_finished();
  poll_frames();
  // So that the figures do not depend on how far the janitor has got. During a build, it may be
  // waiting for a library.
  if (frames_.completed() == frames_.launched() && ended_build_ == newest_build_) janitor_.drain();
  const device::MemoryUse use = device_ ? device_->memory_use() : device::MemoryUse();
  const FunctionCache::Counters cache = functions_->counters();
  Json report =
      Json::object({{"device", device_ ? device_->name() : "none"},
                    {"frames", frames_.launched()},
                    {"memory", Json::object({{"in_use", use.in_use},
                                             {"pooled", use.pooled},
                                             {"allocations", use.allocations}})},
                    {"cache", Json::object({{"memory_hits", cache.memory_hits},
                                            {"disk_hits", cache.disk_hits},
                                            {"compiles", cache.compiles}})},
                    {"last_edit", Json::object({{"levels", level_names(last_edit_.levels)},
                                                {"seconds", last_edit_.seconds}})}});
  if (running_ && !lost_) profiler_.report(*running_, *device_, report);
  return report;
}

Json Engine::import_file(const std::string& file, const Json& options) const {
  FileStore files;  // Its own, so that the watcher still sees what has changed in the catalog's.
  const std::string path = to_utf8(fs::absolute(to_path(file)));
  if (plan::is_patch_file(path))
    throw Error("name the kernel's file, not " + in_quotes(file), HEDDLE_INVALID_ARGUMENT);
  return heddle::import_file(plan::resolve_type(path, "", *catalog_), options, files);
}

void Engine::check_code() {
  const plan::Plan& checked = plan();
  // Generated code must suit the oldest card. A block's own may use what only newer ones have.
  constexpr int oldest = 75;
  constexpr int recent = 90;
  std::shared_ptr<jit::Compiler> for_maps;
  std::shared_ptr<jit::Compiler> for_kernels;
  try {
    for_maps = jit::make_nvrtc_compiler(cache_, oldest);
    for_kernels = jit::make_nvrtc_compiler(cache_, recent);
  } catch (const Error& error) {
    throw Error(error.what(), HEDDLE_UNSUPPORTED);
  }
  const auto codes = codes_of(checked, [](const plan::Step& step) {
    return step.code && step.code->kind >= plan::Code::Kind::Cuda;
  });
  std::vector<std::exception_ptr> failures(codes.size());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t i = next++; i < codes.size(); i = next++) {
      const auto start = Clock::now();
      try {
        (codes[i]->kind == plan::Code::Kind::Map ? for_maps : for_kernels)
            ->compile(*codes[i], false, [&] {
              return std::chrono::duration<double>(Clock::now() - start).count() >
                     options_.compile_seconds;
            });
      } catch (...) {
        failures[i] = std::current_exception();
      }
    }
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min<size_t>(codes.size(), std::thread::hardware_concurrency()))
    helpers.push_back(std::async(std::launch::async, work));
  work();
  helpers.clear();
  Diagnostics found;
  for (size_t i = 0; i < codes.size(); ++i) {
    if (failures[i])
      report_step_failure(failures[i], checked,
                          *std::ranges::find(checked.steps, codes[i], &plan::Step::code), found);
  }
  if (found.error_count() == 0) return;
  build_diagnostics_.add(found);
  events_ |= diagnostics_changed;
  throw PlacedError(found);
}

}  // namespace heddle
