// Shapes, broadcasting, and a buffer's layout.
#pragma once

#include <initializer_list>
#include <limits>
#include <stdexcept>

#include "type.hpp"

namespace heddle {

class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<int64_t> extents) : Shape(extents.begin(), extents.end()) {}
  template <class Iterator, class = decltype(*std::declval<Iterator>())>
  Shape(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(*first);
  }

  void push_back(int64_t extent) {
    if (rank_ == HEDDLE_MAX_RANK) throw std::length_error("a buffer has at most 6 axes");
    extents_[rank_++] = extent;
  }

  size_t rank() const { return rank_; }
  int64_t operator[](size_t axis) const { return extents_[axis]; }
  int64_t& operator[](size_t axis) { return extents_[axis]; }
  const int64_t* begin() const { return extents_.data(); }
  const int64_t* end() const { return extents_.data() + rank_; }
  // Axes count from the end here, as x, y and z do; missing ones have extent 1.
  int64_t from_end(size_t back) const { return back < rank_ ? extents_[rank_ - 1 - back] : 1; }
  Shape slice(size_t first, size_t last) const { return {begin() + first, begin() + last}; }

  // Saturates instead of wrapping, so that a limit still catches it.
  int64_t elements() const {
    if (std::find(begin(), end(), 0) != end()) return 0;
    constexpr int64_t most = std::numeric_limits<int64_t>::max();
    int64_t product = 1;
    for (const int64_t extent : *this) {
      if (extent < 0 || product > most / extent) return most;
      product *= extent;
    }
    return product;
  }

  std::string text() const {
    std::string list = "[";
    for (size_t axis = 0; axis < rank_; ++axis) {
      list += (axis > 0 ? ", " : "") + std::to_string(extents_[axis]);
    }
    return list + "]";
  }

  friend bool operator==(const Shape& a, const Shape& b) {
    return a.rank_ == b.rank_ && a.extents_ == b.extents_;
  }
  friend bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

 private:
  std::array<int64_t, HEDDLE_MAX_RANK> extents_{};
  size_t rank_ = 0;
};

// NumPy's rule. Empty if the shapes do not fit.
inline std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
  Shape result = a.rank() >= b.rank() ? a : b;
  for (size_t back = 0; back < result.rank(); ++back) {
    const int64_t left = a.from_end(back);
    const int64_t right = b.from_end(back);
    if (left != right && left != 1 && right != 1) return std::nullopt;
    result[result.rank() - 1 - back] = left == 1 ? right : left;
  }
  return result;
}

struct Layout {
  Type type;
  Shape shape;
  bool counted = false;

  static Layout from_abi(const heddle_layout& raw) {
    if (raw.rank > HEDDLE_MAX_RANK) throw std::length_error("a buffer has at most 6 axes");
    return {Type(raw.type), Shape(raw.extents, raw.extents + raw.rank),
            (raw.flags & HEDDLE_LAYOUT_COUNTED) != 0};
  }

  heddle_layout to_abi() const {
    heddle_layout raw{};
    raw.struct_size = sizeof raw;
    raw.type = type.code();
    raw.flags = counted ? uint32_t{HEDDLE_LAYOUT_COUNTED} : 0;
    raw.rank = static_cast<uint32_t>(shape.rank());
    std::copy(shape.begin(), shape.end(), raw.extents);
    return raw;
  }

  // Saturates instead of wrapping.
  uint64_t bytes() const {
    return static_cast<uint64_t>(Shape{shape.elements(), type.size()}.elements());
  }

  // "f32x3 [512, 512]"
  std::string text() const {
    return (counted ? "counted " : "") + type.name() + (shape.rank() > 0 ? " " + shape.text() : "");
  }

  friend bool operator==(const Layout& a, const Layout& b) {
    return a.type == b.type && a.shape == b.shape && a.counted == b.counted;
  }
  friend bool operator!=(const Layout& a, const Layout& b) { return !(a == b); }
};

}  // namespace heddle
