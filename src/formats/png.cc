#include "formats/png.h"

#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <climits>

#include "base/error.h"
#include "formats/image_file.h"

namespace graphmill::formats {
namespace {

constexpr int64_t kBestDeflateRatio = 1032;
constexpr int kWideBits = 16;
constexpr int kByteToWide = 0x101;  // 255 becomes 65535.
constexpr png_uint_32 kOpaque = 0xffff;
constexpr double kRedInGrey = 0.299;
constexpr double kGreenInGrey = 0.587;

void ignore_warning(png_structp /*png*/, png_const_charp /*message*/) {}

void use_native_byte_order(png_structp png) {
  if constexpr (std::endian::native == std::endian::little) {
    png_set_swap(png);
  }
}

std::vector<png_bytep> rows_of(const Tensor& image) {
  std::vector<png_bytep> rows(image.dims()[0]);
  size_t row_bytes = image.byte_size() / rows.size();
  for (size_t row = 0; row < rows.size(); ++row) {
    rows[row] = static_cast<png_bytep>(image.data()) + row * row_bytes;
  }
  return rows;
}

class Reader {
 public:
  explicit Reader(std::string_view file)
      : file_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, refuse, ignore_warning)),
        info_(png_create_info_struct(png_)) {
    expect(info_ != nullptr, "libpng starts");
    png_set_read_fn(png_, this, read_bytes);
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  // The result is uint16 only if that is allowed and the file has 16 bits.
  Tensor read(int64_t channels, bool allows_wide) {
    png_read_info(png_, info_);
    int64_t height = png_get_image_height(png_, info_);
    int64_t width = png_get_image_width(png_, info_);
    int bits = png_get_bit_depth(png_, info_);
    int pixel_bits = bits * png_get_channels(png_, info_);
    check_claimed_size(ImageKind::kPng, height, width, std::ssize(file_) * kBestDeflateRatio * CHAR_BIT / pixel_bits);

    channels = channels == 0 ? own_channels() : channels;
    convert_channels(channels);
    bool is_wide = allows_wide && bits == kWideBits;
    is_wide ? use_native_byte_order(png_) : png_set_strip_16(png_);
    png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);

    Tensor image(is_wide ? DType::kUInt16 : DType::kUInt8, {height, width, channels});
    expect(png_get_rowbytes(png_, info_) * height == image.byte_size(), "libpng's rows are the image's");
    png_read_image(png_, rows_of(image).data());
    png_read_end(png_, nullptr);
    return image;
  }

 private:
  [[noreturn]] static void refuse(png_structp png, png_const_charp message) {
    const auto& reader = *static_cast<const Reader*>(png_get_error_ptr(png));
    invalid("Invalid PNG data near byte ", reader.position_, " of ", reader.file_.size(), ": ", message, ".");
  }

  static void read_bytes(png_structp png, png_bytep bytes, size_t count) {
    auto& reader = *static_cast<Reader*>(png_get_io_ptr(png));
    if (count > reader.file_.size() - reader.position_) {
      refuse(png, "the file is truncated");
    }
    reader.position_ += reader.file_.copy(reinterpret_cast<char*>(bytes), count, reader.position_);
  }

  bool has_palette() const { return png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE; }
  // For some of the palette, or for one colour.
  bool has_transparency() const { return png_get_valid(png_, info_, PNG_INFO_tRNS) != 0; }

  int64_t own_channels() const {
    if (has_palette()) {
      return has_transparency() ? 4 : 3;
    }
    return png_get_channels(png_, info_);
  }

  void convert_channels(int64_t channels) {
    bool has_colour = own_channels() >= 3;
    has_palette() ? png_set_palette_to_rgb(png_) : png_set_expand_gray_1_2_4_to_8(png_);
    if (channels % 2 == 1) {
      png_set_strip_alpha(png_);
    } else if (has_transparency()) {
      png_set_tRNS_to_alpha(png_);
    } else if (own_channels() % 2 == 1) {
      png_set_add_alpha(png_, kOpaque, PNG_FILLER_AFTER);
    }
    if (has_colour && channels < 3) {
      png_set_rgb_to_gray(png_, PNG_ERROR_ACTION_NONE, kRedInGrey, kGreenInGrey);
    } else if (!has_colour && channels >= 3) {
      png_set_gray_to_rgb(png_);
    }
  }

  std::string_view file_;
  size_t position_ = 0;
  png_structp png_;
  png_infop info_;
};

class Writer {
 public:
  Writer()
      : png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, refuse, ignore_warning)),
        info_(png_create_info_struct(png_)) {
    expect(info_ != nullptr, "libpng starts");
    png_set_write_fn(png_, &file_, append_bytes, [](png_structp /*png*/) {});
    png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
  }
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer() { png_destroy_write_struct(&png_, &info_); }

  std::string write(const Tensor& image, int compression) {
    constexpr std::array kColourTypes = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                         PNG_COLOR_TYPE_RGB_ALPHA};
    const Dims& dims = image.dims();
    png_set_compression_level(png_, compression);
    png_set_compression_mem_level(png_, MAX_MEM_LEVEL);
    png_set_IHDR(png_, info_, dims[1], dims[0], static_cast<int>(dtype_size(image.dtype())) * CHAR_BIT,
                 kColourTypes[dims[2] - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png_, info_);
    use_native_byte_order(png_);
    png_write_image(png_, rows_of(image).data());
    png_write_end(png_, nullptr);
    return std::move(file_);
  }

 private:
  [[noreturn]] static void refuse(png_structp /*png*/, png_const_charp message) {
    invalid("the image cannot be written as a PNG: ", message, ".");
  }

  static void append_bytes(png_structp png, png_bytep bytes, size_t count) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<const char*>(bytes), count);
  }

  std::string file_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

Tensor decode_png(std::string_view file, int64_t channels, DType dtype) {
  Tensor image = Reader(file).read(channels, dtype == DType::kUInt16);
  if (image.dtype() == dtype) {
    return image;
  }
  Tensor wide(dtype, image.dims());
  std::ranges::transform(image.elements<uint8_t>(), wide.elements<uint16_t>().begin(),
                         [](uint8_t value) { return value * kByteToWide; });
  return wide;
}

std::string encode_png(const Tensor& image, int64_t compression) {
  const Dims& dims = image.dims();
  if (image.rank() != 3 || dims[2] > 4 || image.size() == 0 || std::max(dims[0], dims[1]) > PNG_UINT_31_MAX) {
    invalid("a PNG needs 1 to 4 channels and 1 to 2^31 - 1 rows and columns, but the image has shape ", dims, ".");
  }
  if (compression < Z_DEFAULT_COMPRESSION || compression > Z_BEST_COMPRESSION) {
    invalid("compression must be from -1 to 9, but is ", compression, ".");
  }
  return Writer().write(image, static_cast<int>(compression));
}

}  // namespace graphmill::formats
