// Pictures as their files hold them, in memory. Errors do not name the file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/array.hpp"

namespace heddle {

using Notes = std::vector<std::string>;

// Top row first. The channels are grey, grey and alpha, RGB, or RGBA.
struct Image {
  // Throws if the size is absurd, before it allocates.
  Image(size_t rows, size_t columns, uint32_t channel_count, uint32_t sample_bits);

  size_t pixel_size() const { return size_t{channels} * (bits / 8); }
  size_t row_size() const { return width * pixel_size(); }

  size_t height;
  size_t width;
  uint32_t channels;
  uint32_t bits;  // 8, or 16 in the host's byte order
  std::vector<uint8_t> samples;
};

// With no `wanted` type, f32 with a lane for each channel.
Array to_array(const Image& image, Type wanted, Notes& notes);
Image to_image(const Layout& layout, const void* data);

Image decode_png(std::string_view contents);
std::string encode_png(const Image& image);
Image decode_jpeg(std::string_view contents, Notes& notes);

// From a JPEG file's APP1 segment: 1 to 8, or 0 if it does not say.
uint32_t exif_orientation(std::string_view segment);
Image upright(Image image, uint32_t orientation);

}  // namespace heddle
