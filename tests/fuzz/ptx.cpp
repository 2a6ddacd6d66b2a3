#include "ptx/mangled_name.hpp"
#include "ptx/module.hpp"
#include "target.hpp"

using namespace heddle::ptx;

HEDDLE_FUZZ_TARGET(code) {
  try {
    for (const Entry& entry :
         (code.starts_with(cubin_magic) ? parse_cubin(code) : parse_ptx(code)).entries)
      demangle(entry.name);
  } catch (const ModuleError& error) {
    if (*error.what() == '\0') std::abort();
  }
}
