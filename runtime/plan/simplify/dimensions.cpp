// Code may depend on which axes are one dimension, and on the extents of the small ones. Both
// follow from how the patch is wired, never from two numbers that happen to be equal.
#include "plan/ir/axes.hpp"

namespace heddle::plan {
namespace {

class Finder {
 public:
  explicit Finder(Graph& graph)
      : graph_(graph),
        values_(graph.value_dims),
        is_known_(graph.values.size()),
        terms_(graph.values.size(), 1) {
    values_.resize(graph.values.size());
    graph.domain_dims.resize(graph.nodes.size());
  }

  void run() {
    for (NodeId id = 0; id < graph_.nodes.size(); ++id) {
      if (graph_.nodes[id].live) visit(graph_.nodes[id], graph_.domain_dims[id]);
    }
    close_channels();
    // A part is picked while compiling only if every part's extent is known then.
    for (auto join = joins_.rbegin(); join != joins_.rend(); ++join) {
      if (!is_small(set(join->first))) continue;
      for (const DimId part : join->second) set(part).is_wanted = true;
    }
    graph_.dimensions.reserve(sets_.size());
    for (const Set& each : sets_)
      graph_.dimensions.push_back({each.extent, each.is_open, is_small(each)});
    for (auto* list : {&values_, &graph_.domain_dims}) {
      for (Dims& dims : *list) {
        for (DimId& dim : dims) dim = root(dim);
      }
    }
  }

 private:
  struct Set {
    DimId parent;
    int64_t extent;
    bool is_open;
    bool is_wanted = false;  // Knowing its extent would save work.
    bool is_needed = false;  // A loop in registers holds all of it.
    bool is_counted = false;
    bool is_spread = false;
  };

  static bool is_small(const Set& set) {
    const int64_t most = set.is_spread ? tuning::channel_extent : tuning::small_extent;
    return set.is_needed || (!set.is_open && !set.is_counted && set.extent >= 1 &&
                             set.extent <= (set.is_wanted ? most : 1));
  }

  DimId add(int64_t extent, bool is_open) {
    sets_.push_back({static_cast<DimId>(sets_.size()), extent, is_open});
    return sets_.back().parent;
  }
  DimId root(DimId dim) {
    while (sets_[dim].parent != dim) dim = sets_[dim].parent = sets_[sets_[dim].parent].parent;
    return dim;
  }
  Set& set(DimId dim) { return sets_[root(dim)]; }
  DimId unite(DimId a, DimId b) {
    if (a == none || root(a) == root(b)) return b;
    const Set old = set(a);
    set(a).parent = root(b);
    Set& both = set(b);
    both.is_open &= old.is_open;
    both.is_wanted |= old.is_wanted;
    both.is_needed |= old.is_needed;
    both.is_counted |= old.is_counted;
    both.is_spread |= old.is_spread;
    return b;
  }
  void want_channels(DimId dim) { set(dim).is_wanted |= set(dim).extent <= tuning::channel_extent; }

  // A short list that is only ever laid along a last axis, as a colour is, has no length to vary.
  void close_channels() {
    std::vector<bool> leads(sets_.size());
    for (const Dims& dims : values_) {
      if (dims.size() > 1) leads[root(dims[0])] = true;
    }
    for (const Dims& dims : values_) {
      if (dims.size() < 2 || leads[root(dims.back())]) continue;
      Set& last = set(dims.back());
      last.is_open &= last.extent < 2 || last.extent > tuning::channel_extent;
    }
  }

  const Dims& of(ValueId id) {
    const Shape& shape = graph_.values[id].shape;
    for (size_t axis = 0; !is_known_[id] && axis < shape.rank(); ++axis)
      values_[id].push_back(add(shape[axis], axis == 0));
    is_known_[id] = true;
    return values_[id];
  }
  void define(ValueId id, const Dims& dims) {
    if (is_known_[id]) return unite_all(of(id), dims);
    values_[id] = dims;
    is_known_[id] = true;
  }
  void unite_all(const Dims& a, const Dims& b) {
    for (size_t axis = 0; axis < std::min(a.size(), b.size()); ++axis) unite(a[axis], b[axis]);
  }

  void visit(const Node& node, Dims& domain) {
    for (const Use& use : node.uses) {
      const Dims& dims = of(use.value);
      if (use.count != 0 && use.access != Access::Watchdog) set(dims[0]).is_counted = true;
    }
    if (node.kind == NodeKind::Map) {
      domain = broadcast_uses(node);
      define_results(node, domain);
    } else if (node.kind == NodeKind::Move || node.kind == NodeKind::Join) {
      domain = node.kind == NodeKind::Move ? moved(node) : joined(node);
      define(node.definitions[0].value, domain);
    } else {
      carry(node, domain);
    }
    if (node.count != 0) set(domain[0]).is_counted = true;
    if (node.kind == NodeKind::Map || node.kind == NodeKind::Move) count_terms(node, domain);
  }

  // Short reductions in a chain are unrolled into each other. Where that would be too much for one
  // kernel, one down columns becomes a loop, as it would if one block reduced all their axes.
  void count_terms(const Node& node, const Dims& domain) {
    uint32_t terms = terms_passed_to(node, domain);
    const bool is_chained = terms > 1;
    int64_t channels = 1;
    bool has_columns = false;
    for (size_t axis = domain.size(); node.reduces() && axis-- > 0;) {
      Set& dim = set(domain[axis]);
      const bool is_short = !dim.is_open && dim.extent <= tuning::small_extent;
      if (has_axis(node.axes, axis)) {
        terms = is_short ? std::min<uint32_t>(terms * dim.extent, UINT16_MAX) : 1;
        dim.is_spread |= is_chained && has_columns && terms * channels > tuning::unrolled_node_cost;
      } else if (!is_short) {
        has_columns = true;
      } else if (!has_columns && dim.extent <= tuning::channel_extent) {
        channels *= dim.extent;
      }
    }
    for (const Definition& definition : node.definitions)
      terms_[definition.value] = static_cast<uint16_t>(terms);
  }

  // From operands of which each element goes into just one of the node's.
  uint32_t terms_passed_to(const Node& node, const Dims& domain) {
    if (node.kind == NodeKind::Move)
      return node.movement->map.kind == IndexMap::Kind::Axes ? 1 : terms_[node.uses[0].value];
    const auto is_same = [&](DimId a, DimId b) { return root(a) == root(b); };
    uint32_t terms = 1;
    for (const Use& use : node.uses) {
      if (terms_[use.value] > terms && use.access == Access::Element &&
          std::ranges::equal(values_[use.value], domain, is_same))
        terms = terms_[use.value];
    }
    return terms;
  }

  Dims broadcast_uses(const Node& node) {
    const size_t rank = node.domain.rank();
    Dims domain;
    bool needs_coordinates = node.axes != 0;
    for (size_t axis = 0; axis < rank; ++axis) {
      DimId found = none;
      DimId single = none;
      bool repeats = false;
      for (const Use& use : node.uses) {
        const Dims& dims = values_[use.value];
        if (dims.empty() || (use.access != Access::Element && use.access != Access::Stencil))
          continue;
        const DimId dim = axis + dims.size() >= rank ? dims[axis + dims.size() - rank] : none;
        if (dim == none || set(dim).extent != node.domain[axis]) {
          repeats = true;
        } else if (set(dim).extent == 1 && !set(dim).is_open) {
          single = unite(single, dim);  // Beside an open axis, it is stretched even to 1.
        } else {
          found = unite(found, dim);
        }
      }
      if (found == none) found = single != none ? single : add(node.domain[axis], axis == 0);
      set(found).is_wanted |= repeats;
      set(found).is_spread |= node.spreads;
      needs_coordinates |= repeats;
      domain.push_back(found);
    }
    for (size_t axis = 1; needs_coordinates && axis < rank; ++axis) want_channels(domain[axis]);
    return domain;
  }

  void define_results(const Node& node, const Dims& domain) {
    Dims kept;
    for (size_t axis = 0; axis < domain.size(); ++axis) {
      if (!has_axis(node.axes, axis)) {
        kept.push_back(domain[axis]);
      } else if (!has_axis(node.axes, 0) || !set(domain[0]).is_open) {
        set(domain[axis]).is_wanted = true;
      }
    }
    for (const Definition& definition : node.definitions) {
      if (definition.write != Definition::Write::Scatter) {
        define(definition.value, kept);
      } else if (definition.tied != 0) {
        define(definition.value, of(definition.tied));
      } else {
        of(definition.value);
      }
    }
  }

  Dims moved(const Node& node) {
    const IndexMap& map = node.movement->map;
    Dims source = values_[node.uses[0].value];
    if (map.kind == IndexMap::Kind::Lanes) {
      source.push_back(add(node.domain.from_end(0), false));
      set(source.back()).is_needed = true;
    } else if (map.kind == IndexMap::Kind::Vectors) {
      set(source.back()).is_needed = true;
      source.pop_back();
    }
    return map.kind == IndexMap::Kind::Reshape ? reshaped(node, source)
           : map.kind == IndexMap::Kind::Axes  ? reindexed(node, source)
                                               : source;
  }

  Dims reshaped(const Node& node, const Dims& source) {
    Dims result;
    const DimId* from = source.begin();
    for (const IndexMap::Run& run : node.movement->map.runs) {
      const bool is_open =
          std::any_of(from, from + run.source, [&](DimId dim) { return set(dim).is_open; });
      for (size_t k = 0; k < run.result; ++k) {
        result.push_back(run == IndexMap::Run{1, 1}
                             ? *from
                             : add(node.domain[result.size()], is_open && k == 0));
      }
      from += run.source;
    }
    return result;
  }

  Dims reindexed(const Node& node, const Dims& source) {
    const auto& axes = node.movement->map.axes;
    Dims result;
    for (size_t axis = 0; axis < node.domain.rank(); ++axis) {
      DimId found = none;
      std::optional<bool> is_open;
      for (size_t k = 0; k < axes.size(); ++k) {
        if (axes[k].follows != axis) continue;
        if (axes[k].rule <= HEDDLE_AXIS_ROLL) found = unite(found, source[k]);
        is_open = is_open.value_or(false) || set(source[k]).is_open;
        if (k != axis || axes[k].rule != HEDDLE_AXIS_SAME) want_channels(source[k]);
      }
      result.push_back(found != none ? found : add(node.domain[axis], is_open.value_or(axis == 0)));
      if (found == none) want_channels(result.back());
    }
    if (result.size() > 1) want_channels(result.back());
    return result;
  }

  Dims joined(const Node& node) {
    Dims result = values_[node.uses[0].value];
    std::vector<DimId> parts;
    bool is_open = false;
    bool is_spread = false;
    for (const Use& use : node.uses) {
      const Dims& dims = values_[use.value];
      for (size_t axis = 0; axis < dims.size(); ++axis) {
        is_spread |= set(dims[axis]).is_spread;
        if (axis != node.axes) unite(dims[axis], result[axis]);
      }
      is_open |= set(parts.emplace_back(dims[node.axes])).is_open;
    }
    result[node.axes] = add(node.domain[node.axes], is_open);
    set(result[node.axes]).is_wanted = true;
    set(result[node.axes]).is_spread = is_spread;
    joins_.emplace_back(result[node.axes], std::move(parts));
    return result;
  }

  void carry(const Node& node, Dims& domain) {
    for (size_t k = 0; k < node.definitions.size(); ++k) {
      const Definition& definition = node.definitions[k];
      if (definition.tied != 0 &&
          graph_.values[definition.tied].shape == graph_.values[definition.value].shape)
        define(definition.value, of(definition.tied));
      const Dims& dims = of(definition.value);
      for (const Body& body : node.bodies) {
        define(body.results[k], dims);
        if (!body.starts.empty()) define(body.starts[k], dims);
      }
      if (node.kind != NodeKind::Iterate || dims.empty()) continue;
      if (domain.empty()) domain = dims.slice(0, node.domain.rank());
      unite_all(domain, dims);
      for (size_t axis = domain.size(); axis < dims.size(); ++axis)
        set(dims[axis]).is_needed = true;
    }
    // Only its scalars are left.
    while (domain.size() < node.domain.rank()) domain.push_back(add(1, false));
  }

  Graph& graph_;
  std::vector<Dims>& values_;
  std::vector<bool> is_known_;
  std::vector<uint16_t> terms_;  // For each value: how many elements one of its own is made from.
  std::vector<Set> sets_;
  std::vector<std::pair<DimId, std::vector<DimId>>> joins_;
};

}  // namespace

void find_dimensions(Graph& graph) { Finder(graph).run(); }

}  // namespace heddle::plan
