#include "formats/bmp.h"

#include <array>
#include <climits>

#include "base/error.h"
#include "formats/image_file.h"
#include "formats/little_endian.h"

namespace graphmill::formats {
namespace {

constexpr size_t kHeaderOffset = 10;
constexpr size_t kInfoOffset = 14;
constexpr uint32_t kLeastInfoBytes = 40;
constexpr uint32_t kUncompressed = 0;
constexpr uint32_t kMasked = 3;
constexpr size_t kMasksOffset = kInfoOffset + kLeastInfoBytes;
constexpr std::string_view kUsualMasks("\0\0\xff\0\0\xff\0\0\xff\0\0\0", 12);
constexpr size_t kPaletteEntryBytes = 4;
constexpr int64_t kRowAlignmentBits = 32;

struct Header {
  uint32_t pixels_offset;
  uint32_t info_bytes;
  int32_t width;
  int32_t height;  // Negative if the top row comes first.
  uint16_t planes;
  uint16_t pixel_bits;
  uint32_t compression;
};

Header read_header(std::string_view file) {
  if (file.size() < kInfoOffset + kLeastInfoBytes) {
    invalid("the BMP file is truncated: its ", file.size(), " bytes end inside the header.");
  }
  auto header = number_at<Header>(file, kHeaderOffset);
  int bits = header.pixel_bits;
  bool is_plain = header.compression == kUncompressed ||
                  (header.compression == kMasked && bits == 32 && file.substr(kMasksOffset).starts_with(kUsualMasks));
  if (header.info_bytes < kLeastInfoBytes || !is_plain ||
      (bits != 1 && bits != 4 && bits != 8 && bits != 24 && bits != 32)) {
    invalid("the BMP file has a header of ", header.info_bytes, " bytes, compression ", header.compression, " and ",
            bits, " bits a pixel. Save it as an uncompressed Windows bitmap of 1, 4, 8, 24 or 32 bits.");
  }
  if (header.pixels_offset > file.size() || header.pixels_offset < kInfoOffset + header.info_bytes) {
    invalid("the BMP file is truncated or corrupt: it has ", file.size(), " bytes, and its pixels start at byte ",
            header.pixels_offset, ".");
  }
  return header;
}

uint8_t index_at(std::string_view row, int64_t column, int bits) {
  int64_t first_bit = column * bits;
  return (number_at<uint8_t>(row, first_bit / CHAR_BIT) >> (CHAR_BIT - bits - first_bit % CHAR_BIT)) &
         ((1 << bits) - 1);
}

// `stored` is blue, green, red and perhaps alpha.
void write_colour(std::string_view stored, int64_t channels, uint8_t* pixel) {
  std::array<uint8_t, 4> colour = {0, 0, 0, UINT8_MAX};
  stored.copy(reinterpret_cast<char*>(colour.data()), colour.size());
  std::swap(colour[0], colour[2]);
  std::memcpy(pixel, colour.data(), channels);
}

}  // namespace

Tensor decode_bmp(std::string_view file, int64_t channels) {
  Header header = read_header(file);
  int bits = header.pixel_bits;
  bool has_palette = bits <= CHAR_BIT;
  if (channels == 1 && !has_palette) {
    invalid("channels is 1, but the BMP file has ", bits / CHAR_BIT,
            ". Decode it in colour, and use rgb_to_grayscale.");
  }
  channels = channels == 0 ? std::max(bits / CHAR_BIT, 1) : channels;
  int64_t width = header.width;
  int64_t height = std::abs(int64_t{header.height});
  int64_t row_bytes = (width * bits + kRowAlignmentBits - 1) / kRowAlignmentBits * (kRowAlignmentBits / CHAR_BIT);
  std::string_view rows = file.substr(header.pixels_offset);
  // The last row may lack its padding.
  int64_t padding = row_bytes - (width * bits + CHAR_BIT - 1) / CHAR_BIT;
  check_claimed_size(ImageKind::kBmp, height, width, width < 1 ? 0 : (std::ssize(rows) + padding) / row_bytes * width);
  std::string_view palette = file.substr(0, header.pixels_offset).substr(kInfoOffset + header.info_bytes);

  Tensor image(DType::kUInt8, {height, width, channels});
  uint8_t* pixel = image.elements<uint8_t>().data();
  for (int64_t y = 0; y < height; ++y) {
    std::string_view row = rows.substr((header.height < 0 ? y : height - 1 - y) * row_bytes);
    for (int64_t x = 0; x < width; ++x, pixel += channels) {
      if (!has_palette) {
        write_colour(row.substr(x * bits / CHAR_BIT, bits / CHAR_BIT), channels, pixel);
      } else if (channels == 1) {
        *pixel = index_at(row, x, bits);
      } else {
        size_t entry = std::min(index_at(row, x, bits) * kPaletteEntryBytes, palette.size());
        write_colour(palette.substr(entry, 3), channels, pixel);
      }
    }
  }
  return image;
}

}  // namespace graphmill::formats
