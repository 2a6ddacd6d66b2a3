// Stencils in a kernel. Follows chunks.h.

namespace hd {

// `rows` is the count of a counted buffer, or else negative.
template <Edge Rule, class T, int Rank, class Index>
HD_FN Stencil<T, Rank, Rule, Index> stencil_at(const T* data, const Element<Rank, Index>& here,
                                               i64 rows) {
  Stencil<T, Rank, Rule, Index> stencil{};
  HD_UNROLL
  for (int axis = 0; axis < Rank; ++axis) {
    stencil.extents_[axis] = axis == 0 && rows >= 0 ? Index(rows) : here.extents_[axis];
    if (axis < Rank - 3)
      stencil.leading_ = stencil.leading_ * here.extents_[axis] + here.coordinates_[axis];
  }
  stencil.data_ = data;
  stencil.x_ = Index(here.x());
  stencil.y_ = Index(here.y());
  stencil.z_ = Index(here.z());
  return stencil;
}

// The neighbours of a chunk, loaded once for all its elements. With constant offsets they stay in
// registers, and the compiler drops the loads of those that nothing reads.
template <class T, int Rank, Edge Rule, int Radius, int Width, class Index>
struct Window {
  static constexpr int reach = Rank > 1 ? Radius : 0;
  T cells[2 * reach + 1][Width + 2 * Radius];

  // For an index at most Radius outside. Only unused elements are further, and any cell does for
  // them.
  static HD_FN Index near(Index index, Index extent, bool& inside) {
    if (Rule == Edge::Zero) inside = inside && index >= 0 && index < extent;
    HD_UNROLL
    for (int turn = 0; Rule == Edge::Wrap && turn < Radius; ++turn)
      index += index < 0 ? extent : index >= extent ? -extent : 0;
    return index < 0 ? 0 : index < extent ? index : extent - 1;
  }

  template <bool Fast>
  HD_FN void load(const T* data, const Element<Rank, Index>& start) {
    const auto x = Index(start.x());
    const auto y = Index(start.y());
    const auto width = Index(start.width());
    HD_UNROLL
    for (int dy = -reach; dy <= reach; ++dy) {
      bool line_inside = true;
      const T* line =
          data + (start.index_ - x +
                  (dy == 0 ? 0 : near(y + dy, Index(start.height()), line_inside) - y) * width);
      Pack<T, Width> middle;
      if constexpr (Fast) middle = *reinterpret_cast<const Pack<T, Width>*>(line + x);
      HD_UNROLL
      for (int dx = -Radius; dx < Width + Radius; ++dx) {
        bool inside = line_inside;
        const T cell =
            Fast && dx >= 0 && dx < Width ? middle.items[dx] : line[near(x + dx, width, inside)];
        cells[dy + reach][dx + Radius] = inside ? cell : T{};
      }
    }
  }

  struct View : Stencil<T, Rank, Rule, Index> {
    const Window* window_;
    int k_;

    HD_FN T at(i64 dx, i64 dy = 0, i64 dz = 0) const {
      const bool held = dx >= -Radius && dx <= Radius && dy >= -reach && dy <= reach && dz == 0;
      return held ? window_->cells[dy + reach][k_ + dx + Radius]
                  : Stencil<T, Rank, Rule, Index>::at(dx, dy, dz);
    }
  };

  HD_FN View view(const T* data, const Element<Rank, Index>& here, int k) const {
    return {stencil_at<Rule>(data, here, -1), this, k};
  }
};

}  // namespace hd
