#include "engine/committer.hpp"

#include "engine/run/values.hpp"

namespace heddle {
namespace {

using Clock = std::chrono::steady_clock;
using commit::Action;
using commit::Outcome;

// Planning this many blocks takes less time than handing them to another thread and back.
constexpr size_t most_blocks_planned_at_once = 160;
// A larger file, such as a neural network, makes one block as much work as hundreds.
constexpr uint64_t most_file_bytes_planned_at_once = 32 << 10;

// Whether a body names a file that the running patch does not, and which may be of any size.
bool names_new_file(const Json& body, const plan::FlatPatch& running) {
  return std::ranges::any_of(body["blocks"].members(), [&](const Json::Member& block) {
    const std::string& type = block.value["type"].text();
    if (type.starts_with("flow.")) {
      const auto holds_one = [&](const Json::Member& each) {
        return names_new_file(each.value, running);
      };
      return std::ranges::any_of(block.value.members(), holds_one) ||
             std::ranges::any_of(block.value["cases"].members(), holds_one);
    }
    const std::optional<ResolvedType> known = running.catalog->find(type);
    return (!known || !known->file.empty()) &&
           std::ranges::none_of(running.blocks, [&](const plan::FlatBlock& each) {
             return each.site.json["type"].text() == type;
           });
  });
}

bool is_quick_to_plan(const Build& build) {
  if (!build.predecessor.plan) return false;
  const plan::FlatPatch& running = *build.predecessor.plan->patch;
  const Json& wanted = build.revision->patch.root();
  const auto is_large = [&](const plan::FlatBlock& block) {
    return !block.type.file.empty() &&
           build.catalog->files().get(to_path(block.type.file))->stamp().size >
               most_file_bytes_planned_at_once;
  };
  return running.catalog == build.catalog &&
         std::max(running.blocks.size(), wanted["blocks"].size()) <= most_blocks_planned_at_once &&
         std::ranges::none_of(running.blocks, is_large) &&
         (build.flat.get() == &running || !names_new_file(wanted, running));
}

// In the running plan, the name may be another block's.
bool is_renamed(std::string_view key, Renames renames) {
  const size_t dot = key.find('.');
  return dot != std::string_view::npos && std::ranges::any_of(renames, [&](const Rename& each) {
           return is_under(key.substr(0, dot), each.from) || is_under(key.substr(0, dot), each.to);
         });
}

}  // namespace

Committer::Committer(const Parts& parts, std::shared_ptr<device::Device> device,
                     double compile_seconds)
    : parts_(parts),
      functions_(device, compile_seconds, [this] { signal_.notify(); }),
      assembler_{std::move(device), &functions_},
      builder_(assembler_, [this] { return answer_builder(); }) {}

commit::Ticket Committer::commit(bool may_plan_here) {
  using Need = Inputs::Need;
  auto& [mutex, editor, recipe, data, runner, janitor, notices] = parts_;
  notices.throw_if_lost();
  take_finished();
  Outcome outcome{.start = Clock::now()};
  const RevisionPtr revision = editor.revise();
  const Need uploads = data.inputs.need(runner.instance());
  const uint32_t value_levels = match_edited_values();
  const bool restores = staged_.restore != nullptr;
  const bool is_at_rest = runner.instance() != nullptr && state_.building == 0 && !state_.failed;
  const bool needs_build = revision || uploads == Need::NewPlan || value_levels == plan::cold ||
                           (restores && !is_at_rest) ||
                           ((value_levels & plan::recapture) != 0 &&
                            (uploads == Need::CommittedPlan || !record_edited_values()));
  const bool shows = !needs_build && uploads != Need::CommittedPlan &&
                     (value_levels != 0 || uploads != Need::Nothing || restores);

  const uint32_t data_levels = data.inputs.commit(runner.instance(), shows);
  if (revision) recipe.set_revision(revision);
  if (revision || uploads == Need::NewPlan) data.inputs.reserve_for(recipe.revision().patch);
  if (restores && shows) runner.restore(*staged_.restore);
  staged_.ticket = state_.last + 1;
  if (restores) committed_ = shows ? PendingRestore() : std::move(staged_);
  staged_ = {};
  const bool mends = take_edited_values(shows, !needs_build && (shows || state_.wanted == 0));
  editor.finish_commit();

  if (shows) {
    outcome.levels = data_levels | value_levels | (restores ? plan::hot : 0U) |
                     (runner.flush() ? 0U : plan::cold);
    outcome.status = HEDDLE_OK;
    outcome.seconds = std::chrono::duration<double>(Clock::now() - outcome.start).count();
  }
  return announce(outcome, {needs_build, mends, outcome.start}, may_plan_here && needs_build);
}

void Committer::build_again() {
  if (state_.last == 0 || parts_.notices.is_lost()) return;
  const Outcome outcome{.start = Clock::now()};
  announce(outcome, {true, false, outcome.start}, false);
}

// A commit that is not shown at once fares as the newest build does.
commit::Ticket Committer::announce(Outcome outcome, const commit::Committed& event,
                                   bool may_plan_here) {
  const Action action = tell(event);
  outcome.ticket = state_.last;
  outcome.build = state_.newest_build();
  if (outcome.status == HEDDLE_BUSY && outcome.build == 0)
    outcome.status = state_.failed ? HEDDLE_FAILED : HEDDLE_OK;
  tickets_.add(outcome);
  act(action, may_plan_here);
  return outcome.ticket;
}

// Finds their parameters in the running plan, and gives the levels at which that can take them:
// `cold` if it cannot.
uint32_t Committer::match_edited_values() {
  const Instance* running = parts_.runner.instance();
  edited_parameters_.clear();
  uint32_t levels = 0;
  for (const Editor::Entry* entry : parts_.editor.edited_values()) {
    const auto& [key, value] = *entry;
    if (running == nullptr || is_renamed(key, parts_.editor.lineage().unsettled()))
      return plan::cold;
    edited_parameters_.push_back(running->hot_parameter(key, value.scalar));
    const uint32_t level = level_of_value(*running, edited_parameters_.back(), value.scalar);
    // A size that is back where it was must still come after the one that is being built.
    if (level == plan::cold || (state_.building != 0 && running->is_shaped_by(key)))
      return plan::cold;
    levels |= level;
  }
  return levels;
}

// If a library refuses a value, a build will say why.
bool Committer::record_edited_values() {
  KeyedValues values;
  for (const Editor::Entry* entry : parts_.editor.edited_values())
    values.emplace_back(entry->first, entry->second.scalar);
  return record_values(*parts_.runner.instance(), *assembler_.device, values, false);
}

// Says whether one of them may mend the last build.
bool Committer::take_edited_values(bool shows, bool reaches_build) {
  Instance* running = parts_.runner.instance();
  bool mends = false;
  auto parameter = edited_parameters_.begin();
  for (const Editor::Entry* entry : parts_.editor.edited_values()) {
    const auto& [key, value] = *entry;
    parts_.recipe.set_value(key, value.scalar);
    if (reaches_build && state_.building != 0) late_values_[key] = value.scalar;
    if (shows) running->set_parameter(*parameter++, value.scalar);
    mends = mends || (state_.failed && may_mend(key));
  }
  return mends;
}

bool Committer::may_mend(std::string_view key) const {
  return !suspects_ || std::ranges::count(*suspects_, key) > 0;
}

void Committer::stage(std::unique_ptr<Restore> restore, bool with_commit) {
  (with_commit ? staged_ : committed_) = {std::move(restore), parts_.editor.lineage().count()};
}

void Committer::change_restores(const std::function<void(Restore&, Renames)>& change) {
  const Lineage& lineage = parts_.editor.lineage();
  for (PendingRestore* pending : {&staged_, &committed_}) {
    if (pending->restore)
      change(*pending->restore, lineage.between(pending->renames, lineage.count()));
  }
}

Action Committer::tell(const commit::Event& event) {
  const commit::Transition next = commit::step(state_, event);
  state_ = next.state;
  return next.action;
}

void Committer::act(Action action, bool may_plan_here) {
  if (action == Action::StartBuild) start_build(may_plan_here);
  if (action == Action::GiveUpBuild) builder_.give_up();
}

void Committer::start_build(bool may_plan_here) {
  late_values_.clear();
  std::unique_ptr<Build> build = parts_.recipe.make_build(parts_.runner.instance());
  build->inputs = parts_.data.inputs.suiting(build->revision->patch);
  build->states = States(parts_.data.states);
  build->states.rename(parts_.editor.lineage().between(0, build->revision->renames));
  if (may_plan_here && is_quick_to_plan(*build)) assembler_.try_now(*build);
  if (build->status == HEDDLE_BUSY) return builder_.start(std::move(build));
  end_build(std::move(build));
}

void Committer::take_finished() {
  if (std::unique_ptr<Build> build = builder_.take()) end_build(std::move(build));
  if (state_.wanted != 0) act(tell(commit::Launched{Clock::now()}));
  if (parts_.runner.may_find_optimised_code(functions_) && !parts_.notices.is_lost())
    parts_.runner.take_optimised_code(functions_);
}

// On the builder's thread. The next build must not wait for the host's next call.
bool Committer::answer_builder() {
  signal_.notify();
  const Lock lock(parts_.mutex, std::try_to_lock);
  if (!lock || state_.wanted == 0) return lock.owns_lock();
  if (std::unique_ptr<Build> build = builder_.take()) end_build(std::move(build));
  signal_.notify();
  return true;
}

void Committer::end_build(std::unique_ptr<Build> build) {
  auto& [mutex, editor, recipe, data, runner, janitor, notices] = parts_;
  recipe.learn_from(*build);
  data.inputs.keep_default_files(build->inputs);
  if (build->status == HEDDLE_BUSY) {
    janitor.retire(std::move(build));
    return act(tell(commit::GaveUp()));
  }
  const std::string& file = build->revision->patch.file();
  uint32_t levels = 0;
  bool again = false;
  try {
    if (build->instance) again = !give_late_values(*build->instance);
    if (build->status == HEDDLE_OK) levels = install(*build);
  } catch (const Error& error) {
    build->diagnostics.add(Notices::diagnostics_of(error, file));
    build->status = error.status();
  }
  const bool failed = build->status != HEDDLE_OK;
  if (failed) {
    notices.note_failure(PlacedError(build->diagnostics, build->status), file);
    suspects_ = build->plan ? std::optional(deciding_values(*build->plan)) : std::nullopt;
    again = std::ranges::any_of(late_values_, [&](auto& late) { return may_mend(late.first); });
  }
  const heddle_status status = !failed || notices.is_lost() ? build->status : HEDDLE_FAILED;
  tickets_.resolve(state_.building, status, levels, Clock::now());
  notices.set(Notices::build, std::move(build->diagnostics));
  const auto catalog = failed ? nullptr : build->catalog;
  janitor.retire(std::move(build), catalog);
  act(tell(failed ? commit::Event(commit::Failed{again}) : commit::Built{again}));
}

// False if one of them needs another plan. The rest are given all the same, as frames show them.
bool Committer::give_late_values(Instance& instance) {
  KeyedValues recorded;
  bool takes_all = true;
  for (const auto& [key, value] : late_values_) {
    const uint32_t parameter = instance.hot_parameter(key, value);
    const uint32_t level = level_of_value(instance, parameter, value);
    if (level == plan::hot) instance.set_parameter(parameter, value);
    if (level == plan::recapture) recorded.emplace_back(key, value);
    takes_all = takes_all && level != plan::cold;
  }
  // No build runs now, so none holds the libraries.
  return (recorded.empty() || record_values(instance, *assembler_.device, recorded, true)) &&
         takes_all;
}

uint32_t Committer::install(Build& build) {
  Lineage& lineage = parts_.editor.lineage();
  const uint64_t renames = build.revision->renames;
  const bool restores = committed_.restore && committed_.ticket <= state_.building;
  if (restores) {
    committed_.restore->states.rename(lineage.between(committed_.renames, renames));
    committed_.renames = std::max(committed_.renames, renames);
  }
  const bool is_overtaken = state_.wanted != 0;
  const uint32_t levels =
      parts_.runner.install({build.plan, build.instance, build.inputs, lineage.between(0, renames),
                             restores ? committed_.restore.get() : nullptr, is_overtaken,
                             build.diagnostics, build.retired});
  if (restores) committed_ = {};
  lineage.settle(*build.revision);
  if (!is_overtaken) parts_.data.inputs.drop_unsuited(build.revision->patch, parts_.editor.patch());
  return levels;
}

const Outcome& Committer::outcome(Ticket ticket) {
  take_finished();
  if (const Outcome* found = tickets_.find(ticket)) return *found;
  throw Error("this ticket was never given out, or is too old", HEDDLE_INVALID_ARGUMENT);
}

Outcome Committer::wait_for(Ticket ticket, Lock& lock) {
  // Another thread's commits may push the ticket out of the ring meanwhile.
  Outcome result = outcome(ticket);
  while (true) {
    const uint64_t seen = signal_.count();
    take_finished();
    if (const Outcome* now = tickets_.find(ticket)) {
      result = *now;
    } else if (result.status == HEDDLE_BUSY && state_.ended >= result.build) {
      result.status = state_.failed ? HEDDLE_FAILED : HEDDLE_OK;
    }
    const bool wants_best = result.status == HEDDLE_OK && !parts_.notices.is_lost();
    if (wants_best && parts_.runner.runs_quick_code())
      parts_.runner.take_optimised_code(functions_);
    const bool is_best = state_.has_settled(ticket) && !parts_.runner.runs_quick_code();
    if (result.status != HEDDLE_BUSY && (!wants_best || is_best)) return result;
    act(tell(commit::Awaited{result.build}));
    builder_.note_waiting();
    without(lock, [&] { signal_.wait(seen); });
  }
}

std::string Committer::why_failed() const {
  const Diagnostics& found = parts_.notices.on(Notices::build);
  return found.error_count() > 0 ? found.error_text()
                                 : "this commit failed, and a later one has mended it";
}

}  // namespace heddle
