// heddle import: a first sidecar, from what the code shows.
#pragma once

#include <heddle/abi/import.h>

namespace heddle::ptx {

heddle_status import_kernel(heddle_importer* importer);

}  // namespace heddle::ptx
