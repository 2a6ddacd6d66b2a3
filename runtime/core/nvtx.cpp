#include "core/nvtx.hpp"

#include <nvtx3/nvToolsExt.h>

namespace heddle {

NvtxRange::NvtxRange(const char* name) { nvtxRangePushA(name); }
NvtxRange::~NvtxRange() { nvtxRangePop(); }

}  // namespace heddle
