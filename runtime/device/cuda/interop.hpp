// A renderer's memory and semaphores, as CUDA's.
#pragma once

#include "device/cuda/context.hpp"
#include "device/shared.hpp"

namespace heddle::device::cuda {

ResourcePtr import_resource(ContextPtr context, Handle<CUstream> stream, const ResourceSpec& spec);
std::shared_ptr<Semaphore> import_semaphore(ContextPtr context, Handle<CUstream> stream,
                                            Semaphore::Kind kind, void* object, int fd);

}  // namespace heddle::device::cuda
