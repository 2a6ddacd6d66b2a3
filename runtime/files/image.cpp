#include "files/image.hpp"

#include <cmath>
#include <cstring>

#include "core/convert.hpp"
#include "core/error.hpp"

namespace heddle {
namespace {

constexpr size_t max_pixels = size_t{1} << 29;

bool has_colour(uint32_t channels) { return channels >= 3; }
bool has_alpha(uint32_t channels) { return channels % 2 == 0; }

// 0 to 1, with `lanes` channels.
std::array<double, 4> pixel_at(const Image& image, size_t index, uint32_t lanes) {
  const uint8_t* pixel = &image.samples[index * image.pixel_size()];
  const auto sample = [&](size_t channel) {
    if (image.bits == 8) return pixel[channel] / 255.0;
    uint16_t wide = 0;
    std::memcpy(&wide, pixel + channel * sizeof wide, sizeof wide);
    return wide / 65535.0;
  };
  const double alpha = has_alpha(image.channels) ? sample(image.channels - 1) : 1;
  const double first = sample(0);
  if (!has_colour(image.channels)) return {first, has_colour(lanes) ? first : alpha, first, alpha};
  if (has_colour(lanes)) return {first, sample(1), sample(2), alpha};
  return {(299 * first + 587 * sample(1) + 114 * sample(2)) / 1000, alpha};  // Rec. 601 luma
}

void store_sample(double value, Type scalar, std::byte* target) {
  if (scalar == types::f32) {  // By far the most common, so it skips the general conversion.
    const auto single = static_cast<float>(value);
    std::memcpy(target, &single, sizeof single);
    return;
  }
  if (scalar.is_integer()) value *= scalar == types::u8 ? 255 : 65535;
  if (scalar.kind() <= Kind::Integer) value = std::round(value);
  convert_element(types::f64, &value, scalar, target);
}

uint8_t to_byte(Type scalar, const char* source) {
  float value = 0;
  if (scalar == types::f32) {
    std::memcpy(&value, source, sizeof value);
  } else {
    convert_element(scalar, source, types::f32, &value);
  }
  return value > 0 ? static_cast<uint8_t>(std::lrint(std::min(value, 1.0F) * 255)) : 0;
}

}  // namespace

Image::Image(size_t rows, size_t columns, uint32_t channel_count, uint32_t sample_bits)
    : height(rows), width(columns), channels(channel_count), bits(sample_bits) {
  if (width == 0 || height == 0) throw Error("a picture cannot be empty");
  if (height > max_pixels / width) {
    throw Error("a picture of " + std::to_string(width) + " by " + std::to_string(height) +
                " is larger than the limit of " + std::to_string(max_pixels) + " pixels");
  }
  samples.resize(height * row_size());
}

Array to_array(const Image& image, Type wanted, Notes& notes) {
  const Type type = wanted ? wanted : types::f32.with_lanes(image.channels);
  const Type scalar = type.scalar();
  const uint32_t lanes = type.lanes();
  if (type.is_record() || (type.is_integer() && scalar != types::u8 && scalar != types::u16)) {
    throw Error("a picture cannot be read as " + type.name() +
                ". Ask for floats, which run from 0 to 1, or for u8 or u16");
  }
  if (has_alpha(image.channels) && !has_alpha(lanes)) {
    notes.push_back("its alpha channel was dropped to fit " + type.name());
  }
  if (has_colour(image.channels) && !has_colour(lanes)) {
    notes.push_back("its colours were turned to grey to fit " + type.name());
  }
  if (image.bits == 16 && scalar == types::u8) {
    notes.push_back("its 16-bit samples were rounded to fit " + type.name());
  }
  Array array{{type, {static_cast<int64_t>(image.height), static_cast<int64_t>(image.width)}}, {}};
  array.bytes.resize(array.layout.bytes());
  std::byte* target = array.bytes.data();
  for (size_t index = 0; index < image.height * image.width; ++index) {
    const std::array<double, 4> pixel = pixel_at(image, index, lanes);
    for (size_t lane = 0; lane < lanes; ++lane, target += scalar.size()) {
      store_sample(pixel[lane], scalar, target);
    }
  }
  return array;
}

Image to_image(const Layout& layout, const void* data) {
  const Shape& shape = layout.shape;
  const Type scalar = layout.type.scalar();
  const bool channel_axis = shape.rank() == 3 && !layout.type.is_vector() && shape[2] <= 4;
  if ((shape.rank() != 2 && !channel_axis) || shape.elements() == 0) {
    throw Error("a picture is [height, width] with 1 to 4 channels, and this is " + layout.text() +
                ". Write it as .npy");
  }
  const bool as_stored = scalar == types::u8 || scalar == types::u16;
  if (!as_stored && !scalar.is_float() && !scalar.is_bool()) {
    throw Error("a picture holds floats from 0 to 1, u8, u16 or bool, and this is " +
                layout.text() + ". Cast it, or write it as .npy");
  }
  Image image(static_cast<size_t>(shape[0]), static_cast<size_t>(shape[1]),
              channel_axis ? static_cast<uint32_t>(shape[2]) : layout.type.lanes(),
              scalar == types::u16 ? 16 : 8);
  if (as_stored) {
    std::memcpy(image.samples.data(), data, image.samples.size());
    return image;
  }
  for (size_t i = 0; i < image.samples.size(); ++i) {
    image.samples[i] = to_byte(scalar, static_cast<const char*>(data) + i * scalar.size());
  }
  return image;
}

}  // namespace heddle
