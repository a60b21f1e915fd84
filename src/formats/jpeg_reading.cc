#include <algorithm>
#include <climits>
#include <cstring>

#include "formats/jpeg.h"
#include "formats/jpeg_errors.h"

namespace graphmill::formats {
namespace {

// Huffman coding spends at least a bit on each block, and the densest component has a block for every 4 or fewer.
constexpr int64_t kMostPixelsPerByte = int64_t{CHAR_BIT} * DCTSIZE2 * MAX_SAMP_FACTOR;
constexpr int kInks = 4;

boolean suspend(j_decompress_ptr /*codec*/) { return FALSE; }

class Reader {
 public:
  Reader(std::string_view file, bool recovers_truncated) : file_size_(std::ssize(file)) {
    codec_.err = &errors_;
    jpeg_create_decompress(&codec_);
    owner_.reset(&codec_);
    jpeg_mem_src(&codec_, reinterpret_cast<const unsigned char*>(file.data()), file.size());
    if (!recovers_truncated) {
      codec_.src->fill_input_buffer = suspend;  // libjpeg's own makes up an end marker.
      codec_.src->skip_input_data = skip;
    }
    if (jpeg_read_header(&codec_, TRUE) == JPEG_SUSPENDED) {
      refuse_truncated("inside its header");
    }
  }

  Dims dims() const { return {codec_.image_height, codec_.image_width, codec_.num_components}; }

  Tensor read(const JpegReading& options) {
    bool may_be_short = options.recovers_truncated || options.acceptable_fraction < 1 || codec_.arith_code != 0;
    check_claimed_size(ImageKind::kJpeg, codec_.image_height, codec_.image_width,
                       may_be_short ? INT64_MAX : file_size_ * kMostPixelsPerByte);
    int64_t channels = options.channels == 0 ? std::min(codec_.num_components, 3) : options.channels;
    choose_colours(channels);
    codec_.scale_denom = options.ratio;
    codec_.do_fancy_upsampling = static_cast<boolean>(options.smooths_chroma);
    codec_.dct_method = options.is_accurate ? JDCT_ISLOW : JDCT_IFAST;
    if (jpeg_start_decompress(&codec_) == FALSE) {
      refuse_truncated("before its last scan");
    }
    CropWindow window = options.crop.value_or(CropWindow{0, 0, codec_.output_height, codec_.output_width});
    window.check_inside(codec_.output_height, codec_.output_width);

    int64_t margin = seek(window);
    Tensor image(DType::kUInt8, {window.height, codec_.output_width, codec_.output_components});
    read_rows(image, options.acceptable_fraction);
    if (window.width != codec_.output_width) {
      image = cropped(image, {0, margin, window.height, window.width});
    }
    return codec_.out_color_space == JCS_CMYK ? inks_to_rgb(image) : image;
  }

 private:
  static void skip(j_decompress_ptr codec, long count) {  // NOLINT(google-runtime-int): libjpeg's signature.
    size_t skipped = std::min<size_t>(std::max(count, 0L), codec->src->bytes_in_buffer);
    codec->src->next_input_byte += skipped;
    codec->src->bytes_in_buffer -= skipped;
  }

  [[noreturn]] void refuse_truncated(std::string_view where) const {
    invalid("Invalid JPEG data: the file is truncated. It ends after ", file_size_, " bytes, ", where,
            ". Pass try_recover_truncated=True to decode what is there.");
  }

  void choose_colours(int64_t channels) {
    bool has_inks = codec_.num_components == kInks;
    if (channels != 3 && (channels != 1 || has_inks)) {
      invalid("a JPEG of ", codec_.num_components, " components decodes to ", has_inks ? "3" : "1 or 3",
              " channels, but channels is ", channels, ".");
    }
    J_COLOR_SPACE colours = has_inks ? JCS_CMYK : JCS_RGB;
    codec_.out_color_space = channels == 1 ? JCS_GRAYSCALE : colours;
  }

  // Only whole blocks can be left out. Returns how many columns will come before the window's.
  int64_t seek(const CropWindow& window) {
    auto left = static_cast<JDIMENSION>(window.left);
    auto width = static_cast<JDIMENSION>(window.width);
    jpeg_crop_scanline(&codec_, &left, &width);
    if (window.top > 0) {
      // Skipping cannot be suspended, so running out of bytes there has to be an error.
      auto* fill = codec_.src->fill_input_buffer;
      codec_.client_data = this;
      if (fill == suspend) {
        codec_.src->fill_input_buffer = [](j_decompress_ptr codec) -> boolean {
          static_cast<Reader*>(codec->client_data)->refuse_truncated("above the crop window");
        };
      }
      jpeg_skip_scanlines(&codec_, window.top);
      codec_.src->fill_input_buffer = fill;
    }
    return window.left - left;
  }

  void read_rows(const Tensor& image, double acceptable_fraction) {
    int64_t height = image.dims()[0];
    std::span<uint8_t> rest = image.elements<uint8_t>();
    size_t row_bytes = rest.size() / height;
    for (int64_t row = 0; row < height; ++row, rest = rest.subspan(row_bytes)) {
      JSAMPROW pixels = rest.data();
      if (jpeg_read_scanlines(&codec_, &pixels, 1) == 1) {
        continue;
      }
      if (static_cast<double>(row) < acceptable_fraction * static_cast<double>(height)) {
        refuse_truncated(text("with ", row, " of its ", height, " rows"));
      }
      std::ranges::fill(rest, 0);
      return;
    }
  }

  Tensor inks_to_rgb(const Tensor& inks) const {
    int flip = codec_.saw_Adobe_marker != 0 ? 0 : UINT8_MAX;  // Adobe's programs store what the ink leaves bare.
    Tensor image(DType::kUInt8, {inks.dims()[0], inks.dims()[1], 3});
    std::span<const uint8_t> from = inks.elements<const uint8_t>();
    uint8_t* to = image.elements<uint8_t>().data();
    for (size_t pixel = 0; pixel < from.size(); pixel += kInks) {
      for (size_t colour = 0; colour < 3; ++colour) {
        *to++ = (from[pixel + colour] ^ flip) * (from[pixel + 3] ^ flip) / UINT8_MAX;
      }
    }
    return image;
  }

  int64_t file_size_;
  jpeg_error_mgr errors_ = throwing_jpeg_errors();
  jpeg_decompress_struct codec_ = {};
  std::unique_ptr<jpeg_decompress_struct, void (*)(j_decompress_ptr)> owner_{nullptr, jpeg_destroy_decompress};
};

}  // namespace

Tensor decode_jpeg(std::string_view file, const JpegReading& options) {
  return Reader(file, options.recovers_truncated).read(options);
}

Dims jpeg_dims(std::string_view file) { return Reader(file, false).dims(); }

}  // namespace graphmill::formats
