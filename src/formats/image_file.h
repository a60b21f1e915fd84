// What the image codecs share. An image is a tensor of [height, width, channels]; a bad file raises InvalidArgument.
#pragma once

#include <string_view>

#include "base/tensor.h"

namespace graphmill::formats {

enum class ImageKind { kUnknown, kJpeg, kPng, kGif, kBmp };

ImageKind image_kind(std::string_view file);  // By its first bytes.
void append_text(std::string& out, ImageKind kind);

// Refuses a size without pixels, one above the limit, and one with more pixels than `most_pixels`, which is all that a
// file of its length could hold.
void check_claimed_size(ImageKind kind, int64_t height, int64_t width, int64_t most_pixels);

struct CropWindow {
  int64_t top;
  int64_t left;
  int64_t height;
  int64_t width;

  void check_inside(int64_t image_height, int64_t image_width) const;
};

Tensor cropped(const Tensor& image, const CropWindow& window);

}  // namespace graphmill::formats
