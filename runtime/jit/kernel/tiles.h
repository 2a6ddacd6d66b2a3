// Several stencil steps in one kernel. A block works on a tile of the image in shared memory. The
// tile's rim goes stale with each step, so tiles overlap, and only their cores are stored. A thread
// owns a short column; on the cpu device, one owns the whole tile. Follows chunks.h.

namespace hd {

template <int Height, int Halo, bool Wraps, class Index>
struct Tile {
  static constexpr int width = 64;
#ifdef __CUDA_ARCH__
  static constexpr int cells = Height / 8;
  HD_FN static int x(int) { return int(threadIdx.x % width); }
  HD_FN static int y(int k) { return int(threadIdx.x / width) * cells + k; }
#else
  static constexpr int cells = width * Height;
  static int x(int k) { return k % width; }
  static int y(int k) { return k / width; }
#endif
  Index image_width, image_height, left, top;
  Index column[cells], row[cells];  // Inside the image, also for a cell that is not.

  template <class Work>
  static HD_FN void for_each(const Domain<2>& domain, Work work) {
    const auto across = Index(domain.chunks_in_line.extent);
#ifdef __CUDA_ARCH__
    const Index down = domain.chunks_in_line.divide(Index(blockIdx.x));
    work(Tile(domain, Index(blockIdx.x) - down * across, down));
#else
    for (Index down = 0; down * (Height - 2 * Halo) < domain.axes[0].extent; ++down) {
      for (Index along = 0; along < across; ++along) work(Tile(domain, along, down));
    }
#endif
  }

  HD_FN Tile(const Domain<2>& domain, Index along, Index down)
      : image_width(Index(domain.axes[1].extent)),
        image_height(Index(domain.axes[0].extent)),
        left(along * (width - 2 * Halo) - Halo),
        top(down * (Height - 2 * Halo) - Halo) {
    HD_UNROLL
    for (int k = 0; k < cells; ++k) {
      column[k] = into(left + x(k), domain.axes[1]);
      row[k] = into(top + y(k), domain.axes[0]);
    }
  }

  static HD_FN Index into(Index at, const Axis& axis) {
    const auto extent = Index(axis.extent);
    if (!Wraps) return at < 0 ? 0 : at < extent ? at : extent - 1;
    at += at >= 0 ? 0 : extent < Halo ? Halo * extent : extent;
    return at - axis.divide(at) * extent;
  }

  HD_FN bool inside(int k) const { return column[k] == left + x(k) && row[k] == top + y(k); }
  HD_FN bool crosses_edge() const {
    return left < 0 || top < 0 || left + width > image_width || top + Height > image_height;
  }

  template <int Own = 2, int Stretched = 0>
  HD_FN Element<Own, Index> element(int k) const {
    const Element<2, Index> whole = {
        {{image_height, image_width}}, {row[k], column[k]}, row[k] * image_width + column[k]};
    return seen_from<Own, Stretched>(whole, 0);
  }

  template <int Own, int Stretched, class T>
  HD_FN void load(Pack<T, cells>& pack, const T* data) const {
    HD_UNROLL
    for (int k = 0; k < cells; ++k) pack.items[k] = data[element<Own, Stretched>(k).index_];
  }

  template <class T>
  HD_FN void store(const Pack<T, cells>& pack, T* data) const {
    HD_UNROLL
    for (int k = 0; k < cells; ++k) {
      if (u32(x(k) - Halo) < width - 2 * Halo && u32(y(k) - Halo) < Height - 2 * Halo && inside(k))
        data[element(k).index_] = pack.items[k];
    }
  }
};

// One value of every cell, where the cells' neighbours can read it. There is room before and after
// `shared` for what the rim reads.
template <class T, Edge Rule, int Radius, class Part>
struct Plane {
  const Part& tile;
  T* shared;
  Pack<T, Part::cells> own;

  HD_FN T& cell(int k, i64 dx = 0, i64 dy = 0) const {
    return shared[(Part::y(k) + int(dy)) * Part::width + Part::x(k) + int(dx)];
  }

  HD_FN Plane(const Part& part, u8* memory, const Pack<T, Part::cells>& values)
      : tile(part), shared(reinterpret_cast<T*>(memory) + Radius * (Part::width + 1)) {
    HD_UNROLL
    for (int k = 0; k < Part::cells; ++k)
      cell(k) = own.items[k] = Rule == Edge::Zero && !tile.inside(k) ? T{} : values.items[k];
  }

  // Once every thread has made its plane.
  HD_FN void clamp() {
    HD_UNROLL
    for (int k = 0; k < Part::cells; ++k) {
      if (!tile.inside(k))
        cell(k) = own.items[k] =
            shared[(tile.row[k] - tile.top) * Part::width + tile.column[k] - tile.left];
    }
  }

  struct View : Extents<2, i64> {
    const Plane* plane_;
    int k_;

    HD_FN T at(i64 dx, i64 dy = 0, i64 dz = 0) const {
      if (Rule == Edge::Zero && dz != 0) return T{};
#ifdef __CUDA_ARCH__
      if (dx == 0 && u64(k_ + dy) < Part::cells) return plane_->own.items[k_ + dy];
#endif
      return plane_->cell(k_, clip(dx, -Radius, Radius), clip(dy, -Radius, Radius));
    }
  };

  HD_FN View view(int k) const { return {{{tile.image_height, tile.image_width}}, this, k}; }
};

}  // namespace hd
