#include <png.h>

#include <cstdio>
#include <cstring>

#include "core/error.hpp"
#include "files/image.hpp"

namespace heddle {
namespace {

// libpng's structures, for reading or for writing.
class Codec {
 public:
  explicit Codec(bool writing)
      : png((writing ? png_create_write_struct : png_create_read_struct)(
            PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {})),
        info(png_create_info_struct(png)),
        writing_(writing) {
    if (info == nullptr) {
      destroy();
      throw std::bad_alloc();
    }
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // Image has its own.
  }
  Codec(const Codec&) = delete;
  Codec& operator=(const Codec&) = delete;
  ~Codec() { destroy(); }

  // libpng fails by longjmp, so `work` must hold nothing that has a destructor.
  template <class Work>
  void call(Work work) {
    if (setjmp(png_jmpbuf(png)) != 0) {
      throw Error(std::string(writing_ ? "libpng failed: " : "this PNG file is damaged: ") +
                  failure_.data());
    }
    work();
  }

  png_structp png;
  png_infop info;

 private:
  static void on_error(png_structp failed, png_const_charp text) {
    auto& failure = static_cast<Codec*>(png_get_error_ptr(failed))->failure_;
    std::snprintf(failure.data(), failure.size(), "%s", text);
    png_longjmp(failed, 1);
  }

  void destroy() {
    if (writing_) {
      png_destroy_write_struct(&png, &info);
    } else {
      png_destroy_read_struct(&png, &info, nullptr);
    }
  }

  bool writing_;
  std::array<char, 200> failure_{};
};

void read_bytes(png_structp png, png_bytep target, size_t size) {
  auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(png));
  if (rest.size() < size) png_error(png, "it is cut short");
  std::memcpy(target, rest.data(), size);
  rest.remove_prefix(size);
}

void write_bytes(png_structp png, png_bytep source, size_t size) {
  bool stored = true;
  try {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(source), size);
  } catch (const std::bad_alloc&) {
    stored = false;
  }
  if (!stored) png_error(png, "out of memory");
}

}  // namespace

Image decode_png(std::string_view contents) {
  constexpr size_t best_deflate_ratio = 1032;
  const size_t most_pixel_bytes = contents.size() * best_deflate_ratio;
  Codec codec(false);
  png_structp png = codec.png;
  png_infop info = codec.info;
  int passes = 1;
  codec.call([&] {
    png_set_read_fn(png, &contents, read_bytes);
    png_read_info(png, info);
    // A tiny file that claims a huge picture must not cost that memory.
    if (png_get_rowbytes(png, info) > most_pixel_bytes / png_get_image_height(png, info)) {
      png_error(png, "it is cut short");
    }
    png_set_expand(png);  // palettes, fewer than 8 bits, and tRNS
    png_set_swap(png);
    passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
  });
  Image image(png_get_image_height(png, info), png_get_image_width(png, info),
              png_get_channels(png, info), png_get_bit_depth(png, info));
  codec.call([&] {
    for (int pass = 0; pass < passes; ++pass) {
      for (size_t row = 0; row < image.height; ++row) {
        png_read_row(png, &image.samples[row * image.row_size()], nullptr);
      }
    }
  });
  return image;
}

std::string encode_png(const Image& image) {
  constexpr std::array colour_types = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA,
                                       PNG_COLOR_TYPE_RGB, PNG_COLOR_TYPE_RGB_ALPHA};
  std::string contents;
  Codec codec(true);
  png_structp png = codec.png;
  codec.call([&] {
    png_set_write_fn(png, &contents, write_bytes, [](png_structp) {});
    png_set_compression_level(png, 3);  // A sequence of frames waits for this, so speed matters.
    png_set_IHDR(png, codec.info, static_cast<uint32_t>(image.width),
                 static_cast<uint32_t>(image.height), static_cast<int>(image.bits),
                 colour_types[image.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT,
                 PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, codec.info);
    png_set_swap(png);
    for (size_t row = 0; row < image.height; ++row) {
      png_write_row(png, &image.samples[row * image.row_size()]);
    }
    png_write_end(png, nullptr);
  });
  return contents;
}

}  // namespace heddle
