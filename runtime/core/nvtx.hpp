// Names work for Nsight. With no tool attached, a range costs a few nanoseconds.
#pragma once

namespace heddle {

class NvtxRange {
 public:
  explicit NvtxRange(const char* name);
  NvtxRange(const NvtxRange&) = delete;
  ~NvtxRange();
};

}  // namespace heddle
