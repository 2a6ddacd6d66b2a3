// A compiled kernel, with the files that lie beside it.
#pragma once

#include <memory>

#include "../common/kernel_spec.hpp"
#include "../common/sidecar_value.hpp"
#include "module.hpp"

namespace heddle::ptx {

// From the metadata that Triton writes beside its PTX.
struct TritonMetadata {
  static bool is_one(JsonView json) { return json["num_warps"] && !json["parameters"]; }
  static TritonMetadata read(const kernels::SidecarValue& root);

  size_t warps = 0;
  size_t shared_bytes = 0;
  size_t blocks_per_program = 1;
  std::array<size_t, 2> scratch_bytes{};  // for each program: global, then profiling
  bool cooperative = false;
};

struct KernelFile {
  // Of the context's file.
  explicit KernelFile(const Context& context);

  // By its symbol, or its name before mangling; null if there is none. With no name, the only one.
  const Entry* find_entry(const std::string& name, const kernels::Origin& origin) const;
  // The same, but it throws instead of giving null.
  const Entry& entry(const std::string& name, const kernels::Origin& origin) const;
  // "cuda", "triton" or "numba"
  std::string convention_of(const Entry& entry) const;

  std::string path;
  std::string sidecar_path;
  std::string metadata_path;
  std::string_view code;
  bool is_cubin = false;
  std::shared_ptr<const Module> module;
  std::optional<TritonMetadata> triton;
};

}  // namespace heddle::ptx
