#include "files/npy.hpp"

#include "core/error.hpp"
#include "target.hpp"

using namespace heddle;

HEDDLE_FUZZ_TARGET(contents) {
  std::vector<std::string> notes;
  Array array;
  try {
    array = decode_npy(contents, notes);
  } catch (const Error&) {
    return;
  }
  const std::string again =
      encode_npy_header(array.layout)
          .append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
  if (decode_npy(again, notes) != array) std::abort();
}
