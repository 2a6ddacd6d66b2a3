// What `for (n : grid.near(p))` becomes, for a map's source. Follows common/grid_format.h.
//
//   for (auto walk = walk_near(grid, p, radius); walk.layers_left > 0; walk.next_layer())
//     for (; walk.rows_left > 0; walk.next_row())
//       for (walk.start_run(); walk.begin < walk.end; walk.next_piece(watch, line))
//         for (i32 rank = walk.begin, end = walk.piece_end(); rank < end; ++rank)
//           if (walk.finds(rank)) ...
//
// Plain tests of integers, as here, take half the instructions for a row that one iterator does.
// The last loop is unrolled only twice, as a run is often just a few points.

template <int Lanes, bool Wraps>
struct Walk {
  using Place = Vec<f32, Lanes>;

  // The buckets along one axis that hold the cells within reach.
  struct Span {
    u32 first, count, buckets;
    f32 period, turns;  // For each unit.

    HD_FN u32 after(u32 bucket) const { return bucket + 1 == buckets ? 0 : bucket + 1; }
  };

  const grid::Header* header;
  const grid::Point* points = nullptr;
  f32x3 centre;
  f32 limit;
  Span x{}, y{}, z{};
  u32 capacity = 0;
  u32 layer = 0, row = 0;  // Buckets along z and y.
  i32 layers_left = 0, rows_left = 0;
  // A row's buckets adjoin, and so are one run of points. If they pass the last bucket, the rest
  // are walked afterwards.
  u32 left = 0, right = 0;
  i32 begin, end;
  // Of the point that was found.
  f32x3 found, gap;
  f32 distance_squared;
  i32 index, rank;

  // Any buffer of the right type can be linked as a grid, so nothing in it is trusted to be inside.
  HD_FN Walk(const void* memory, i64 size, f32x3 place, f32 radius)
      : header(static_cast<const grid::Header*>(memory)), centre(place), limit(radius * radius) {
    if (size <= grid::first_start || u64(memory) % alignof(grid::Header) != 0) return;
    const auto held = u32(min(size, i64(1) << 30));
    const u32 first = min(min(u32(header->first_point), held), 1U << 25);
    points = static_cast<const grid::Point*>(memory) + first, capacity = held - first;
    x = span_of(header->axes[0], place.x, radius, header->turn);
    y = span_of(header->axes[1], place.y, radius);
    z = span_of(header->axes[2], place.z, radius);
    const u64 sheet = u64(x.buckets) * y.buckets;
    const bool fits =
        sheet - 1 < ~0U && u64(u32(sheet)) * z.buckets < 4 * max(first, 4U) - 4 * grid::first_start;
    const bool is_somewhere = sum(place * 0.0F) == 0;
    layers_left = fits && is_somewhere && radius >= 0 ? i32(z.count) : 0;
    layer = z.first, row = y.first, rows_left = i32(y.count);
    left = x.first, right = min(x.first + x.count, x.buckets);
  }

  // The reach is padded for what rounding does to a distance, and to a place seen across a period.
  HD_FN static Span span_of(grid::Axis axis, f32 at, f32 radius, u32 turn = 0) {
    const f32 reach = radius + (Wraps ? radius + 4 * axis.period + abs(at) : radius) * 0x1p-21F;
    const i32 low = axis.cell_of(at - reach), high = axis.cell_of(at + reach);
    return {min(axis.bucket_of(low + turn), axis.buckets - 1),
            min(u32(high - low + 1), axis.buckets), axis.buckets, axis.period,
            axis.period > 0 ? 1 / axis.period : 0};
  }

  HD_FN void next_layer() {
    layer = z.after(layer), row = y.first, rows_left = i32(y.count);
    if (--layers_left != 0 || right - left == x.count || left == 0) return;
    right = x.count - (right - left), left = 0;
    layer = z.first, layers_left = i32(z.count);
  }

  HD_FN void next_row() { row = y.after(row), --rows_left; }

  HD_FN void start_run() {
    const u32* starts = reinterpret_cast<const u32*>(header + 1);
    const u32 first = (layer * y.buckets + row) * x.buckets;
    begin = i32(min(starts[first + left], capacity));
    end = i32(min(starts[first + right], capacity));
  }

  // A long run is cut into pieces, so that the watchdog gets its turn.
  HD_FN i32 piece_end() const {
    const i32 last = min(end, begin + i32(Watch::passes_between_looks));
#ifdef __CUDA_ARCH__
    __builtin_assume(last > begin);
#endif
    return last;
  }
  HD_FN void next_piece(Watch& watch, int line) {
    watch.passes += piece_end() - begin;
    begin = piece_end();
    if (__builtin_expect(watch.passes >= Watch::passes_between_looks, 0) && !watch.look(line))
      layers_left = rows_left = end = 0;
  }

  HD_FN static f32 shortest(f32 way, const Span& axis) {
    return Wraps ? fused_multiply_add(rint(way * axis.turns), -axis.period, way) : way;
  }

  HD_FN bool finds(i32 at) {
    const grid::Point point = points[at];
    found = {point.at[0], point.at[1], point.at[2]};
    gap = {shortest(found.x - centre.x, x), shortest(found.y - centre.y, y),
           shortest(found.z - centre.z, z)};
    distance_squared =
        fused_multiply_add(gap.z, gap.z, fused_multiply_add(gap.y, gap.y, gap.x * gap.x));
    index = point.row, rank = at;
    return distance_squared <= limit;
  }

  HD_FN static Place lanes_of(f32x3 all) {
    if constexpr (Lanes == 2) {
      return {all.x, all.y};
    } else {
      return all;
    }
  }
  HD_FN Place position() const { return lanes_of(found); }
  HD_FN Place offset() const { return lanes_of(gap); }
  HD_FN f32 distance() const { return sqrt(distance_squared); }
};

// A body that names `data_` is given its readers' elements in memory.
template <class Grid, int Lanes>
HD_FN auto walk_near(const Grid& whole, Vec<f32, Lanes> place, f32 radius) {
  return Walk<Lanes, is_same<decltype(whole[0]), i32x4>>(
      whole.data_, whole.size(), f32x3(place.x, place.y, Lanes > 2 ? place[2] : 0), radius);
}

template <class Grid, int Lanes>
HD_FN auto walk_near(const Grid& whole, Vec<f32, Lanes> place) {
  return walk_near(whole, place, bit_cast<f32>(whole[3].x));
}
