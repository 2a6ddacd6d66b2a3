// A resident loop on one thread, which never waits. Follows resident.h.

namespace hd::kernel {

struct Resident : ResidentScalars {
  Resident(const ResidentMemory&, u8* own) : ResidentScalars{own} {}

  static bool leads_block() { return true; }
  static bool in_first_block() { return true; }
  void arrive() {}
  void wait() {}
  void end_pass() {}
  void finish() {}
  static void copy_in_block(u8* target, const u8* source, int bytes) {
    __builtin_memcpy(target, source, bytes);
  }
};

template <class Index>
struct AllBlocks : Teams<Index, true> {
  AllBlocks(Order order, Resident&) : Teams<Index, true>(order, 1) {}
};

}  // namespace hd::kernel
