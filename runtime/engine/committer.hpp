// Takes the editor's edits to the runner: values at once, and the rest by way of a build. The state
// machine in commit/ says when to build. The caller holds the engine's lock.
#pragma once

#include "engine/build/builder.hpp"
#include "engine/build/recipe.hpp"
#include "engine/build/signal.hpp"
#include "engine/commit/tickets.hpp"
#include "engine/document/editor.hpp"
#include "engine/lock.hpp"
#include "engine/run/runner.hpp"

namespace heddle {

class Committer {
 public:
  using Ticket = commit::Ticket;
  struct Parts {
    std::mutex& mutex;
    Editor& editor;
    Recipe& recipe;
    Data& data;
    Runner& runner;
    Janitor& janitor;
    Notices& notices;
  };

  Committer(const Parts& parts, std::shared_ptr<device::Device> device, double compile_seconds);

  Ticket commit(bool may_plan_here = true);
  // Of what is committed, after the catalog has changed.
  void build_again();
  // Takes up what has finished in the background.
  void take_finished();

  // It takes effect with the next commit; or, if not `with_commit`, with the next plan.
  void stage(std::unique_ptr<Restore> restore, bool with_commit);
  // Calls `change` with each that is on its way, and the renames since it came.
  void change_restores(const std::function<void(Restore&, Renames)>& change);

  const commit::State& state() const { return state_; }
  const commit::Outcome& outcome(Ticket ticket);
  commit::Outcome wait_for(Ticket ticket, Lock& lock);
  const commit::Outcome& last_edit() const { return tickets_.last_edit(); }
  std::string why_failed() const;
  FunctionCache::Counters cache_counters() { return functions_.counters(); }

 private:
  struct PendingRestore {
    std::unique_ptr<Restore> restore;
    uint64_t renames = 0;  // The lineage's count when it came.
    Ticket ticket = 0;
  };

  uint32_t match_edited_values();
  bool record_edited_values();
  bool take_edited_values(bool shows, bool reaches_build);
  bool may_mend(std::string_view key) const;
  Ticket announce(commit::Outcome outcome, const commit::Committed& event, bool may_plan_here);
  commit::Action tell(const commit::Event& event);
  void act(commit::Action action, bool may_plan_here = false);
  void start_build(bool may_plan_here);
  void end_build(std::unique_ptr<Build> build);
  bool give_late_values(Instance& instance);
  uint32_t install(Build& build);
  bool answer_builder();

  Parts parts_;
  commit::State state_;
  commit::Tickets tickets_;
  TextMap<Scalar> late_values_;              // Committed since the build started, for it to take.
  std::vector<uint32_t> edited_parameters_;  // The running plan's, for each edited value in turn.
  // What the last build may have failed for. With no list, any value.
  std::optional<std::vector<std::string>> suspects_;
  PendingRestore staged_, committed_;

  // These have threads, which stop before the rest goes.
  Signal signal_;
  FunctionCache functions_;
  Assembler assembler_;
  Builder builder_;
};

}  // namespace heddle
