#include <csetjmp>
#include <cstdio>
// libjpeg's headers need FILE, and must come in this order.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "core/error.hpp"
#include "files/image.hpp"

namespace heddle {
namespace {

constexpr int exif_marker = JPEG_APP0 + 1;

class Decoder {
 public:
  Decoder() {
    jpeg.err = jpeg_std_error(&errors_);
    jpeg.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&jpeg); }

  // libjpeg fails by longjmp, so `work` must hold nothing that has a destructor.
  template <class Work>
  void call(Work work) {
    if (setjmp(escape_) != 0) {
      if (errors_.msg_code == JWRN_JPEG_EOF) throw Error("this JPEG file is cut short");
      throw Error("this JPEG file is damaged or of a rare kind: " + message());
    }
    work();
  }

  // The last error or warning.
  std::string message() const { return message_.data(); }

  jpeg_decompress_struct jpeg{};

 private:
  static Decoder& keep_message(j_common_ptr common) {
    auto& self = *static_cast<Decoder*>(common->client_data);
    common->err->format_message(common, self.message_.data());
    return self;
  }
  static void on_error(j_common_ptr common) { std::longjmp(keep_message(common).escape_, 1); }
  static void on_message(j_common_ptr common, int level) {
    // Left alone, libjpeg paints the missing rows grey.
    if (common->err->msg_code == JWRN_JPEG_EOF) on_error(common);
    if (level < 0) keep_message(common);
  }

  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  std::array<char, JMSG_LENGTH_MAX> message_{};
};

uint32_t orientation_of(const jpeg_decompress_struct& jpeg) {
  for (auto* marker = jpeg.marker_list; marker != nullptr; marker = marker->next) {
    const std::string_view segment(reinterpret_cast<char*>(marker->data), marker->data_length);
    if (const uint32_t orientation = exif_orientation(segment)) return orientation;
  }
  return 0;
}

// Adobe's programs store the light that each ink leaves, and others the ink.
Image cmyk_to_rgb(const Image& cmyk, bool stores_light) {
  Image rgb(cmyk.height, cmyk.width, 3, 8);
  const auto light = [&](size_t at) { return cmyk.samples[at] ^ (stores_light ? 0 : 255); };
  for (size_t pixel = 0; pixel < rgb.height * rgb.width; ++pixel) {
    for (size_t channel = 0; channel < 3; ++channel) {
      rgb.samples[pixel * 3 + channel] =
          static_cast<uint8_t>((light(pixel * 4 + channel) * light(pixel * 4 + 3) + 127) / 255);
    }
  }
  return rgb;
}

}  // namespace

Image decode_jpeg(std::string_view contents, Notes& notes) {
  Decoder decoder;
  jpeg_decompress_struct& jpeg = decoder.jpeg;
  decoder.call([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<const unsigned char*>(contents.data()), contents.size());
    jpeg_save_markers(&jpeg, exif_marker, 0xffff);
    jpeg_read_header(&jpeg, TRUE);
    jpeg_calc_output_dimensions(&jpeg);
  });
  if (jpeg.out_color_space == JCS_UNKNOWN) throw Error("this JPEG file has unknown channels");
  Image image(jpeg.output_height, jpeg.output_width, static_cast<uint32_t>(jpeg.output_components),
              8);
  decoder.call([&] {
    jpeg_start_decompress(&jpeg);
    while (jpeg.output_scanline < jpeg.output_height) {
      JSAMPROW row = &image.samples[jpeg.output_scanline * image.row_size()];
      jpeg_read_scanlines(&jpeg, &row, 1);
    }
  });
  if (!decoder.message().empty()) notes.push_back("it may be damaged: " + decoder.message());
  if (jpeg.out_color_space == JCS_CMYK) {
    image = cmyk_to_rgb(image, jpeg.saw_Adobe_marker != 0);
    notes.emplace_back("its CMYK colours were turned to RGB without a colour profile");
  }
  return upright(std::move(image), orientation_of(jpeg));
}

}  // namespace heddle
