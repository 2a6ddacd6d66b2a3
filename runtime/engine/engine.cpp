#include "engine/engine.hpp"

#include <charconv>

#include "core/limits.hpp"
#include "engine/build/check_code.hpp"
#include "engine/document/knobs.hpp"
#include "engine/report/reports.hpp"

namespace heddle {
namespace {

std::shared_ptr<device::Device> open_device(const EngineOptions& options,
                                            std::shared_ptr<jit::DiskCache> cache) {
  const std::string& name = options.device;
  if (name == "none") return nullptr;
  int ordinal = 0;
  const char* const end = name.data() + name.size();
  const bool is_cuda =
      name == "cuda" || (name.starts_with("cuda:") && name.size() > 5 && name.size() < 10 &&
                         std::from_chars(name.data() + 5, end, ordinal).ptr == end && ordinal >= 0);
  if (!is_cuda && name != "cpu") {
    throw Error(in_quotes(name) + " is not a device." + suggestion(name, {"cuda", "cpu"}) +
                    " Use cuda, cuda:N or cpu",
                HEDDLE_INVALID_ARGUMENT);
  }
  const device::DeviceOptions chosen{std::move(cache), options.guard_bands, options.step_by_step,
                                     options.log, options.planning.limits};
  return is_cuda ? device::open_cuda(ordinal, chosen) : device::open_cpu(chosen);
}

plan::Options planning_for(const EngineOptions& options, const device::Device* device) {
  plan::Options planning = options.planning;
  planning.verify = options.guard_bands;
  planning.pack = !options.guard_bands;  // Bands lie around an allocation.
  if (device != nullptr) planning.card = device->size();
  if (planning.limits) planning.card = planning.limits->size();
  planning.reside =
      !options.step_by_step && (device == nullptr || device->can_run_loops_in_kernels());
  return planning;
}

}  // namespace

Engine::Engine(EngineOptions options)
    : options_(std::move(options)),
      cache_(std::make_shared<jit::DiskCache>(options_.cache_folder, options_.log)),
      device_(open_device(options_, cache_)),
      recipe_(std::make_shared<Catalog>(Catalog::Options{options_.plugin_paths, cache_->scratch(),
                                                         options_.log, options_.shipped_plugins}),
              planning_for(options_, device_.get())),
      janitor_(device_),
      data_(device_, janitor_),
      runner_(device_, options_.frames_in_flight, options_.frames_per_second, data_, janitor_,
              notices_),
      committer_({mutex_, editor_, recipe_, data_, runner_, janitor_, notices_}, device_,
                 options_.compile_seconds),
      reloader_({mutex_, editor_, file_, recipe_, committer_, janitor_, notices_}, options_.log) {}

Engine::Drain::~Drain() {
  try {
    if (engine.device_) engine.device_->wait();
  } catch (const Error& error) {
    engine.options_.log.write(HEDDLE_DEBUG, error.what());
  }
}

device::Device& Engine::device() {
  if (!device_) throw Error("this engine has no device: it only plans", HEDDLE_NO_DEVICE);
  notices_.throw_if_lost();
  return *device_;
}

Outputs& Engine::outputs() {
  device();
  return data_.outputs;
}

const std::shared_ptr<const plan::Plan>& Engine::plan() {
  committer_.take_finished();
  if (runner_.plan()) return runner_.plan();
  const commit::State& commits = committer_.state();
  if (commits.building != 0) throw Error("the first plan is not ready yet", HEDDLE_BUSY);
  throw Error(commits.last == 0 ? "nothing has been committed yet" : committer_.why_failed());
}

void Engine::note_failure(const Error& error) {
  notices_.note_failure(error, recipe_.revision().patch.file());
}

void Engine::load_text(std::string_view text, const std::string& file, Lock& lock) {
  const fs::path folder = editor_.patch().folder();
  const std::shared_ptr<const Catalog> catalog = recipe_.catalog();
  try {
    editor_.replace(without(lock, [&] { return parse_patch(text, file, folder); }));
  } catch (const PlacedError& error) {
    notices_.set(Notices::load, error.diagnostics());
    throw;
  }
  for (const Notices::Topic topic : {Notices::load, Notices::preset, Notices::restore})
    notices_.set(topic, {});
  if (file.empty() || to_utf8(fs::absolute(to_path(file))) != file_.path) file_.path.clear();
  // The files that it uses may have been saved with it.
  if (catalog->files().forget_changed()) editor_.renew();
}

void Engine::load_file(const std::string& file, Lock& lock) {
  const fs::path path = fs::absolute(to_path(file));
  const FileStamp stamp = FileStamp::of(path);
  const std::string text =
      without(lock, [&] { return read_whole_file(to_path(file), limits::text_file_bytes); });
  file_.path = to_utf8(path);
  file_.stamp = stamp;
  load_text(text, file, lock);
  file_.contents = editor_.patch().root();
}

void Engine::save_file(const std::string& file, Lock& lock) {
  const Patch patch = editor_.patch();
  std::error_code ignored;
  const bool is_own =
      !file_.path.empty() && fs::equivalent(to_path(file), to_path(file_.path), ignored);
  // The watcher must not take the new file for an edit from outside, before this has its turn
  // again.
  const Lock not_reloading = without(lock, [&] {
    Lock paused = reloader_.pause();
    write_patch(patch, file);
    return paused;
  });
  if (is_own) file_.contents = patch.root();
}

Json Engine::load_preset(std::string_view text, const std::string& file) {
  Diagnostics warnings;
  Json set = apply_preset(editor_, parse_json(text, file, !file.empty()), file, warnings);
  notices_.set(Notices::preset, std::move(warnings));
  return set;
}

void Engine::set_value(std::string_view key, const Json& json) {
  if (editor_.set_value(key, json)) return;
  const Array array = parse_upload(key, editor_.buffer_input(key), json);
  upload(key, array.layout, array.bytes.data());
}

void Engine::upload(std::string_view key, const Layout& layout, const void* data,
                    const std::vector<std::string>& notes) {
  if (data == nullptr && layout.bytes() > 0)
    throw Error("the data is null", HEDDLE_INVALID_ARGUMENT);
  if (key.find('.') != std::string_view::npos) return editor_.set_literal(key, layout, data);
  notices_.throw_if_lost();
  if (data_.upload(key, editor_.buffer_input(key), layout, data, notes))
    notices_.raise(Notices::diagnostics_changed);
}

commit::Ticket Engine::commit() {
  // Edits leave a file that did not load behind.
  if (notices_.on(Notices::load).error_count() > 0 && editor_.revise() &&
      editor_.patch().root() != file_.contents)
    notices_.set(Notices::load, {});
  return committer_.commit();
}

bool Engine::launch(const std::optional<FrameTime>& time) {
  device();
  plan();
  return runner_.launch(time);
}

void Engine::wait(Lock& lock) {
  device::Device& queue = device();
  const uint64_t launched = runner_.frames().launched();
  without(lock, [&] { queue.wait(); });
  runner_.frames().note_done(launched);
  if (options_.guard_bands) runner_.check_guard_bands();
}

void Engine::reset(std::string_view block) {
  committer_.take_finished();
  // The states go by the names of the plan that runs.
  const Renames renames = editor_.lineage().unsettled();
  const plan::Plan* running = runner_.plan().get();
  const auto is_target = [&](const plan::FlatBlock& each) {
    return is_under(renamed(each.site.path, renames), block);
  };
  if (!block.empty() && running != nullptr && !editor_.patch().block(block) &&
      std::ranges::none_of(running->patch->blocks, is_target)) {
    std::vector<std::string_view> paths;
    for (const plan::State& state : running->states)
      paths.emplace_back(running->site(state.block).path);
    throw Error("no block is named " + in_quotes(block) + "." + suggestion(block, paths),
                HEDDLE_NOT_FOUND);
  }
  data_.states.reset(block, renames);
  committer_.change_restores(
      [&](Restore& restore, Renames since) { restore.states.reset(block, since); });
}

void Engine::seek(int64_t frame) {
  runner_.timeline().go_to(frame, std::nullopt);
  committer_.change_restores([&](Restore& restore, Renames) {
    restore.frame = frame;
    restore.seconds.reset();
  });
}

void Engine::take_news() {
  try {
    committer_.take_finished();
    runner_.poll();
  } catch (const Error& error) {
    note_failure(error);
    if (!notices_.is_lost()) throw;
  }
}

Engine::State Engine::peek() {
  take_news();
  return {.next_frame = runner_.timeline().frame(),
          .has_plan = runner_.plan() != nullptr,
          .building = committer_.state().building != 0,
          .device_lost = notices_.is_lost(),
          .next_seconds = runner_.timeline().seconds()};
}

Engine::State Engine::poll() {
  State state = peek();
  state.events = notices_.take_events();
  return state;
}

std::shared_ptr<TakenCheckpoint> Engine::take_checkpoint() {
  device();
  plan();
  return runner_.take_checkpoint();
}

void Engine::load_state(const std::string& file, Lock& lock) {
  notices_.throw_if_lost();
  Json knobs;
  std::unique_ptr<Restore> restore = without(lock, [&] {
    const Checkpoint checkpoint = read_checkpoint(to_path(file));
    knobs = checkpoint.knobs;
    return std::make_unique<Restore>(checkpoint, in_quotes(file), device_.get());
  });
  knobs = fitting_knobs(editor_.patch(), knobs, file, HEDDLE_WARNING, restore->notes);
  for (const auto& [name, value] : knobs.members()) editor_.set_value(name, value);
  committer_.stage(std::move(restore), true);
}

void Engine::take_over(const Checkpoint& checkpoint, Lock& lock) {
  device::Device* const target = &device();
  std::unique_ptr<Restore> restore = without(
      lock, [&] { return std::make_unique<Restore>(checkpoint, "the other engine", target); });
  committer_.take_finished();
  if (runner_.instance() != nullptr) return runner_.restore(*restore);
  runner_.timeline().go_to(restore->frame, restore->seconds);
  committer_.stage(std::move(restore), false);
}

Diagnostics Engine::diagnostics() {
  take_news();
  Diagnostics all = notices_.on(Notices::frames);
  all.add(notices_.on(Notices::load));
  all.add(recipe_.catalog()->diagnostics());
  for (const Notices::Topic topic : {Notices::build, Notices::restore, Notices::preset})
    all.add(notices_.on(topic));
  report_input_notes(recipe_.revision().patch, data_.inputs, all);
  runner_.report(all);
  return all;
}

Json Engine::report_profile(Lock& lock) {
  committer_.take_finished();
  runner_.poll();
  // So that the figures do not depend on how far the janitor has got. During a build, it may be
  // waiting for a library.
  const Frames& frames = runner_.frames();
  if (frames.completed() == frames.launched() && committer_.state().building == 0)
    without(lock, [&] { janitor_.drain(); });
  Json report = report_counters(device_.get(), frames.launched(), committer_.cache_counters(),
                                committer_.last_edit());
  runner_.report_profile(report);
  return report;
}

void Engine::check_code(Lock& lock) {
  const std::shared_ptr<const plan::Plan> checked = plan();
  const Diagnostics found = without(lock, [&] {
    return heddle::check_code(*checked, cache_, options_.compile_seconds, options_.planning.limits);
  });
  if (found.error_count() == 0) return;
  if (checked == runner_.plan()) {
    Diagnostics all = notices_.on(Notices::build);
    all.add(found);
    notices_.set(Notices::build, std::move(all));
  }
  throw PlacedError(found);
}

}  // namespace heddle
