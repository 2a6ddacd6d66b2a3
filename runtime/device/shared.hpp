// Memory and semaphores that belong to a renderer. The host API's graphics.h gives their kinds.
#pragma once

#include <heddle/sdk/shape.hpp>
#include <memory>

namespace heddle::device {

struct ResourceSpec {
  enum class Kind : uint32_t {
    Address = 1,
    D3D11,
    D3D12Resource,
    D3D12Heap,
    VulkanWin32,
    VulkanFd
  };

  Kind kind = Kind::Address;
  bool is_texture = false;
  bool is_dedicated = false;
  bool is_render_target = false;
  int fd = -1;
  void* object = nullptr;
  uint64_t memory_size = 0;
  uint64_t offset = 0;
  Layout layout;
  uint64_t row_pitch = 0;
  uint64_t slice_pitch = 0;

  uint64_t row_bytes() const {
    return static_cast<uint64_t>(layout.shape.from_end(0)) * layout.type.size();
  }
  uint64_t height() const { return static_cast<uint64_t>(layout.shape.from_end(1)); }
  uint64_t depth() const { return static_cast<uint64_t>(layout.shape.from_end(2)); }
  bool is_dense() const {
    return !is_texture && row_pitch == row_bytes() && slice_pitch == row_pitch * height();
  }
  // From the first byte of linear memory to its last.
  uint64_t span() const {
    return is_dense() ? layout.bytes()
                      : (depth() - 1) * slice_pitch + (height() - 1) * row_pitch + row_bytes();
  }
};

// Work on it is queued like any other, between map() and unmap().
class Resource {
 public:
  explicit Resource(const ResourceSpec& spec) : spec_(spec) {}
  virtual ~Resource() = default;

  const ResourceSpec& spec() const { return spec_; }
  virtual void map() {}
  virtual void unmap() noexcept {}
  // Of linear memory.
  virtual std::byte* address() const = 0;
  // Between all of it and dense device memory.
  virtual void copy(std::byte* dense, bool into_resource) = 0;

 private:
  ResourceSpec spec_;
};
using ResourcePtr = std::shared_ptr<Resource>;

class Semaphore {
 public:
  enum class Kind : uint32_t { D3D12Fence = 1, TimelineWin32, TimelineFd, BinaryWin32, BinaryFd };

  virtual ~Semaphore() = default;
  virtual void wait(uint64_t value) = 0;
  virtual void signal(uint64_t value) = 0;
};

}  // namespace heddle::device
