#include "formats/image_file.h"

#include <array>

#include "base/error.h"

namespace graphmill::formats {
namespace {

constexpr int64_t kMostPixels = int64_t{1} << 29;

}  // namespace

ImageKind image_kind(std::string_view file) {
  if (file.starts_with("\xff\xd8\xff")) {
    return ImageKind::kJpeg;
  }
  if (file.starts_with("\x89PNG\r\n\x1a\n")) {
    return ImageKind::kPng;
  }
  if (file.starts_with("GIF8")) {
    return ImageKind::kGif;
  }
  return file.starts_with("BM") ? ImageKind::kBmp : ImageKind::kUnknown;
}

void append_text(std::string& out, ImageKind kind) {
  constexpr std::array kNames = {"unknown", "JPEG", "PNG", "GIF", "BMP"};
  out += kNames[static_cast<size_t>(kind)];
}

void check_claimed_size(ImageKind kind, int64_t height, int64_t width, int64_t most_pixels) {
  auto refuse = [&](const auto&... reason) {
    invalid("the ", kind, " file claims a height of ", height, " and a width of ", width, ", but ", reason..., ".");
  };
  if (height < 1 || width < 1) {
    refuse("both must be positive");
  }
  if (height > kMostPixels / width) {
    refuse("an image may have at most ", kMostPixels, " pixels");
  }
  if (height * width > most_pixels) {
    refuse("is too short to hold that many pixels. It is truncated or corrupt");
  }
}

void CropWindow::check_inside(int64_t image_height, int64_t image_width) const {
  if (top < 0 || left < 0 || height < 1 || width < 1 || top + height > image_height || left + width > image_width) {
    invalid("crop_window (top, left, height, width) is ", Dims{top, left, height, width},
            ", but must hold pixels and lie inside the image, of height ", image_height, " and width ", image_width,
            ".");
  }
}

Tensor cropped(const Tensor& image, const CropWindow& window) {
  int64_t width = image.dims()[1];
  int64_t channels = image.dims()[2];
  window.check_inside(image.dims()[0], width);
  Tensor part(image.dtype(), {window.height, window.width, channels});
  int64_t row_size = window.width * channels;
  for (int64_t row = 0; row < window.height; ++row) {
    part.copy_from(row * row_size, image, ((window.top + row) * width + window.left) * channels, row_size);
  }
  return part;
}

}  // namespace graphmill::formats
