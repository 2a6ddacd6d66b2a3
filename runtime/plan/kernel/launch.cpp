#include "plan/kernel/launch.hpp"

namespace heddle::plan {
namespace {

int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

// One element keeps enough loads in flight, and has no index arithmetic to share with the next.
bool is_wide_stream(const Task& task, const Fusion& fusion) {
  const auto is_in_step = [](const Fusion::Op& op) {
    return op.kind == Fusion::Kind::Load || op.kind == Fusion::Kind::Value ||
           (op.kind == Fusion::Kind::Map && op.field == none &&
            std::ranges::count(op.operands, Access::Element, &Fusion::Operand::access) ==
                std::ssize(op.operands));
  };
  return !task.in_loop && !task.needs_coordinates &&
         task.loaded_bytes >= tuning::single_bytes_in_flight &&
         std::ranges::all_of(fusion.ops, is_in_step);
}

// Only the code decides, never an extent: a resize must not compile.
uint8_t choose_cells(const Task& task, const Fusion& fusion,
                     std::span<const MapFunction> functions) {
  uint32_t most_cost = tuning::light_cost;
  for (const Fusion::Op& op : fusion.ops) {
    if (op.kind == Fusion::Kind::Iterate || (op.kind == Fusion::Kind::Reduce && op.field != none))
      return 1;
    if (op.kind != Fusion::Kind::Map || op.domain.empty()) continue;
    if (functions[op.function].facts.loops) return 1;
    if (op.field != none ||
        std::ranges::count(op.operands, Access::Gather, &Fusion::Operand::access) > 0)
      most_cost = tuning::light_gather_cost;
  }
  if (task.cost > most_cost || 2 * task.loaded_bytes > tuning::bytes_in_flight) return 1;
  if (task.in_loop) return 2;  // Its barriers wait for the slowest thread.
  if (is_wide_stream(task, fusion)) return 1;
  if (4 * task.loaded_bytes > tuning::bytes_in_flight) return 2;
  return 4;
}

// SIZE_MAX if all are small.
size_t last_large_axis(const Fusion& fusion, const Dims& dims) {
  size_t axis = dims.size();
  while (axis > 0 && fusion.dims[dims[axis - 1]].small > 0) --axis;
  return axis - 1;
}

// Whether some array has a small axis before a large one.
bool has_planes(const Fusion& fusion) {
  return std::ranges::any_of(fusion.terms, [&](const Fusion::Term& term) {
    const size_t last = last_large_axis(fusion, term.dims);
    return last != SIZE_MAX && std::any_of(term.dims.begin(), term.dims.begin() + last,
                                           [&](DimId dim) { return fusion.dims[dim].small > 1; });
  });
}

// Whether a warp's access to the cells of its threads would be narrow, and can be widened.
bool may_adjoin(const Fusion& fusion) {
  const auto last_large = [&](const Dims& dims) { return last_large_axis(fusion, dims); };
  uint32_t widest = 0;
  uint32_t narrowest = 16;
  const auto note = [&](uint32_t index) {
    const Signature::Field& field = fusion.signature.fields[index];
    if (field.is_scalar) return;
    widest = std::max<uint32_t>(widest, field.alignment);
    narrowest = std::min<uint32_t>(narrowest, field.alignment);
  };
  for (const Fusion::Op& op : fusion.ops) {
    for (const Fusion::Operand& operand : op.operands) {
      const Fusion::Op& source = fusion.ops[fusion.terms[operand.term].op];
      if (operand.access == Access::Stencil) return false;
      if (operand.access != Access::Gather && source.kind == Fusion::Kind::Load) note(source.field);
    }
    if (op.kind == Fusion::Kind::Join && op.axes == last_large(op.domain)) return false;
    if (op.kind != Fusion::Kind::Move) continue;
    const Fusion::Term& source = fusion.terms[op.operands[0].term];
    const size_t along = last_large(source.dims);
    if (along < op.map.axes.size() && op.map.axes[along].follows != last_large(op.domain))
      return false;
    // What is computed is so for all of a small axis, wherever that is then read.
    const size_t end = fusion.ops[source.op].kind == Fusion::Kind::Map ? along + 1 : SIZE_MAX;
    for (size_t axis = along; axis < std::min(end, op.map.axes.size()); ++axis) {
      if (op.map.axes[axis].rule != HEDDLE_AXIS_SAME) return false;
    }
  }
  for (const Fusion::Result& result : fusion.results) {
    if (result.field != none) note(result.field);
  }
  return widest <= 4 && narrowest < 4;
}

int64_t tiles(const Job& job, Fusion& fusion, Arguments& arguments, uint32_t& threads) {
  const Task& task = job.task;
  const Graph& graph = job.graph;
  const Tiling& tiling = *task.tiling;
  const size_t last = task.space.axes.size() - 1;
  const std::array<size_t, 3> places = {last, last - tiling.down,
                                        tiling.shape.size[2] > 1 ? last - 2 : SIZE_MAX};
  const auto extent = [&](size_t k) { return graph.dimensions[task.space.axes[k].dim].extent; };
  int64_t stacks = 1;
  for (size_t k = 0; k <= last; ++k) stacks *= std::ranges::count(places, k) == 0 ? extent(k) : 1;
  std::array<uint16_t, 3> size = tiling.shape.size;
  const auto along = [&](size_t axis) {
    return places[axis] == SIZE_MAX
               ? 1
               : divide_up(extent(places[axis]), size[axis] - 2 * tiling.halo[axis]);
  };
  const auto count = [&] { return stacks * along(0) * along(1) * along(2); };
  while (tiling.halo[1] > 0 && size[2] == 1 && count() < job.card.few_tiles() &&
         size[1] / 2 >= std::max(4 * tiling.halo[1], 2 * tiling.shape.cells)) {
    size[1] /= 2;
    threads /= 2;
  }
  fusion.field = arguments.extent(along(0));
  arguments.extent(along(1));
  arguments.extent(along(2));
  arguments.number(size[1]);
  return count();
}

// With several cells a thread, a warp takes a piece of one line, if it needs coordinates. Few
// elements, and lines that would leave most of a warp idle, get a thread for each element instead.
int64_t lines(const Job& job, const Shape& items, Fusion& fusion, Arguments& arguments) {
  constexpr int64_t lanes = 32;
  fusion.by_lines = job.task.needs_coordinates && items.rank() > 1;
  if (fusion.cells == 1) return divide_up(items.elements(), tuning::block_size);
  fusion.adjoins = fusion.cells == 4 && may_adjoin(fusion);
  const int64_t width = fusion.by_lines ? items.from_end(0) : items.elements();
  const int64_t piece = lanes * fusion.cells;
  const int64_t pieces = divide_up(width, piece);
  const bool is_single =
      (items.elements() <= job.card.few_elements() && !job.task.in_loop) || width < piece ||
      3 * width < 2 * pieces * piece ||
      (fusion.adjoins &&
       (!job.is_aligned || ((fusion.by_lines || has_planes(fusion)) && width % fusion.cells != 0)));
  fusion.field = arguments.number(is_single ? 1 : 0);
  const int64_t count = width > 0 ? items.elements() / width : 0;
  const int64_t stack =
      count >= tuning::stacked_lines && !fusion.adjoins ? tuning::block_size / lanes : 1;
  if (fusion.by_lines) {
    arguments.extent(pieces);
    arguments.number(std::countr_zero(static_cast<uint64_t>(stack)));
  }
  if (is_single) return divide_up(items.elements(), tuning::block_size);
  return divide_up(divide_up(count, stack) * stack * pieces, tuning::block_size / lanes);
}

// A row that is read back stays in registers, if its size class and its work allow.
void hold_row(const Task& task, const Graph& graph, Fusion& fusion) {
  int64_t length = 1;
  for (const Space::Axis& axis : task.space.axes.slice(fusion.row_first, fusion.row_last)) {
    const Dimension& dim = graph.dimensions[axis.dim];
    if (dim.is_open || axis.count != 0) return;
    length *= dim.extent;
  }
  const auto [longest, cells] = class_of_row(length);
  uint64_t widest = 0;
  for (const Fusion::Op& op : fusion.ops) {
    if (op.kind == Fusion::Kind::Iterate || (op.kind == Fusion::Kind::Reduce && op.field != none))
      return;
    uint64_t bytes = op.by_team ? fusion.terms[op.operands[0].term].type.size() : 0;
    for (size_t axis = 0; axis < op.domain.size(); ++axis)
      bytes *= has_axis(op.owned, axis) ? fusion.dims[op.domain[axis]].small : 1;
    widest = std::max(widest, bytes);
  }
  if (length > longest || length <= tuning::small_extent || task.cost * cells > tuning::held_cost ||
      widest * cells > 2 * tuning::bytes_in_flight)
    return;
  fusion.held_row = std::bit_ceil(static_cast<uint16_t>(length));
  fusion.cells = cells;
}

// Whether nothing that it reads or writes is as large as its space.
bool is_all_pairs(const Fusion& fusion) {
  const auto large_axes = [&](TermId term) {
    return static_cast<size_t>(std::ranges::count_if(
        fusion.terms[term].dims, [&](DimId dim) { return fusion.dims[dim].small == 0; }));
  };
  return std::ranges::none_of(fusion.results, &Fusion::Result::in_row) &&
         std::ranges::none_of(fusion.ops, [&](const Fusion::Op& op) {
           const bool reshapes = op.kind == Fusion::Kind::Move &&
                                 op.map.kind == IndexMap::Kind::Reshape &&
                                 large_axes(op.first_term) > large_axes(op.operands[0].term);
           return reshapes || op.kind == Fusion::Kind::Iterate ||
                  (op.kind == Fusion::Kind::Reduce && op.field != none) ||
                  (op.kind == Fusion::Kind::Load &&
                   large_axes(op.first_term) >= fusion.space.size());
         });
}

void pair_items(const Task& task, Fusion& fusion) {
  if (task.in_loop || !fusion.has_items() || !is_all_pairs(fusion)) return;
  while (fusion.items < tuning::paired_items && 2 * fusion.items * task.cost <= tuning::paired_cost)
    fusion.items *= 2;
  if (fusion.items > 1) fusion.cells = std::min<uint8_t>(fusion.cells, 2);
}

int64_t teams(const Task& task, const Graph& graph, int64_t items, Fusion& fusion,
              Arguments& arguments) {
  Dims dims;
  for (const Space::Axis& axis : task.space.axes) dims.push_back(axis.dim);
  const ReduceOrder order =
      reduce_order(graph, dims, (1U << fusion.row_last) - (1U << fusion.row_first));
  const std::vector<uint8_t> passes = fusion.passes();
  fusion.splits_rows = std::ranges::max(passes) == 1 &&
                       std::ranges::none_of(fusion.results, [&](const Fusion::Result& result) {
                         return result.in_row && passes[fusion.terms[result.term].op] > 0;
                       });
  fusion.field = arguments.order(order);
  if (!fusion.splits_rows && fusion.row_last == fusion.space.size()) hold_row(task, graph, fusion);
  if (!fusion.splits_rows) return divide_up(items * order.team, tuning::block_size);
  pair_items(task, fusion);
  const int64_t sets = divide_up(items, fusion.items);
  const auto shared = static_cast<uint64_t>(order.splits > 1 ? sets * fusion.items : 0);
  arguments.scratch(shared * order.splits * fusion.totals_bytes());
  arguments.tickets(shared);
  return divide_up(sets * order.splits * order.team, tuning::block_size);
}

// Each block then adds its whole table to the real one, so that must be far smaller than its share.
void make_private(const Job& job, Fusion& fusion, Arguments& arguments, int64_t elements,
                  int64_t& blocks, Launch& launch) {
  const auto scatters = [&](NodeId id) {
    return std::ranges::count(job.graph.nodes[id].definitions, Definition::Write::Scatter,
                              &Definition::write) > 0;
  };
  auto member = job.task.members.begin();
  for (Fusion::Op& op : fusion.ops) {
    if (op.kind != Fusion::Kind::Map || op.field == none) continue;
    member = std::find_if(member, job.task.members.end(), scatters);
    const Node& node = job.graph.nodes[*member++];
    const Value& table = job.graph.values[node.definitions[0].value];
    op.is_private = (node.function->facts.only_adds & 1) != 0 && table.type.scalar().size() >= 4 &&
                    !table.type.is_record();
    const int64_t adds = std::max(elements, node.domain.elements());
    const int64_t worth = adds / std::max<int64_t>(4 * table.shape.elements(), 1);
    if (!op.is_private || launch.shared_bytes + table.bytes() > tuning::private_table_bytes ||
        worth < std::min(blocks, job.card.multiprocessors / 2))
      continue;
    blocks = std::min(blocks, worth);
    launch.most_waves = 1;
    // With one element between them, the copies of an element lie in different banks.
    const auto each = static_cast<uint64_t>(table.shape.elements() | 1) * table.type.size();
    const uint64_t room = tuning::private_copies_bytes / (launch.shared_bytes > 0 ? 2 : 1);
    const uint64_t copies = std::bit_floor(std::clamp<uint64_t>(room / each, 1, 32));
    arguments.set_number(op.field + 1, static_cast<int64_t>(copies | launch.shared_bytes << 8));
    // Several have one more beside them, for counting.
    launch.shared_bytes +=
        static_cast<uint32_t>((copies > 1 ? copies + 1 : 1) * each + 15) / 16 * 16;
  }
}

bool has_loops(const Job& job) {
  return std::ranges::any_of(job.functions,
                             [](const MapFunction& each) { return each.facts.loops; });
}

// What is loaded before a loop takes registers all through it.
bool loads_first(const Job& job, const Fusion& fusion) {
  const uint64_t bytes = job.task.loaded_bytes * fusion.cells;
  if (fusion.cells > 1) return bytes <= 2 * tuning::bytes_in_flight;
  return bytes <= tuning::single_bytes_in_flight && !has_loops(job) &&
         std::ranges::count(fusion.ops, Fusion::Kind::Iterate, &Fusion::Op::kind) == 0;
}

// A thread that takes several elements in turn starts only once. But elements with loops differ in
// their time, and the card evens that out only between blocks.
uint32_t most_waves(const Job& job, const Fusion& fusion) {
  uint32_t start = 0;
  for (const NodeId id : job.task.members)
    start += job.graph.nodes[id].domain.rank() == 0 ? job.graph.nodes[id].cost : 0;
  if (start > tuning::slow_start_cost && job.task.cost < start * tuning::outweighs_start)
    return tuning::slow_start_waves;
  if (has_loops(job) || fusion.has_row() || fusion.tiling) return 0;
  return is_wide_stream(job.task, fusion) ? 0 : tuning::usual_waves;
}

}  // namespace

Extents choose_launch(const Job& job, Fusion& fusion, Arguments& arguments, Launch& launch) {
  const Task& task = job.task;
  const Graph& graph = job.graph;
  Shape items;
  Shape row;
  bool is_counted = false;
  for (size_t k = 0; k < task.space.axes.size(); ++k) {
    const bool in_row = k >= fusion.row_first && k < fusion.row_last;
    (in_row ? row : items).push_back(graph.dimensions[task.space.axes[k].dim].extent);
    is_counted |= !in_row && task.space.axes[k].count != 0;
  }
  fusion.cells = task.tiling            ? task.tiling->shape.cells
                 : fusion.space.empty() ? 1
                                        : choose_cells(task, fusion, job.functions);
  int64_t blocks = 1;
  uint32_t threads = fusion.block_size();
  if (task.tiling) {
    blocks = tiles(job, fusion, arguments, threads);
  } else if (fusion.has_row()) {
    blocks = teams(task, graph, items.elements(), fusion, arguments);
  } else if (!fusion.space.empty()) {
    blocks = lines(job, items, fusion, arguments);
    make_private(job, fusion, arguments, items.elements(), blocks, launch);
  }
  fusion.loads_first = loads_first(job, fusion);
  if (launch.most_waves == 0) launch.most_waves = most_waves(job, fusion);
  // Every kernel loops, so it need not have a block for all its work.
  blocks = std::min<int64_t>(blocks, int64_t{1} << 21);
  launch.threads = {static_cast<uint64_t>(blocks) * threads, 1, 1};
  launch.block = {threads, 1, 1};
  launch.strides = true;
  launch.seldom_full = is_counted || !fusion.guard.empty();
  return {items.elements(), row.elements()};
}

}  // namespace heddle::plan
