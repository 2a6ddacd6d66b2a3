// The state of the partition pass. partition.cpp decides, and pass_on.cpp follows the reads.
#pragma once

#include "plan/ir/axes.hpp"
#include "plan/partition/forms.hpp"
#include "plan/partition/tasks.hpp"

namespace heddle::plan {

class Partitioner {
  using How = Demand::How;
  using Wanted = Demands::List;

 public:
  Partitioner(const Graph& graph, const Options& options)
      : graph_(graph),
        fuses_(options.fuse),
        weights_(weigh(graph, options)),
        groups_(graph),
        demands_(graph),
        forms_(graph, groups_, demands_),
        storage_(graph.nodes.size()),
        homes_(graph.values.size(), none),
        in_registers_(graph.scopes) {
    for (const StatePart& part : graph.states) {
      if (graph.live[part.before]) states_.emplace(graph.values[part.before].scope, part.after);
    }
  }

  Partition run() &&;

 private:
  // A node's demands, with each stencil's either given room in a tile, or made a gather.
  struct Wishes {
    Wanted all;
    std::optional<TileNeeds> tile;
    Wanted shared;
  };

  void merge_readers(const Wanted& wanted);
  void add_once(Wanted& all, const Demand& demand);
  Wishes gather_wishes(NodeId id, bool may_tile);
  bool is_free(NodeId id) const;
  bool must_fuse(NodeId id, const Wanted& wanted) const;
  uint32_t charge(NodeId id) const;
  uint32_t unrolled_terms(NodeId id) const;
  bool has_room(NodeId id, const Wanted& wanted);
  uint32_t cost_beside_stored(NodeId id, const Wanted& wanted);
  Reason objection(NodeId id, const Wanted& wanted);
  void decide(NodeId id);
  void repeat_scalar(NodeId id);
  GroupId store(NodeId id, const Wishes& wishes);
  static bool scatters(const Node& node);
  static bool has_effect(const Node& node) { return node.has_effect || scatters(node); }

  uint32_t level_before(const Wanted& wanted, ScopeId scope);
  bool can_join(NodeId id, const Demand& demand);
  void publish(ValueId value, GroupId home, Reason reason);
  bool compute(NodeId id, const Wanted& wanted, const Wishes& wishes);
  Point into_domain(NodeId id, const Point& kept, uint8_t row);
  void pass_on(NodeId id, Demand demand, bool is_only);
  Demand reader_demand(NodeId id, size_t k, Demand demand, bool is_only);
  void carry(const Node& loop, const Demand& demand);
  void add_memory_demands(NodeId id, GroupId group);
  void add_step(NodeId id);

  const Graph& graph_;
  bool fuses_;
  Weights weights_;
  Groups groups_;
  Demands demands_;
  Forms forms_;
  std::vector<Storage> storage_;
  std::vector<GroupId> homes_;
  std::vector<bool> in_registers_;  // By scope.
  std::multimap<ScopeId, ValueId> states_;
};

}  // namespace heddle::plan
