// The one decision: where each value lives. Nodes are visited from the outputs back, so all that
// is wanted of a node is known when its turn comes. It is then computed where it is read, or
// stored: by a kernel that reads it there anyway, or by a new one.
#include "plan/partition/partitioner.hpp"

namespace heddle::plan {
namespace {

// A stencil of many taps is better stored than left to fetch each of them for itself.
bool has_room_for_taps(const Node& node, const Demand& demand, TileNeeds tile) {
  return demand.stage == 0 || std::ranges::all_of(node.uses, [&](const Use& use) {
           if (!use.reach.bounded || std::ranges::max(use.reach.along) < 2 * tuning::far_reach)
             return true;
           for (size_t axis = 0; axis < 3; ++axis) {
             const int wanted = std::min(demand.halo[axis] + use.reach.along[axis], 255);
             tile.halo[axis] = std::max(tile.halo[axis], static_cast<uint8_t>(wanted));
           }
           return tile.fit().has_value();
         });
}

}  // namespace

Partition Partitioner::run() && {
  for (auto id = static_cast<NodeId>(graph_.nodes.size()); id-- > 0;) {
    if (!graph_.nodes[id].live) continue;
    graph_.nodes[id].is_generated() ? decide(id) : add_step(id);
  }
  for (ValueId id = 1; id < graph_.values.size(); ++id) {
    const Value& value = graph_.values[id];
    if (value.origin == Origin::Stored && in_registers_[value.scope]) demands_.of(id).clear();
    if (value.origin == Origin::Computed) continue;
    merge_readers(demands_.of(id));
    if (fuses_) forms_.share_stored(id, none, storage_);
  }
  Wanted scalars;
  for (GroupId id = 0; id < groups_.size(); ++id) {
    if (groups_[id].is_kernel && groups_[id].space.axes.empty()) scalars.push_back({id});
  }
  merge_readers(scalars);
  Sequence frame = make_tasks(graph_, weights_, groups_, demands_, homes_);
  return {std::move(weights_.forced), std::move(storage_), std::move(frame)};
}

// Kernels that read one value save its bytes, and a launch, as one.
void Partitioner::merge_readers(const Wanted& wanted) {
  constexpr size_t most_tried = 8;
  std::vector<GroupId> tried;
  for (size_t k = 0; fuses_ && wanted.size() > 1 && k < wanted.size(); ++k) {
    const auto joins = [&](GroupId other) { return groups_.merge(other, wanted[k].group); };
    if (std::ranges::any_of(tried, joins)) continue;
    if (tried.size() == most_tried) tried.erase(tried.begin());
    tried.push_back(wanted[k].group);
  }
}

bool Partitioner::is_free(NodeId id) const {
  return graph_.nodes[id].kind == NodeKind::Move || graph_.nodes[id].kind == NodeKind::Join;
}

bool Partitioner::must_fuse(NodeId id, const Wanted& wanted) const {
  return weights_.nodes[id].is_pairs && weights_.nodes[id].forced == Reason::None &&
         std::ranges::all_of(wanted, &Demand::is_reduced) &&
         (weights_.nodes[id].is_vast || std::ranges::all_of(wanted, [](const Demand& each) {
            return each.share < tuning::many_times;
          }));
}

// A long body counts as half a kernel, so that its neighbours can join it.
uint32_t Partitioner::charge(NodeId id) const {
  const Node& node = graph_.nodes[id];
  return std::min(node.kind == NodeKind::Iterate ? UINT32_MAX : node.cost, tuning::kernel_cost / 2);
}

// How often a thread's code for one result repeats a reduction's body.
uint32_t Partitioner::unrolled_terms(NodeId id) const {
  const Node& node = graph_.nodes[id];
  uint32_t terms = 1;
  for (size_t axis = 0; node.reduces() && axis < node.domain.rank(); ++axis)
    terms *= has_axis(node.axes & ~row_axes(graph_, id), axis) ? node.domain[axis] : 1;
  return terms;
}

bool Partitioner::has_room(NodeId id, const Wanted& wanted) {
  const Weight& weight = weights_.nodes[id];
  const bool is_light = weight.cost <= tuning::uniform_cost && !weight.reads_arrays;
  const bool is_exempt = must_fuse(id, wanted);
  return std::ranges::all_of(wanted, [&](const Demand& demand) {
    const Group& group = groups_[demand.group];
    if (group.operands > tuning::kernel_operands) return false;
    if (is_free(id)) return group.moves < 2 * tuning::kernel_cost;
    if (!has_room_for_taps(graph_.nodes[id], demand, group.tile)) return false;
    const auto times =
        static_cast<uint32_t>(std::ranges::count(wanted, demand.group, &Demand::group));
    const uint32_t copies = demands_.copies(demand, result_dims(graph_, id)) * unrolled_terms(id);
    return is_exempt || (copies * charge(id) <= tuning::unrolled_node_cost &&
                         group.cost + times * charge(id) <=
                             group.most_cost() + (is_light ? tuning::light_slack : 0) &&
                         group.unrolled + times * copies * charge(id) <= tuning::unrolled_cost);
  });
}

// A costly operand that one of these kernels also wants for itself will be stored whatever becomes
// of this node. It then costs only a load.
uint32_t Partitioner::cost_beside_stored(NodeId id, const Wanted& wanted) {
  const Node& node = graph_.nodes[id];
  const auto is_among_readers = [&](const Demand& demand) {
    return std::ranges::count(wanted, groups_.find(demand.group), &Demand::group) > 0;
  };
  const uint32_t whole = weights_.nodes[id].cost;
  if (node.kind != NodeKind::Map || node.reduces()) return whole;
  uint32_t cost = node.cost;
  for (const Use& use : node.uses) {
    if (use.access != Access::Element || cost >= whole) return whole;
    const Value& value = graph_.values[use.value];
    if (value.shape.rank() == 0) continue;
    const uint32_t made = value.origin == Origin::Computed ? weights_.nodes[value.index].cost : 0;
    const bool is_stored = made > tuning::store_cost + 2 * tuning::load_cost &&
                           std::ranges::any_of(demands_.of(use.value), is_among_readers);
    cost += is_stored ? tuning::load_cost : std::max(made, tuning::load_cost);
  }
  return std::min(cost, whole);
}

// Why it cannot be computed wherever it is read; none if it can.
Reason Partitioner::objection(NodeId id, const Wanted& wanted) {
  const Weight& weight = weights_.nodes[id];
  const Dims& dims = result_dims(graph_, id);
  if (weight.forced != Reason::None) return weight.forced;
  if (std::ranges::any_of(wanted, [](const Demand& each) { return each.how > How::Neighbours; }))
    return Reason::Shared;
  if (!has_room(id, wanted)) return Reason::Size;
  if ((is_free(id) && !weight.thins) || must_fuse(id, wanted)) return Reason::None;
  if (weight.row == id) return wanted.size() == 1 ? Reason::None : Reason::Reduced;
  if (weight.cost <= tuning::cheap_cost) return Reason::None;
  float work = 0;
  Reason reason = Reason::Shared;
  for (const Demand& demand : wanted) {
    const bool is_inside = groups_[demand.group].scope == graph_.nodes[id].scope;
    if (is_inside && wanted.size() == 1 && weight.row != none && demand.share > 1)
      forms_.adopt_row(demand, dims, weight.row);
    if (is_inside && forms_.is_own(demand, dims)) {
      work += 1;
    } else if (!demands_.varies(demand.point)) {
      if (uint64_t{weight.cost} * demands_.copies(demand, dims) > tuning::uniform_cost)
        return Reason::Repeated;
    } else {
      work += is_inside ? demand.share : tuning::many_times;
      if (demand.share > 1) reason = demand.is_apart ? Reason::Gathered : Reason::Repeated;
      if (!is_inside) reason = Reason::Region;
    }
  }
  if (dims.empty() && weight.cost <= tuning::uniform_cost) return Reason::None;
  const float stored = tuning::store_cost + work * tuning::load_cost;
  const auto pays = [&](uint32_t cost) { return (work - 1) * static_cast<float>(cost) <= stored; };
  return pays(weight.cost) || pays(cost_beside_stored(id, wanted)) ? Reason::None : reason;
}

void Partitioner::decide(NodeId id) {
  const Node& node = graph_.nodes[id];
  Wanted readers;
  for (const Definition& definition : node.definitions) {
    const Wanted& more = demands_.of(definition.value);
    if (node.definitions.size() == 1) merge_readers(more);
    if (node.definitions.size() > 1) readers.insert(readers.end(), more.begin(), more.end());
  }
  merge_readers(readers);
  if (weights_.nodes[id].is_repeatable && weights_.nodes[id].forced != Reason::None)
    repeat_scalar(id);
  const Wishes wishes = gather_wishes(id, !in_registers_[node.scope]);
  if (wishes.all.empty() && weights_.nodes[id].forced == Reason::None) return;
  Reason reason = in_registers_[node.scope] ? Reason::None : objection(id, wishes.all);
  if (reason == Reason::None) {
    if (compute(id, wishes.all, wishes)) return;
    reason = Reason::Reduced;
  }
  const GroupId home = store(id, wishes);
  storage_[id].kind = Storage::Kind::Global;
  if (reason == weights_.nodes[id].forced && reason != Reason::Unfused) reason = Reason::None;
  for (const Definition& definition : node.definitions) publish(definition.value, home, reason);
}

void Partitioner::repeat_scalar(NodeId id) {
  Wanted repeated;
  for (const Definition& definition : graph_.nodes[id].definitions) {
    for (Demand demand : demands_.of(definition.value)) {
      demand.group = groups_.find(demand.group);
      if (demand.how == How::Element && !groups_[demand.group].space.axes.empty() &&
          has_room(id, {demand}))
        add_once(repeated, demand);
    }
  }
  if (repeated.empty()) return;
  compute(id, repeated, {});
  for (const Definition& definition : graph_.nodes[id].definitions) {
    erase_where(demands_.of(definition.value), [&](const Demand& demand) {
      return demand.how == How::Element &&
             std::ranges::count(repeated, groups_.find(demand.group), &Demand::group) > 0;
    });
  }
}

// Gives the group that computes it.
GroupId Partitioner::store(NodeId id, const Wishes& wishes) {
  const Node& node = graph_.nodes[id];
  const Dims& dims = result_dims(graph_, id);
  const uint32_t level = level_before(wishes.all, node.scope);
  Wanted first;
  for (const Demand& demand : wishes.all) {
    if (groups_[groups_.within(demand.group, node.scope)].level + 1 == level)
      first.push_back(demand);
  }
  if (first.size() == 1 && can_join(id, first[0]) && compute(id, first, wishes)) {
    groups_[first[0].group].roots.push_back({id, demands_.marked(first[0].point)});
    return first[0].group;
  }

  Group group{
      .scope = node.scope, .has_effect = has_effect(node), .level = level, .guard = &node.guard};
  const bool is_counted = node.count != 0 && !(node.reduces() && has_axis(node.axes, 0));
  const uint32_t most =
      std::max(tuning::unrolled_node_cost / std::max(charge(id) * unrolled_terms(id), 1U), 1U);
  Demand own{.reader = id, .is_reduced = scatters(node)};
  const uint8_t owned =
      owned_axes(graph_, dims, ~0U, is_counted, std::min<int64_t>(most, tuning::owned_elements));
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const Space::Axis made{
        dims[axis], axis == 0 && is_counted ? node.count : 0,
        static_cast<uint8_t>(std::ranges::count(group.space.axes, dims[axis], &Space::Axis::dim))};
    if (!has_axis(owned, axis)) group.space.axes.push_back(made);
    own.point.push_back(has_axis(owned, axis) ? demands_.mark() : demands_.variable(made));
  }
  own.span = static_cast<uint8_t>(group.space.axes.size());
  group.roots = {{id, owned}};
  own.group = groups_.add(std::move(group));
  Demand uniform = own;
  uniform.is_apart = true;
  if (is_counted) demands_.add_uniform(node.count, uniform);
  for (const ValueId flag : node.guard) demands_.add_uniform(flag, uniform);
  compute(id, {own}, {});
  return own.group;
}

bool Partitioner::scatters(const Node& node) {
  return std::ranges::count(node.definitions, Definition::Write::Scatter, &Definition::write) > 0;
}

uint32_t Partitioner::level_before(const Wanted& wanted, ScopeId scope) {
  uint32_t level = 0;
  for (const Demand& demand : wanted)
    level = std::max(level, groups_[groups_.within(demand.group, scope)].level + 1);
  return level;
}

bool Partitioner::can_join(NodeId id, const Demand& demand) {
  const Node& node = graph_.nodes[id];
  const Dims& dims = result_dims(graph_, id);
  const Group& group = groups_[demand.group];
  const auto axes = demands_.axes_of(demand.point, dims);
  if (!fuses_ || has_effect(node) || !group.is_kernel || group.scope != node.scope || !axes ||
      *group.guard != node.guard || !has_room(id, {demand}))
    return false;
  for (size_t k = 0; k < axes->size(); ++k) {
    const bool is_first =
        k == 0 && demand.point[0] != demands_.mark() && !(node.reduces() && has_axis(node.axes, 0));
    if ((*axes)[k].count != (is_first ? node.count : 0)) return false;
  }
  if (demand.how == How::Element && weights_.nodes[id].row != none)
    forms_.adopt_row(demand, dims, weights_.nodes[id].row);
  return forms_.is_own(demand, dims);
}

// Puts a value in memory, if anything but its own kernel wants it.
void Partitioner::publish(ValueId value, GroupId home, Reason reason) {
  const NodeId id = graph_.producer(value);
  Cause& cause = weights_.forced[value];
  const bool is_forced = cause.reason != Reason::None;
  if (is_forced) homes_[value] = home;
  for (const Demand& demand : demands_.of(value)) {
    const GroupId reader = groups_.within(demand.group, graph_.nodes[id].scope);
    if (reader == groups_.find(home)) continue;
    homes_[value] = home;
    const auto& uses = graph_.nodes[demand.reader].uses;
    const bool is_around = std::ranges::any_of(
        uses, [&](const Use& use) { return use.value == value && use.access == Access::Stencil; });
    if (!is_forced && (cause.reader == none || demand.is_apart || is_around))
      cause = {is_around && reason == Reason::Gathered ? Reason::Neighbours : reason,
               demand.reader};
    groups_[reader].ceiling = std::min(groups_[reader].ceiling, groups_[home].level - 1);
  }
  if (fuses_) forms_.share_stored(value, groups_.find(home), storage_);
}

// Makes it a member of each group that wants it, and passes the demands on. Only a reduction can
// fail, and then nothing has changed.
bool Partitioner::compute(NodeId id, const Wanted& wanted, const Wishes& wishes) {
  const Node& node = graph_.nodes[id];
  Storage& storage = storage_[id];
  const uint8_t row = row_axes(graph_, id);
  const std::optional<Point> in_row =
      row != 0 && wanted.size() == 1 ? forms_.reduce_row(id, wanted[0]) : std::nullopt;
  const bool is_exempt = in_registers_[node.scope] || must_fuse(id, wanted);
  if (row != 0 && !in_row && !is_exempt) return false;
  storage.kind =
      wanted.size() > 1 || wanted[0].share > 1 ? Storage::Kind::Inline : Storage::Kind::Register;
  if (in_row)
    storage = {.kind = Storage::Kind::Row, .owned = demands_.marked(*in_row), .by_team = true};
  if (wishes.tile && std::ranges::count(wanted, wishes.shared[0].group, &Demand::group) > 0) {
    storage.kind = Storage::Kind::Tile;
    groups_[wishes.shared[0].group].tile = *wishes.tile;
    for (const Demand& each : wishes.shared)
      storage_[each.reader].shared_uses |= uint64_t{1} << each.use;
  }
  for (Demand demand : wanted) {
    if (in_row) demand.span = static_cast<uint8_t>(groups_[demand.group].space.axes.size());
    if (in_row) demand.share = 1;
    if (node.reduces()) demand.point = in_row ? *in_row : into_domain(id, demand.point, row);
    demand.is_reduced |= row != 0;
    Group& group = groups_[demand.group];
    const uint32_t cost = is_exempt && group.cost > tuning::kernel_cost / 2 ? 0 : charge(id);
    group.cost += cost;
    group.unrolled += is_exempt ? 0 : cost * demands_.copies(demand, graph_.domain_dims[id]);
    if (group.members.empty() || group.members.back() != id) {
      group.members.push_back(id);
      group.moves += is_free(id) ? 1 : 0;
      group.operands += static_cast<uint32_t>(std::ranges::count_if(node.uses, [&](const Use& use) {
        return graph_.values[use.value].origin != Origin::Computed;
      }));
    }
    demand.reader = id;
    pass_on(id, demand, wanted.size() == 1);
  }
  return true;
}

Partition partition(const Graph& graph, const Options& options) {
  return Partitioner(graph, options).run();
}

}  // namespace heddle::plan
