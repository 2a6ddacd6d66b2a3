#include "plan/partition/forms.hpp"

#include "plan/ir/axes.hpp"

namespace heddle::plan {

Forms::Forms(const Graph& graph, Groups& groups, Demands& demands)
    : graph_(graph), groups_(groups), demands_(demands), in_loop_(graph.scopes) {
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (const Body& body : node->bodies)
      in_loop_[body.scope] = in_loop_[node->scope] || node->kind == NodeKind::Loop;
  }
}

bool Forms::is_own(const Demand& demand, const Dims& dims) {
  if (demand.how != Demand::How::Element || demand.is_apart) return false;
  const Space& space = groups_[demand.group].space;
  const auto axes = demands_.axes_of(demand.point, dims);
  return axes && (*axes == space.axes || (space.has_row() && *axes == items_of(space)));
}

// With few items, or a row that is not contiguous, it is faster to store the reduction.
bool Forms::may_read_back(const Space& space) const {
  int64_t length = 1;
  bool has_items = false;
  for (size_t k = 0; k < space.axes.size(); ++k) {
    const Dimension& dim = graph_.dimensions[space.axes[k].dim];
    if (k >= space.row_first && !dim.is_open) length *= dim.extent;
    has_items |= k < space.row_first && !dim.is_small;
  }
  return has_items && space.row_last == space.axes.size() && length <= tuning::longest_reread_row;
}

bool Forms::adopt_row(const Demand& demand, const Dims& dims, NodeId reduction) {
  Group& group = groups_[demand.group];
  const auto items = demands_.axes_of(demand.point, dims);
  if (!items || demand.is_apart || group.space.has_row() || group.tile.is_needed() ||
      items->size() >= group.space.axes.size() || group.scope != graph_.nodes[reduction].scope)
    return false;
  PerAxis<Space::Axis> wanted = *items;
  const uint8_t row = row_axes(graph_, reduction);
  for (size_t axis = 0; axis < graph_.domain_dims[reduction].size(); ++axis) {
    const size_t k = wanted.size();
    if (!has_axis(row, axis)) continue;
    if (k == group.space.axes.size() ||
        group.space.axes[k].dim != graph_.domain_dims[reduction][axis])
      return false;
    wanted.push_back(group.space.axes[k]);
  }
  const Space space{wanted, static_cast<uint8_t>(items->size()),
                    static_cast<uint8_t>(wanted.size())};
  if (wanted != group.space.axes || !may_read_back(space)) return false;
  group.space = space;
  return group.reads_back = true;
}

std::optional<Point> Forms::reduce_row(NodeId id, const Demand& demand) {
  const Node& node = graph_.nodes[id];
  const Dims& domain = graph_.domain_dims[id];
  Group& group = groups_[demand.group];
  const auto items = demands_.axes_of(demand.point, result_dims(graph_, id));
  if (!items || demand.is_apart || demand.how != Demand::How::Element || group.tile.is_needed() ||
      group.scope != node.scope)
    return std::nullopt;

  const uint8_t row = row_axes(graph_, id);
  Space space;
  Point point;
  PerAxis<Space::Axis> taken = *items;
  int64_t length = 1;
  for (size_t axis = 0, kept = 0, item = 0; axis < domain.size(); ++axis) {
    if (!has_axis(node.axes, axis)) {
      point.push_back(demand.point[kept++]);
      if (point.back() != demands_.mark()) space.axes.push_back((*items)[item++]);
    } else if (!has_axis(row, axis)) {
      point.push_back(demands_.mark());
    } else {
      const Space::Axis made{
          domain[axis], axis == 0 ? node.count : 0,
          static_cast<uint8_t>(std::ranges::count(taken, domain[axis], &Space::Axis::dim))};
      if (!space.has_row()) space.row_first = static_cast<uint8_t>(space.axes.size());
      taken.push_back(made);
      space.axes.push_back(made);
      space.row_last = static_cast<uint8_t>(space.axes.size());
      point.push_back(demands_.variable(made));
      const Dimension& dim = graph_.dimensions[made.dim];
      length *=
          dim.is_open ? tuning::block_size : std::min<int64_t>(dim.extent, tuning::block_size);
    }
  }

  const uint32_t bytes = demands_.copies(demand, result_dims(graph_, id)) *
                         graph_.values[node.definitions[0].value].type.size();
  const bool is_root = demand.reader == id;
  if (!is_root && group.accumulator_bytes + bytes > tuning::accumulator_bytes) return std::nullopt;
  const bool reads_back = demand.span > items->size();
  if (!group.space.has_row() && *items == group.space.axes) {
    // Every member of a team repeats what follows, which a short row cannot hide.
    if (group.has_effect || (group.cost > tuning::light_cost && length < tuning::block_size))
      return std::nullopt;
  } else if (space.axes != group.space.axes || (reads_back && !may_read_back(space)) ||
             (group.space.has_row() && (space.row_first != group.space.row_first ||
                                        space.row_last != group.space.row_last))) {
    return std::nullopt;
  }
  group.space = space;
  group.reads_back |= reads_back;
  group.accumulator_bytes += bytes;
  return point;
}

bool Forms::can_tile(NodeId id, const Demand& demand) {
  const Group& group = groups_[demand.group];
  return group.space.axes.size() > 1 && !group.space.has_row() && !group.has_effect &&
         group.space.axes[0].count == 0 && !in_loop_[group.scope] &&
         graph_.nodes[id].scope == group.scope && is_own(demand, graph_.domain_dims[id]);
}

bool Forms::turn(NodeId id, const Demand& demand) {
  const Node& node = graph_.nodes[id];
  const IndexMap& map = node.movement->map;
  const Dims& source = graph_.value_dims[node.uses[0].value];
  const uint64_t bytes = uint64_t{demands_.copies(demand, graph_.domain_dims[id])} *
                         graph_.values[node.uses[0].value].type.size();
  size_t last = map.axes.size();
  while (last > 0 && graph_.dimensions[source[last - 1]].is_small) --last;
  // A whole sector for each element is read well enough.
  if (last == 0 || map.axes[last - 1].follows == IndexMap::no_axis || bytes >= 32 ||
      !can_tile(id, demand))
    return false;
  Group& group = groups_[demand.group];
  uint8_t down = 0;
  for (size_t axis = map.axes[last - 1].follows + 1; axis < demand.point.size(); ++axis)
    down += demand.point[axis] != demands_.mark() ? 1 : 0;
  if (down == 0 || demand.point[map.axes[last - 1].follows] == demands_.mark() ||
      group.tile.has_planes() || (group.tile.turned != 0 && group.tile.turned != down))
    return false;
  group.tile.turned = down;
  return true;
}

Demand Forms::share(ValueId value, const Demand& neighbours, TileNeeds& tile, bool is_new) const {
  const Use& use = graph_.nodes[neighbours.reader].uses[neighbours.use];
  Demand cells = neighbours;
  cells.how = Demand::How::Element;
  ++cells.stage;
  for (size_t axis = 0; axis < 3; ++axis) {
    cells.halo[axis] =
        static_cast<uint8_t>(std::min(cells.halo[axis] + use.reach.along[axis], 255));
    tile.halo[axis] = std::max(tile.halo[axis], cells.halo[axis]);
  }
  if (is_new)
    tile.cell_bytes[neighbours.stage] += std::min(graph_.values[value].type.size(), 1024U);
  tile.edges |= use.edge == HEDDLE_EDGE_WRAP ? 2 : 1;
  return cells;
}

bool Forms::is_worth_sharing(const Demand& neighbours, uint32_t cost) {
  const Node& reader = graph_.nodes[neighbours.reader];
  const Reach& reach = reader.uses[neighbours.use].reach;
  const uint32_t furthest = std::ranges::max(reach.along);
  const Group& group = groups_[neighbours.group];
  if (group.space.has_row() || group.has_effect || (!reach.bounded && cost > tuning::fallback_cost))
    return false;
  if (furthest >= tuning::far_reach || group.tile.has_planes()) return true;
  // Gathers wait for each other, so they need the threads that a tile would take away.
  if (std::ranges::count(reader.uses, Access::Gather, &Use::access) > 0) return false;
  return cost > (furthest > 1 ? tuning::load_cost : tuning::cheap_cost);
}

void Forms::share_stored(ValueId value, GroupId home, std::vector<Storage>& storage) {
  std::vector<std::tuple<GroupId, uint8_t, uint8_t>> planes;
  for (const Demand& demand : demands_.of(value)) {
    const GroupId reader = groups_.find(demand.group);
    if (demand.how != Demand::How::Neighbours || reader == home || !is_worth_sharing(demand, 0))
      continue;
    const std::tuple plane(reader, demand.stage, graph_.nodes[demand.reader].uses[demand.use].edge);
    TileNeeds tile = groups_[reader].tile;
    share(value, demand, tile, std::ranges::count(planes, plane) == 0);
    if (!tile.fit()) continue;
    groups_[reader].tile = tile;
    storage[demand.reader].shared_uses |= uint64_t{1} << demand.use;
    planes.push_back(plane);
  }
}

}  // namespace heddle::plan
