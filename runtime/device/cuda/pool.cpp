#include "device/cuda/pool.hpp"

#include <bit>

namespace heddle::device::cuda {

uint64_t size_class(uint64_t bytes) {
  if (bytes <= 4096) return std::bit_ceil(std::max<uint64_t>(bytes, 256));
  const uint64_t step = std::bit_floor(bytes) / 8;
  return (bytes + step - 1) / step * step;
}

Handle<void*> Pool::allocate_block(uint64_t size) {
  if (pinned_)
    return context_->make(&Driver::cuMemHostAlloc, &Driver::cuMemFreeHost, size,
                          CU_MEMHOSTALLOC_DEVICEMAP);
  CUdeviceptr address = 0;
  context_->call(&Driver::cuMemAlloc, &address, size);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver gives addresses as integers.
  return {reinterpret_cast<void*>(address), [context = context_](void* block) {
            context->attempt(&Driver::cuMemFree, on_device(block));
          }};
}

MemoryPtr Pool::allocate(uint64_t bytes) {
  const uint64_t size = size_class(bytes);
  std::unique_lock lock(mutex_);
  Handle<void*> block;
  if (auto idle = idle_.extract(size)) {
    block = std::move(idle.mapped());
    use_.pooled -= size;
  } else {
    lock.unlock();
    try {
      block = allocate_block(size);
    } catch (const Error& error) {
      if (error.status() != HEDDLE_OUT_OF_MEMORY || use().pooled == 0) throw;
      free_until(0);
      block = allocate_block(size);
    }
    lock.lock();
    ++use_.allocations;
  }
  use_.in_use += size;
  lock.unlock();
  auto* const address = static_cast<std::byte*>(block.get());
  return {new Memory{address, bytes}, [self = shared_from_this(), block = std::move(block),
                                       size](const Memory* memory) mutable {
            delete memory;
            const std::lock_guard guard(self->mutex_);
            self->idle_.emplace(size, std::move(block));
            self->use_.in_use -= size;
            self->use_.pooled += size;
          }};
}

MemoryUse Pool::use() const {
  const std::lock_guard lock(mutex_);
  return use_;
}

void Pool::trim(uint64_t allowance) { free_until(std::max(allowance, use().in_use)); }

void Pool::free_until(uint64_t idle_bytes) {
  std::vector<Handle<void*>> freed;  // After the lock is let go.
  const std::lock_guard lock(mutex_);
  while (use_.pooled > idle_bytes) {
    auto largest = idle_.extract(std::prev(idle_.end()));
    use_.pooled -= largest.key();
    freed.push_back(std::move(largest.mapped()));
  }
}

}  // namespace heddle::device::cuda
