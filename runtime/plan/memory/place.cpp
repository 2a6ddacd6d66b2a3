// Walks the tasks in order, and puts each value where one that is no longer needed lay. It may
// count on that order: order() afterwards makes any steps that share memory wait for each other.
#include "plan/memory/placer.hpp"

namespace heddle::plan {
namespace {

// A step over this much memory fills the GPU alone, so making it wait for another costs nothing.
constexpr uint64_t worth_waiting_for = uint64_t{4} << 20;
constexpr size_t most_tried = 16;  // Of any search, so that planning stays linear.

}  // namespace

BlockId Placer::block() {
  return scope().position < scope().sequence.tasks.size() ? graph_.nodes[task().lead].block
                                                          : no_block;
}

uint32_t Placer::add_buffer(Buffer::Kind kind, uint64_t bytes, BlockId owner) {
  plan_.buffers.push_back({kind, bytes, owner});
  holders_.push_back(0);
  return static_cast<uint32_t>(plan_.buffers.size() - 1);
}

Location Placer::append_to(uint32_t& buffer, Buffer::Kind kind, uint64_t bytes) {
  if (buffer == none) buffer = add_buffer(kind, 0, no_block);
  return {buffer, std::exchange(plan_.buffers[buffer].bytes, plan_.buffers[buffer].bytes + bytes)};
}

Location Placer::tickets(uint64_t count) {
  return {add_buffer(Buffer::Kind::Tickets, count * 4, block())};
}

Location Placer::of(ValueId id) {
  const ValueId root = graph_.root(id);
  const Value& value = graph_.values[root];
  uint32_t& buffer = buffers_of_[root];
  if (value.origin == Origin::Ticket) return tickets(1);
  if (value.origin == Origin::Status) {
    if (words_.contains(root)) return words_[root];
    plan_.status_words.push_back(graph_.status_words[value.index]);
    return words_[root] = append_to(plan_.status_buffer, Buffer::Kind::Status, 8);
  }
  if (value.origin == Origin::Probe) {
    const StatusWord& word = graph_.status_words[value.index];
    const Location place =
        append_to(plan_.profile.buffer, Buffer::Kind::Profile, sizeof(Profile::Statistics));
    plan_.profile.probes.push_back({word.block, word.text, place.offset});
    return place;
  }
  if (buffer == none && value.origin == Origin::Input) {
    plan_.inputs[value.index].buffer = buffer =
        add_buffer(Buffer::Kind::Input, value.bytes(), plan_.inputs[value.index].block);
  } else if (buffer == none && value.origin == Origin::Constant) {
    const auto [known, is_new] = constant_buffers_.try_emplace(graph_.constants[value.index].get());
    if (is_new) known->second = add_buffer(Buffer::Kind::Constant, value.bytes(), block());
    buffer = known->second;
    plan_.buffers[buffer].contents = graph_.constants[value.index];
  }
  if (buffer == none)
    throw Error("the planner used a value before it was placed. Please report this patch");
  return {buffer, graph_.values[id].offset};
}

bool Placer::adds_no_wait(const Free& free) {
  const Scope& owner = *scopes_[free.depth];
  return owner.position >= owner.sequence.tasks.size() ||
         std::ranges::all_of(free.users, [&](uint32_t user) {
           return descends(owner.sequence.tasks[owner.position].ancestors, owner.position - user);
         });
}

// The bytes of the largest value that is soon written while this one is still needed.
uint64_t Placer::largest_meanwhile(ValueId value) {
  const std::vector<Task>& tasks = scope().sequence.tasks;
  const size_t last = std::min<size_t>(last_use(value), scope().position + most_tried);
  uint64_t largest = 0;
  for (size_t k = scope().position + 1; k <= last && k < tasks.size(); ++k) {
    for (const Definition& write : tasks[k].writes)
      largest = std::max(largest, graph_.values[write.value].bytes());
  }
  return largest;
}

// The last free buffer that holds `to_spare` bytes is not given to anything smaller.
uint32_t Placer::temporary(uint64_t bytes, uint64_t most_times_larger, uint64_t to_spare) {
  const auto fitting = free_.lower_bound(to_spare);
  const bool spares =
      to_spare > bytes && fitting != free_.end() && std::next(fitting) == free_.end();
  const auto end = spares ? fitting : free_.end();
  auto free = free_.lower_bound(bytes);
  for (size_t tried = 0;
       free != end && free->first <= bytes * most_times_larger && tried < most_tried;
       ++free, ++tried) {
    if (bytes >= worth_waiting_for || adds_no_wait(left_by_[free->second]))
      return free_.extract(free).mapped();
  }
  return add_buffer(Buffer::Kind::Temporary, bytes, block());
}

void Placer::release(uint32_t buffer) {
  holders_[buffer] = 0;
  auto users = scope().users.extract(buffer);
  if (!reuses_) return;
  // Before others of its size, as the one most likely to be in the cache.
  const uint64_t bytes = plan_.buffers[buffer].bytes;
  free_.emplace_hint(free_.lower_bound(bytes), bytes, buffer);
  left_by_[buffer] = {scopes_.size() - 1, users ? users.mapped() : std::vector{scope().position}};
  scope().released.push_back(buffer);
}

uint32_t Placer::last_use(ValueId value) {
  const auto found = scope().last_use.find(value);
  return found != scope().last_use.end() ? found->second : forever;
}

// Whether this task is the last to read what the buffer holds, in a way that lets it write there.
bool Placer::can_overwrite(const Read& read, const Definition& write) {
  if (!reuses_ || last_use(read.root) != scope().position ||
      holders_[buffers_of_[read.root]] != read.root)
    return false;
  if (graph_.values[read.root].bytes() != graph_.values[write.value].bytes()) return false;
  // A branch's bodies know where the value is, and see to it themselves.
  if (write.tied != 0)
    return read.root == graph_.root(write.tied) &&
           (read.how == Read::How::Tied || graph_.nodes[task().lead].kind == NodeKind::Branch);
  return read.how == Read::How::InStep && write.write == Definition::Write::Store &&
         std::ranges::count(task().out_of_step, write.value) == 0;
}

bool Placer::is_vacant(uint32_t buffer, const Definition& write) {
  const ValueId holder = holders_[buffer];
  if (holder == 0 || last_use(holder) < scope().position) return true;
  const auto read = std::ranges::find(task().reads, holder, &Read::root);
  return write.tied == 0 && read != task().reads.end() && can_overwrite(*read, write);
}

// The buffer of a value that this task reads for the last time.
uint32_t Placer::in_place(const Definition& write) {
  for (const Read& read : task().reads) {
    if (can_overwrite(read, write) &&
        (write.tied != 0 || !scope().home_at.contains(buffers_of_[read.root])))
      return buffers_of_[read.root];
  }
  return none;
}

// A home stands empty between the last read of its start and the first write of its result.
uint32_t Placer::borrow_home(const Definition& write) {
  const uint64_t bytes = graph_.values[write.value].bytes();
  for (size_t i = 0; reuses_ && bytes > 0 && i < std::min(scope().homes.size(), most_tried); ++i) {
    const Home& home = scope().homes[i];
    const ValueId holder = holders_[home.buffer];
    if (graph_.values[home.result].bytes() == bytes && last_use(write.value) < home.needed_at &&
        holder != 0 && last_use(holder) < scope().position && write.tied == 0 &&
        descends(task().ancestors, scope().position - last_use(holder)))
      return home.buffer;
  }
  return none;
}

uint32_t Placer::choose_buffer(const Definition& write) {
  const uint64_t bytes = graph_.values[write.value].bytes();
  const auto wish = scope().wishes.find(write.value);
  const uint32_t reused = in_place(write);
  if (reused != none && (write.tied != 0 || wish == scope().wishes.end())) return reused;
  if (wish == scope().wishes.end()) {
    const uint32_t lent = borrow_home(write);
    return lent != none ? lent : temporary(bytes, 4, largest_meanwhile(write.value));
  }
  Home& home = scope().homes[wish->second];
  if (is_vacant(home.buffer, write)) return home.buffer;
  if (home.partner == none) {
    // A state's must be no one else's: it may be swapped between frames. In a loop's second
    // pass, whatever else lay in the partner lies in the home, so it must be no larger.
    home.partner = scopes_.size() == 1 ? add_buffer(Buffer::Kind::Temporary, bytes, block())
                                       : temporary(bytes, 1);
    scope().home_at[home.partner] = wish->second;
  }
  return is_vacant(home.partner, write) ? home.partner : temporary(bytes);
}

// Only what is stored has a limit.
void Placer::record(ValueId id) {
  const auto [reason, reader] = partition_.causes[id];
  const BlockId owner = graph_.nodes[graph_.producer(id)].block;
  try {
    plan_.stored.push_back({owner, reader != none ? graph_.nodes[reader].block : no_block, reason,
                            checked({graph_.values[id].type, graph_.values[id].shape})});
  } catch (const Error& error) {
    const FlatPatch& patch = *graph_.patch;
    throw PlacedError((owner == no_block ? patch.root.site : patch.blocks[owner].site).place(),
                      error.what());
  }
}

void Placer::place_task() {
  const Node& node = graph_.nodes[task().lead];
  for (const Definition& write : task().writes) {
    if (node.kind != NodeKind::Declare) record(write.value);
    const uint32_t buffer = choose_buffer(write);
    if (write.tied != 0 && node.kind != NodeKind::Branch && of(write.tied) != Location{buffer}) {
      add_copy(plan_, scope().steps, of(write.tied), {buffer}, graph_.values[write.value].bytes(),
               node.block);
    }
    holders_[buffers_of_[write.value] = buffer] = write.value;
  }
  if (node.kind != NodeKind::Declare) {
    Step step = node.is_generated() ? kernel_step(task(), graph_, partition_.storage, *this, card_)
                : node.kind == NodeKind::Work ? work_step(node)
                                              : region_step(node);
    for (const Read& read : task().reads)
      step.bytes += graph_.values[read.root].in_memory() ? graph_.values[read.root].bytes() : 0;
    for (const Definition& write : task().writes) step.bytes += graph_.values[write.value].bytes();
    if (step.blocks.empty() && node.block != no_block) step.blocks = {node.block};
    // To come after a block is to read what it writes.
    for (const NodeId member : task().members) {
      for (const ValueId earlier : graph_.nodes[member].after) {
        if (const uint32_t buffer = buffers_of_[graph_.root(earlier)]; buffer != none)
          step.reads.push_back(buffer);
      }
    }
    scope().steps.push_back(static_cast<uint32_t>(plan_.steps.size()));
    plan_.steps.push_back(std::move(step));
  }
  const auto finish = [&](ValueId value) {
    const uint32_t buffer = buffers_of_[value];
    if (!scope().last_use.contains(value) || holders_[buffer] != value ||
        scope().home_at.contains(buffer))
      return;
    scope().users[buffer].push_back(scope().position);
    if (last_use(value) == scope().position) release(buffer);
  };
  for (const Read& read : task().reads) finish(read.root);
  for (const Definition& write : task().writes) finish(write.value);
  for (const uint32_t buffer : std::exchange(scratch_, {})) release(buffer);
}

Step Placer::work_step(const Node& node) {
  Step step = node.work->step;
  step.name = node.name;
  for (const Work::Source& source : node.work->sources) {
    const ValueId id =
        source.is_definition ? node.definitions[source.index].value : node.uses[source.index].value;
    const uint32_t at = step.operands[source.operand].at;
    if (graph_.values[id].in_memory()) {
      const Location location = of(id);
      if (step.kind == StepKind::Capture) captured_.insert(location.buffer);
      bind_address(step, at, {location.buffer, location.offset + source.offset},
                   source.is_definition);
    } else {
      step.bindings.push_back(bind_by_value(graph_.values[id], at));
    }
  }
  return step;
}

Plan place_buffers(Graph& graph, const Partition& partition, const Options& options) {
  Plan plan = Placer(graph, partition, options).place_frame(partition.frame);
  plan.patch = std::move(graph.patch);
  plan.blocks = std::move(graph.blocks);
  plan.parameters = std::move(graph.parameters);
  plan.notes = std::move(graph.diagnostics);
  return plan;
}

}  // namespace heddle::plan
