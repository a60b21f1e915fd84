// JPEG files, through libjpeg-turbo.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/image_file.h"

namespace graphmill::formats {

struct JpegReading {
  int64_t channels = 0;  // 1 or 3, or 0 for the file's own. CMYK comes out as RGB.
  int64_t ratio = 1;     // Shrinks by 1, 2, 4 or 8.
  bool smooths_chroma = true;
  bool is_accurate = false;  // The slower inverse DCT.
  // A truncated file is decoded as if it ended properly, or else is black below the last whole row, if at least this
  // fraction of the rows is there.
  bool recovers_truncated = false;
  double acceptable_fraction = 1;
  std::optional<CropWindow> crop;  // Of the shrunken image.
};

Tensor decode_jpeg(std::string_view file, const JpegReading& options);
Dims jpeg_dims(std::string_view file);  // From the header alone. CMYK counts as 4 channels.

struct JpegWriting {
  int64_t quality = 95;
  bool is_progressive = false;
  bool optimizes_size = false;
  bool downsamples_chroma = true;
  bool has_density_per_cm = false;  // Otherwise per inch.
  int64_t x_density = 300;
  int64_t y_density = 300;
  std::string xmp_metadata;
};

// The image is uint8, of [height, width, 1 or 3].
std::string encode_jpeg(const Tensor& image, const JpegWriting& options);

}  // namespace graphmill::formats
