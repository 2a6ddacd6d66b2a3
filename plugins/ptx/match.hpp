// Holds a kernel's description against its code.
#pragma once

#include "kernel_file.hpp"

namespace heddle::ptx {

// Throws where they disagree, and adds to `spec` what only the code tells. Returns how many
// scratch pointers follow the described parameters. `origin` is where those were listed.
size_t match(const KernelFile& file, const Entry& entry, const kernels::Origin& origin,
             kernels::KernelSpec& spec);

}  // namespace heddle::ptx
