// Stands in for jpeg.cpp in a build without libjpeg.
#include "core/error.hpp"
#include "files/image.hpp"

namespace heddle {

Image decode_jpeg(std::string_view, Notes&) {
  throw Error(
      "it is a JPEG file, and this Heddle was built without libjpeg. Convert it to PNG, or install "
      "libjpeg's headers (libjpeg-dev) and build again",
      HEDDLE_UNSUPPORTED);
}

}  // namespace heddle
