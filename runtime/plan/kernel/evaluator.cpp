#include "plan/kernel/evaluator.hpp"

#include <bit>

#include "plan/ir/axes.hpp"

namespace heddle::plan {
namespace {

using Kind = Fusion::Kind;
using Form = Statement::Kind;

}  // namespace

Evaluator::Evaluator(const Fusion& fusion, std::span<const MapFunction> functions,
                     TreeBuilder& tree)
    : fusion_(fusion),
      functions_(functions),
      tree_(tree),
      index_(tree.index()),
      readers_(
          fusion, tree,
          [this](TermId term, const Point& point, Level at) { return value(term, point, at); }),
      passes_(fusion.passes()) {}

VariableId Evaluator::recall(TermId term, const Point& point, Level at) const {
  for (auto [each, end] = known_.equal_range({term, point}); each != end; ++each) {
    if (tree_.is_within(at, each->second.first)) return each->second.second;
  }
  return none;
}

void Evaluator::remember(TermId term, const Point& point, Level at, VariableId value) {
  known_.insert({{term, point}, {at, value}});
}

// Arrays stay with the elements that use them, or a table of weights would fill the registers.
Level Evaluator::place(TermId term, const Point& point, Level at) const {
  const Fusion::Op& op = op_of(term);
  if (point.empty() && op.loop == none && passes_[fusion_.terms[term].op] == 0)
    return TreeBuilder::top;
  Level level = tree_.floor(at, op.loop);
  for (const IndexId each : point) level = std::max(level, index_[each].level);
  return level;
}

// A thread computes all of a small axis and picks from that, so that nothing is computed twice.
std::optional<size_t> Evaluator::unknown_axis(TermId term, const Point& point) const {
  const Fusion::Op& op = op_of(term);
  if (op.kind == Kind::Load || op.kind == Kind::Move) return std::nullopt;
  const size_t held = op.kind == Kind::Iterate   ? op.domain.size()
                      : op.kind == Kind::Carried ? op.axes
                                                 : SIZE_MAX;
  for (size_t axis = op.kind == Kind::Carried ? held : 0; axis < point.size(); ++axis) {
    if (index_.small(fusion_.terms[term].dims[axis]) > 0 && !index_.is_constant(point[axis]) &&
        (axis >= held || !index_[point[axis]].varies))
      return axis;
  }
  return std::nullopt;
}

VariableId Evaluator::value(TermId term, const Point& point, Level at) {
  if (const VariableId known = recall(term, point, at); known != none) return known;
  const Fusion::Op& op = op_of(term);
  if (op.kind == Kind::Value) return tree_.field(op.field);
  at = place(term, point, at);
  VariableId made = none;
  if (const std::optional<size_t> axis = unknown_axis(term, point)) {
    made = choose(term, point, *axis, at);
  } else if (op.kind == Kind::Carried) {
    return recall(term, point.slice(op.axes, point.size()), at);
  } else if (op.kind == Kind::Load) {
    made = load(term, point, at);
  } else if (op.kind == Kind::Reduce) {
    made = reduce(op, point, at);
  } else if (op.kind == Kind::Move && !op.map.has_edges()) {
    made = moved(op, point, at);
  } else {
    if (op.kind == Kind::Map) call_chain(term, point, at);
    if (op.kind == Kind::Move) move_with_edges(op, point, at);
    if (op.kind == Kind::Join) join(op, point, at);
    if (op.kind == Kind::Iterate) iterate(op, point.slice(0, op.domain.size()), at);
    return recall(term, point, at);
  }
  remember(term, point, at, made);
  return made;
}

std::vector<Point> Evaluator::spread(const Point& point, const Dims& dims, uint32_t owned) {
  std::vector<Point> points = {point};
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (!has_axis(owned, axis)) continue;
    std::vector<Point> longer;
    for (Point each : points) {
      for (int64_t k = 0; k < index_.small(dims[axis]); ++k) {
        each[axis] = index_.constant(k);
        longer.push_back(each);
      }
    }
    points = std::move(longer);
  }
  return points;
}

uint32_t Evaluator::constant_axes(const Point& point, const Dims& dims) const {
  uint32_t axes = 0;
  for (size_t axis = 0; axis < point.size(); ++axis)
    axes |= index_.small(dims[axis]) > 0 && index_.is_constant(point[axis]) ? 1U << axis : 0;
  return axes;
}

VariableId Evaluator::choose(TermId term, Point point, size_t axis, Level at) {
  const IndexId wanted = point[axis];
  VariableId chosen = none;
  for (const Point& each : spread(point, fusion_.terms[term].dims, 1U << axis)) {
    const VariableId found = value(term, each, at);
    chosen = chosen == none
                 ? found
                 : tree_.let(at, type_of(term), "pick",
                             {tree_.emit(wanted), tree_.emit(each[axis]), found, chosen});
  }
  return chosen;
}

// Neighbours along small last axes come with one access.
VariableId Evaluator::load(TermId term, const Point& point, Level at) {
  const Fusion::Term& loaded = fusion_.terms[term];
  const uint32_t field = op_of(term).field;
  if (adjoining_ != nullptr) {
    if (const auto found = adjoining_->load(field, index_.address(point, loaded.dims), at))
      return *found;
  }
  const Packing packing = packing_of(fusion_.signature.fields[field], loaded.dims,
                                     constant_axes(point, loaded.dims), index_);
  const std::string form =
      std::to_string(packing.elements) + ", " + std::to_string(packing.alignment) + ">";
  if (packing.elements == 1) {
    return tree_.load(at, type_of(term), "load<" + std::to_string(packing.alignment) + ">",
                      tree_.field(field), index_.address(point, loaded.dims));
  }
  const std::vector<Point> all = spread(point, loaded.dims, packing.axes);
  const auto own = static_cast<size_t>(std::ranges::find(all, point) - all.begin());
  const size_t first = own / packing.elements * packing.elements;
  const VariableId pack = tree_.load(at, "Pack<" + type_of(term) + ", " + form, "load_pack<" + form,
                                     tree_.field(field), index_.flatten(all[first], loaded.dims));
  for (size_t k = 0; k < packing.elements; ++k)
    remember(term, all[first + k], at,
             tree_.let(at, type_of(term), ".item<" + std::to_string(k) + ">", {pack}));
  return recall(term, point, at);
}

Point Evaluator::operand_point(const Fusion::Operand& operand, const Point& point) {
  return index_.broadcast(point, fusion_.terms[operand.term].dims.size(), operand.stretched);
}

// With a stack of its own, as a chain of maps may be as long as the patch.
void Evaluator::call_chain(TermId term, const Point& point, Level at) {
  std::vector<std::tuple<TermId, Point, Level, size_t>> pending = {{term, point, at, 0}};
  while (!pending.empty()) {
    const auto [own, where, level, next] = pending.back();
    const Fusion::Op& op = op_of(own);
    if (next == op.operands.size()) {
      call(op, where, level);
      pending.pop_back();
      continue;
    }
    ++std::get<3>(pending.back());
    const Fusion::Operand& operand = op.operands[next];
    if (operand.access != Access::Element || op_of(operand.term).kind != Kind::Map) continue;
    const Point from = operand_point(operand, where);
    if (recall(operand.term, from, level) == none && !unknown_axis(operand.term, from))
      pending.emplace_back(operand.term, from, place(operand.term, from, level), 0);
  }
}

void Evaluator::call(const Fusion::Op& op, const Point& point, Level at, VariableId valid) {
  const MapFunction& function = functions_[op.function];
  Variables arguments;
  for (const Fusion::Operand& operand : op.operands) {
    arguments.push_back(operand.access == Access::Element
                            ? value(operand.term, operand_point(operand, point), at)
                            : readers_.object(op, operand, function, point, at));
  }
  for (uint32_t k = 0, scatters = 0; k < function.outputs.size(); ++k) {
    const TermId term = op.first_term + k;
    if (function.outputs[k].is_object) {
      arguments.push_back(readers_.writer(op, term, scatters++));
    } else {
      remember(term, point, at, arguments.emplace_back(tree_.declare(at, type_of(term))));
    }
  }
  if (function.facts.uses_position) arguments.push_back(readers_.here(point, op.domain, at));
  tree_.tree().long_calls += function.facts.long_calls;
  const Level inner = valid != none ? tree_.open(at, true) : at;
  tree_.run(inner, "map" + std::to_string(op.function) + "::heddle_run", std::move(arguments));
  if (valid != none) tree_.close(inner, Form::If, {valid});
}

IndexId Evaluator::length(DimId dim, TermId count) {
  return count == none ? tree_.extent(dim) : tree_.bind(value(count, {}, TreeBuilder::top), false);
}

IndexId Evaluator::product(std::span<const Fusion::Axis> axes) {
  IndexId total = axes.empty() ? index_.constant(1) : length(axes[0].dim, axes[0].count);
  for (size_t k = 1; k < axes.size(); ++k) total = index_.scale(total, axes[k].dim);
  return total;
}

std::string Evaluator::accumulator(const Fusion::Op& op) const {
  return (finds_index(op.reduce) ? "IndexAccumulator<" : "Accumulator<") +
         type_of(op.operands[0].term) + ", Reduce(" + std::to_string(op.reduce) +
         (finds_index(op.reduce) ? "), Index>" : ")>");
}

VariableId Evaluator::rank_in(const Fusion::Op& op, const Point& point) {
  if (!finds_index(op.reduce)) return tree_.emit(index_.constant(0));
  const auto first = static_cast<size_t>(std::countr_zero(op.axes));
  const size_t last = std::bit_width(op.axes);
  return tree_.emit(index_.flatten(point.slice(first, last), op.domain.slice(first, last)));
}

// By one thread: unrolled, or in a loop that keeps to the order that a team would have.
VariableId Evaluator::reduce(const Fusion::Op& op, const Point& kept, Level at) {
  std::vector<Fusion::Axis> row;
  Dims row_dims;
  for (size_t axis = 0; axis < op.domain.size(); ++axis) {
    if (!has_axis(op.axes & ~op.owned, axis)) continue;
    row.push_back({op.domain[axis], axis == 0 ? op.count : none});
    row_dims.push_back(op.domain[axis]);
  }
  const VariableId total = row.empty()
                               ? tree_.declare(at, accumulator(op))
                               : tree_.let(at, "Alone<" + accumulator(op) + ", Index>",
                                           {tree_.field(op.field), tree_.emit(product(row))});
  const Level inner = row.empty() ? at : tree_.open(at, false);
  const Point along =
      row.empty() ? Point() : index_.split(tree_.bind(inner, ".index", {total}, true), row_dims);
  Point point;
  for (size_t axis = 0, next_kept = 0, next_row = 0; axis < op.domain.size(); ++axis)
    point.push_back(!has_axis(op.axes, axis)   ? kept[next_kept++]
                    : has_axis(op.owned, axis) ? 0
                                               : along[next_row++]);
  for (const Point& each : spread(point, op.domain, op.owned))
    tree_.run(inner, ".take", {total, value(op.operands[0].term, each, inner), rank_in(op, each)});
  if (!row.empty()) tree_.close(inner, Form::Loop, {total});
  return tree_.let(at, type_of(op.first_term), ".result", {total});
}

IndexId Evaluator::number(const Fusion::Op& op, size_t axis, Indexer::Number which, Level at) {
  using Number = Indexer::Number;
  const Fusion::Operand& source = op.operands[0];
  const auto before = [&](auto holds) {
    return static_cast<uint32_t>(
        std::count_if(op.map.axes.begin(), op.map.axes.begin() + axis, holds));
  };
  VariableId from = none;
  if (which == Number::Turn) {
    const uint32_t rolls =
        before([](IndexMap::Axis each) { return each.rule == HEDDLE_AXIS_ROLL; });
    from = value(op.operands[(op.map.has_edges() ? 2 : 1) + rolls].term, {}, at);
  } else if (which != Number::Length) {
    const uint32_t affine =
        before([](IndexMap::Axis each) { return each.rule >= HEDDLE_AXIS_INSIDE; });
    from = tree_.field(op.field + 2 * affine + (which == Number::Offset ? 1 : 0));
  }
  const auto [known, is_new] =
      numbers_.try_emplace({op.first_term, static_cast<uint32_t>(axis), from});
  if (!is_new) return known->second;
  if (which == Number::Length)
    return known->second =
               length(fusion_.terms[source.term].dims[axis], axis == 0 ? source.count : none);
  if (which != Number::Turn) return known->second = tree_.bind(from, false);
  return known->second =
             tree_.bind(tree_.level(from), "turn",
                        {from, tree_.emit(number(op, axis, Number::Length, at))}, false);
}

VariableId Evaluator::moved(const Fusion::Op& op, const Point& point, Level at) {
  const TermId source = op.operands[0].term;
  const Dims& dims = fusion_.terms[source].dims;
  const std::string type = type_of(op.first_term);
  Point from = index_.read(op.map, point, op.domain, dims, [&](size_t axis, Indexer::Number which) {
    return number(op, axis, which, at);
  });
  if (op.map.kind == IndexMap::Kind::Lanes)
    return tree_.let(at, type, index_.is_constant(point.back()) ? "lane_of" : "pick_lane",
                     {value(source, from, at), tree_.emit(point.back())});
  if (op.map.kind == IndexMap::Kind::Vectors) {
    from.push_back(0);
    Variables lanes;
    for (const Point& each : spread(from, dims, 1U << point.size()))
      lanes.push_back(value(source, each, at));
    return tree_.let(at, type, type, std::move(lanes));
  }
  std::vector<std::pair<IndexId, IndexId>> checks;
  for (size_t axis = 0; axis < op.map.axes.size(); ++axis) {
    if (!op.map.axes[axis].has_edge()) continue;
    const IndexId extent = number(op, axis, Indexer::Number::Length, at);
    if (op.map.axes[axis].rule == HEDDLE_AXIS_FILL) checks.emplace_back(from[axis], extent);
    from[axis] = index_.inside(from[axis], extent, op.map.axes[axis].rule);
  }
  VariableId found = value(source, from, at);
  for (const auto& [where, extent] : checks)
    found = tree_.let(
        at, type, "if_inside",
        {tree_.emit(where), tree_.emit(extent), found, value(op.operands[1].term, {}, at)});
  return found;
}

// An empty source has no element to clamp to. The small axes share the test, and so their work.
void Evaluator::move_with_edges(const Fusion::Op& op, const Point& point, Level at) {
  Variables extents;
  for (size_t axis = 0; axis < op.map.axes.size(); ++axis) {
    const IndexId extent = number(op, axis, Indexer::Number::Length, at);
    if (op.map.axes[axis].has_edge() && !index_.is_constant(extent))
      extents.push_back(tree_.emit(extent));
  }
  if (extents.empty()) return remember(op.first_term, point, at, moved(op, point, at));
  const VariableId fill = value(op.operands[1].term, {}, at);
  const Level inner = tree_.open(at, true);
  for (const Point& each : spread(point, op.domain, constant_axes(point, op.domain))) {
    const VariableId made = tree_.let(at, type_of(op.first_term), "", {fill});
    tree_.add(inner, Form::Assign, {moved(op, each, inner)}, made);
    remember(op.first_term, each, at, made);
  }
  tree_.close(inner, Form::If, {tree_.let(at, "bool", "all_positive", std::move(extents))});
}

void Evaluator::join(const Fusion::Op& op, const Point& point, Level at) {
  const std::vector<Point> points =
      spread(point, op.domain, constant_axes(point, op.domain) & ~(1U << op.axes));
  Variables results;
  IndexId along = point[op.axes];
  for (const Fusion::Operand& part : op.operands) {
    const IndexId extent = length(fusion_.terms[part.term].dims[op.axes], part.count);
    const IndexId own = std::exchange(along, index_.subtract(along, extent));
    if (index_.is_constant(own) && index_[own].a < 0) break;
    if (index_.is_constant(own) && index_.is_constant(extent)) {
      if (index_[own].a >= index_[extent].a) continue;
      Point from = point;
      from[op.axes] = own;
      return remember(op.first_term, point, at, value(part.term, from, at));
    }
    while (results.size() < points.size())
      results.push_back(tree_.declare(at, type_of(op.first_term)));
    const Level inner = tree_.open(at, true);
    for (size_t k = 0; k < points.size(); ++k) {
      Point from = points[k];
      from[op.axes] = own;
      tree_.add(inner, Form::Assign, {value(part.term, from, inner)}, results[k]);
    }
    tree_.close(inner, Form::If,
                {tree_.let(at, "bool", "is_inside", {tree_.emit(own), tree_.emit(extent)})});
  }
  for (size_t k = 0; k < results.size(); ++k) remember(op.first_term, points[k], at, results[k]);
}

void Evaluator::iterate(const Fusion::Op& op, const Point& point, Level at) {
  struct Cell {
    TermId result;
    Point point;
    VariableId held;
  };
  const Level round = tree_.open(at, false);
  const Level inner = tree_.open(round, false, op.body);
  std::vector<Cell> cells;
  const bool is_watched = op.operands[1].access == Access::Watchdog;
  const size_t first = is_watched ? 2 : 1;
  for (uint32_t slot = 0; 3 * slot + first < op.operands.size(); ++slot) {
    const Fusion::Operand* parts = &op.operands[3 * slot + first];
    const Dims& dims = fusion_.terms[op.first_term + slot].dims;
    const size_t leading = dims.empty() ? 0 : point.size();
    Point whole = point.slice(0, leading);
    while (whole.size() < dims.size()) whole.push_back(0);
    for (const Point& each : spread(whole, dims, ~0U << leading)) {
      const VariableId held =
          tree_.let(at, type_of(parts[0].term), "", {value(parts[1].term, each, at)});
      // A copy inside the loop, so that nothing made from it is moved out.
      remember(parts[0].term, each.slice(leading, each.size()), inner,
               tree_.let(inner, type_of(parts[0].term), "", {held}));
      remember(op.first_term + slot, each, at, held);
      cells.push_back({parts[2].term, each, held});
    }
  }
  const VariableId passes = tree_.let(at, "Passes", {value(op.operands[0].term, {}, at)});
  Variables before;
  for (const Cell& cell : cells)
    before.push_back(tree_.let(round, type_of(cell.result), "", {cell.held}));
  // All are read before any is written.
  Variables next;
  for (const Cell& cell : cells)
    next.push_back(
        tree_.let(inner, type_of(cell.result), "", {value(cell.result, cell.point, inner)}));
  for (size_t k = 0; k < cells.size(); ++k)
    tree_.add(inner, Form::Assign, {next[k]}, cells[k].held);
  tree_.close(inner, Form::Repeat, {tree_.let(round, ".round", {passes})});
  // A round that changes nothing need not be run again.
  Variables same = {passes};
  for (size_t k = 0; k < cells.size(); ++k)
    same.push_back(tree_.let(round, "same_bits", {before[k], cells[k].held}));
  tree_.run(round, ".skip_if", std::move(same));
  if (is_watched) tree_.run(round, ".heed", {passes, readers_.watchdog(op.operands[1])});
  tree_.close(round, Form::Loop, {passes});
}

}  // namespace heddle::plan
