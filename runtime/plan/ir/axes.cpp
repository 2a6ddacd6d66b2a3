#include "plan/ir/axes.hpp"

#include <bit>

namespace heddle::plan {

uint8_t owned_axes(const Graph& graph, const Dims& dims, uint32_t among, bool counted,
                   int64_t most) {
  uint8_t owned = 0;
  int64_t elements = 1;
  for (size_t axis = dims.size(); axis-- > (counted ? 1 : 0);) {
    const Dimension& dim = graph.dimensions[dims[axis]];
    if (!has_axis(among, axis) || !dim.is_small || elements * dim.extent > most) continue;
    elements *= dim.extent;
    owned |= 1 << axis;
  }
  return owned;
}

tuning::RowClass class_of_row(int64_t length) {
  for (const tuning::RowClass each : tuning::row_classes) {
    if (length <= each.length) return each;
  }
  return tuning::row_classes.back();
}

namespace {

// A warp reads at least a sector of neighbouring items, and its block's threads share the rest of
// the way down. The last block to finish has a few partial results for each member.
ReduceOrder order_of_columns(int64_t length, int64_t items, bool may_split) {
  const int64_t share =
      items < tuning::block_size ? tuning::small_extent / 2 : tuning::small_extent;
  items = std::max<int64_t>(items, 1);
  const int64_t wanted =
      std::max(tuning::enough_threads / items,
               std::min(tuning::most_column_threads / items, tuning::least_column_parts));
  const auto parts = static_cast<uint32_t>(
      std::bit_floor<uint64_t>(std::max<int64_t>(std::min(wanted, length / share), 1)));
  const bool is_deep = !may_split || items * parts < tuning::enough_threads / 4 ||
                       parts > tuning::partials_each * tuning::column_team * tuning::column_team;
  const uint32_t team = std::min(parts, is_deep ? tuning::deep_column_team : tuning::column_team);
  return {team, may_split ? std::min(parts / team, tuning::partials_each * team) : 1};
}

}  // namespace

ReduceOrder reduce_order(const Graph& graph, const Dims& dims, uint32_t row) {
  constexpr int64_t block = tuning::block_size;
  int64_t length = 1;
  int64_t items = 1;
  int open_items = 0;
  bool has_items = false;
  bool is_strided = false;
  bool is_table = true;  // The row is a buffer's first axis, though items come before it.
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const Dimension& dim = graph.dimensions[dims[axis]];
    if (has_axis(row, axis)) {
      length *= dim.extent;
      is_table &= dim.is_open && has_items;
    } else if (!dim.is_small) {
      items *= dim.extent;
      open_items += dim.is_open ? 1 : 0;
      has_items = true;
      is_strided = (row & ((1U << axis) - 1)) != 0;
    }
  }
  // Neighbouring threads read neighbouring elements: those of one row, or else of the next items.
  // All pairs have enough items, and one thread may have to reduce a whole row of them.
  if (is_strided) return order_of_columns(length, items, open_items <= 1);
  const int64_t cells = class_of_row(length).cells;
  auto team =
      static_cast<int64_t>(std::bit_ceil<uint64_t>(std::min((length + cells - 1) / cells, block)));
  if (length <= tuning::small_extent)
    team =
        items <= tuning::few_short_rows ? static_cast<int64_t>(std::bit_ceil<uint64_t>(length)) : 1;
  // Every item reads the same row, so a team gains nothing but more threads and shorter sums.
  if (is_table) {
    const int64_t wanted = std::max(tuning::enough_threads * tuning::paired_items / (items + 1),
                                    length / tuning::longest_share);
    team = std::min(team, static_cast<int64_t>(std::bit_floor<uint64_t>(wanted | 1)));
  }
  if (!has_items) team = block;
  const int64_t most = open_items > 1 ? 1 : team == block ? 1024 : team == 1 ? 64 : 1;
  const int64_t share = team * (has_items ? tuning::small_extent : 2);
  const int64_t splits = std::min((length + share - 1) / share,
                                  tuning::enough_threads / team / std::max<int64_t>(items, 1));
  return {static_cast<uint32_t>(team),
          std::bit_floor(static_cast<uint32_t>(std::clamp<int64_t>(splits, 1, most)))};
}

}  // namespace heddle::plan
