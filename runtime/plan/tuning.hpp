// Every threshold of the compiler. Costs are in additions, as heddle_map_step.cost is. None may be
// compared with an extent that is not small, unless the outcome is only an argument of a kernel.
#pragma once

#include <array>
#include <cstdint>

namespace heddle::plan::tuning {

// Axes that are compiled in. A thread holds a row of 16 floats, as a small network's layer, in a
// quarter of the registers that it has at half occupancy.
constexpr int64_t small_extent = 16;
constexpr int64_t channel_extent = 4;  // Small even if it is only moved.
constexpr int64_t owned_elements = 32;

// What is computed twice. An H100 does about 12 additions in the time that it moves 4 bytes, but a
// second read of a value is mostly from the cache.
constexpr uint32_t load_cost = 3;
constexpr uint32_t reader_cost = 4 * load_cost;  // A stencil's or a gather's few taps.
constexpr uint32_t store_cost = 30;  // A write, a first read, and finding the place for them.
constexpr uint32_t cheap_cost = load_cost + 3;  // However often it is repeated.
constexpr uint32_t uniform_cost = 48;   // Of what every thread works out alike, to save a launch.
constexpr uint32_t fallback_cost = 24;  // Of what a stencil computes for each tap beyond its tile.
constexpr float many_times = 64;        // Stands for an extent that is not small.

// The size of a kernel. Registers and compile time grow faster than its cost beyond these.
constexpr uint32_t kernel_cost = 160;
constexpr uint32_t stage_cost = 56;  // More for each stage of a tile.
constexpr uint32_t light_slack = 32;
constexpr uint32_t unrolled_cost = 4096;
constexpr uint32_t unrolled_node_cost = 512;  // Heavier work is better spread over threads.
constexpr uint32_t kernel_operands = 7000;    // Their arguments fill the 32 KB that a launch takes.
constexpr size_t reads_of_a_value = 64;       // At different places, in all its kernels.
constexpr uint32_t inlined_long_calls = 16;   // 200 inlined cosines took NVRTC 24 s.

// Light work waits on memory, so a thread keeps several elements' loads in flight.
constexpr uint32_t block_size = 256;
constexpr uint32_t light_cost = 64;
// Its loads wait for each other, so more threads are better.
constexpr uint32_t light_gather_cost = 24;
constexpr uint32_t bytes_in_flight = 128;  // For each thread, at most.
// Of a heavy element, whose loads would else each wait behind a division or a root.
constexpr uint32_t single_bytes_in_flight = 32;
// From these on, a block takes a piece of eight lines, which share neighbours in its cache.
constexpr int64_t stacked_lines = 64;
// A kernel gets only this many times the blocks that the card holds, and fewer if its threads start
// slowly.
constexpr uint32_t usual_waves = 6;
constexpr uint32_t slow_start_cost = 8;
constexpr uint32_t slow_start_waves = 4;
constexpr uint32_t outweighs_start = 16;  // Unless an element costs this many times the start.

// Rows. One that is longer than this is better shared between blocks than read back by one.
constexpr int64_t longest_reread_row = 32768;
// The size classes of a row that stays in registers: its greatest length, and each member's share.
struct RowClass {
  uint16_t length;
  uint8_t cells;
};
constexpr std::array<RowClass, 3> row_classes = {{{128, 4}, {256, 8}, {4096, 16}}};
constexpr uint32_t held_cost = 1024;  // Of a member's share.
// Up to these, pairs are stored if that saves much work: if they are reduced twice, or repeated.
constexpr int64_t most_stored_pairs = int64_t{1} << 24;
// A team takes several items of a kernel of pairs, which then share what it reads of the row.
constexpr uint32_t paired_cost = 128;  // Of all those items.
// These four set the order of a sum, so they are the same for every card.
constexpr int64_t enough_threads = 262144;
constexpr int64_t few_short_rows = 8192;
constexpr int64_t paired_items = 4;
constexpr int64_t longest_share = 256;
// Down columns. These set it too. On an H200, cutting them into more parts than fill the card once
// took a fifth longer, and memory for the partial results.
constexpr int64_t least_column_parts = 8;  // One block takes these whole, so they cost no memory.
constexpr int64_t most_column_threads = 8 * enough_threads;
constexpr uint32_t column_team = 16;
constexpr uint32_t deep_column_team = 32;  // It reads half as wide, but leaves fewer partials.
constexpr uint32_t partials_each = 8;      // For each member of the last block to finish.
constexpr uint32_t accumulator_bytes = 512;

// Tiles. A thread has `cells` neighbours along the slowest axis of its tile.
struct TileShape {
  std::array<uint16_t, 3> size{};  // x, y, z
  uint8_t cells = 0;

  uint32_t elements() const { return uint32_t{size[0]} * size[1] * size[2]; }
  bool operator==(const TileShape&) const = default;
};
constexpr TileShape square_tile = {{32, 32, 1}, 8};
// For pixels of four floats that are read far across: a thread then shares taps between eight.
constexpr TileShape colour_tile = {{256, 8, 1}, 8};
constexpr std::array<TileShape, 7> tile_shapes = {{{{256, 4, 1}, 4},
                                                   {{64, 32, 1}, 4},
                                                   {{64, 64, 1}, 8},
                                                   {{32, 64, 1}, 8},
                                                   {{32, 128, 1}, 16},
                                                   {{32, 16, 8}, 8},
                                                   {{32, 16, 16}, 16}}};
constexpr float least_core = 0.55F;  // The share of a tile that is not its rim.
constexpr uint8_t tile_stages = 4;
constexpr uint32_t shared_bytes = 48 * 1024;  // What every card gives without being asked.
constexpr uint32_t far_reach = 3;  // From here on, a tile pays even for what is in memory.

// A scatter into a table of this size is made in each block's shared memory first.
constexpr uint64_t private_table_bytes = 32 * 1024;
constexpr uint64_t private_copies_bytes = 17 * 1024;  // A smaller one is there several times.

// What follows from the card's size. Only launches and arguments do, and never code or bits.
struct CardSize {
  int64_t multiprocessors = 128;
  int64_t threads_each = 2048;

  int64_t threads() const { return multiprocessors * threads_each; }
  // Up to these, each is better off with its own thread.
  int64_t few_elements() const { return threads() / 2; }
  // Fewer leave much of the card idle, so they are made lower.
  int64_t few_tiles() const { return multiprocessors * 3 / 4; }
};

// Loops, in blocks times passes: shorter ones are unrolled, and longer bodies get their own
// kernels.
constexpr uint64_t always_unrolled = 32;
constexpr uint64_t register_loop_blocks = 400;
// A resident loop is one compile, and needs as many registers as its worst step.
constexpr size_t resident_steps = 24;
constexpr uint32_t resident_cost = 320;

}  // namespace heddle::plan::tuning
