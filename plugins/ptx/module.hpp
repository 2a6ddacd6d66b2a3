// The kernels in a PTX or cubin file. The parsers need no host, and throw ModuleError.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::ptx {

struct ModuleError : std::runtime_error {
  explicit ModuleError(const std::string& text, uint32_t at = 0)
      : std::runtime_error(text), line(at) {}
  uint32_t line;
};

// A parameter as the code declares it and, as far as PTX shows, uses it.
struct Slot {
  enum class Kind { Unknown, Integer, Float, Pointer };

  std::string name;
  std::string declared;  // ".u32", or empty in a cubin
  size_t size = 0;
  Kind kind = Kind::Unknown;
  bool is_aggregate = false;

  bool used = false;
  bool only_a_number = false;  // It is used, but no address can come from it.
  bool read_through = false;
  bool written_through = false;
  bool atomic = false;
  size_t access_size = 0;   // of one element that is read or written through it
  std::string access_type;  // such as "f32"; often only "b32"
};

struct Entry {
  using Axes = std::array<uint64_t, 3>;

  std::string name;
  std::vector<Slot> slots;
  std::optional<Axes> required_block;
  std::optional<Axes> largest_block;
  std::optional<Axes> required_cluster;

  size_t grid_axes = 1;
  Axes block_strides{};  // the constant that multiplies the block's index along each axis, or 0
  bool uses_dynamic_shared = false;
  bool uses_atomics = false;
  bool multiplies_halves = false;  // on tensor cores
};

struct Module {
  std::vector<Entry> entries;
  bool from_llvm = false;
  bool from_numba = false;
};

constexpr std::string_view cubin_magic = "\177ELF";

Module parse_ptx(std::string_view text);
Module parse_cubin(std::string_view bytes);

// `body` is the tokens between an entry's braces.
void analyse_body(const std::vector<std::string_view>& body, Entry& entry);

}  // namespace heddle::ptx
