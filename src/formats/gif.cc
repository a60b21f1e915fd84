#include "formats/gif.h"

#include <gif_lib.h>

#include <algorithm>

#include "base/error.h"
#include "formats/image_file.h"

namespace graphmill::formats {
namespace {

// An LZW code of 12 bits stands for fewer than 4096 pixels.
constexpr int64_t kMostPixelsPerByte = 4096;
constexpr int64_t kMostPixelsInAllFrames = int64_t{1} << 30;
constexpr GraphicsControlBlock kPlainFrame = {.TransparentColor = NO_TRANSPARENT_COLOR};

using Pixels = std::span<GifColorType>;
static_assert(sizeof(GifColorType) == 3);

// Goes from frame to frame. giflib's own DGifSlurp would allocate whatever a frame claims.
class Reader {
 public:
  explicit Reader(std::string_view file) : file_(file) {
    int error = 0;
    gif_ = DGifOpen(this, read_bytes, &error);
    if (gif_ == nullptr) {
      refuse(GifErrorString(error));
    }
  }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;
  ~Reader() { DGifCloseFile(gif_, nullptr); }

  const GifFileType& gif() const { return *gif_; }
  const GifImageDesc& frame() const { return gif_->Image; }
  const GraphicsControlBlock& control() const { return control_; }

  // After it returns true, the frame has to be skipped or drawn.
  bool next_frame() {
    control_ = kPlainFrame;
    for (GifRecordType record = UNDEFINED_RECORD_TYPE; record != TERMINATE_RECORD_TYPE;) {
      check(DGifGetRecordType(gif_, &record));
      if (record == IMAGE_DESC_RECORD_TYPE) {
        check(DGifGetImageDesc(gif_));
        return true;
      }
      if (record == EXTENSION_RECORD_TYPE) {
        read_extension();
      }
    }
    return false;
  }

  void skip_frame() {
    int code_size = 0;
    GifByteType* block = nullptr;
    check(DGifGetCode(gif_, &code_size, &block));
    while (block != nullptr) {
      check(DGifGetCodeNext(gif_, &block));
    }
  }

  // Pixels of index `hidden` leave the canvas as it is.
  void draw_frame(Pixels canvas, int64_t canvas_width, int hidden) {
    std::vector<GifPixelType> indices(frame().Width);
    for (int row : row_order()) {
      check(DGifGetLine(gif_, indices.data(), frame().Width));
      Pixels pixels = frame_row(canvas, canvas_width, row);
      for (size_t column = 0; column < indices.size(); ++column) {
        if (indices[column] != hidden) {
          pixels[column] = colour(indices[column]);
        }
      }
    }
  }

  void clear_frame(Pixels canvas, int64_t canvas_width) const {
    int transparent = control_.TransparentColor;
    GifColorType background = colour(transparent == NO_TRANSPARENT_COLOR ? gif_->SBackGroundColor : transparent);
    for (int row = 0; row < frame().Height; ++row) {
      std::ranges::fill(frame_row(canvas, canvas_width, row), background);
    }
  }

 private:
  static int read_bytes(GifFileType* gif, GifByteType* bytes, int count) {
    auto& reader = *static_cast<Reader*>(gif->UserData);
    size_t copied = reader.file_.copy(reinterpret_cast<char*>(bytes), count, reader.position_);
    reader.position_ += copied;
    reader.is_truncated_ |= copied < static_cast<size_t>(count);
    return static_cast<int>(copied);
  }

  [[noreturn]] void refuse(const char* reason) const {
    reason = is_truncated_ ? "the file is truncated" : reason;
    invalid("Invalid GIF data near byte ", position_, " of ", file_.size(), ": ",
            reason == nullptr ? "the file is corrupt" : reason, ".");
  }

  void check(int status) const {
    if (status == GIF_ERROR) {
      refuse(GifErrorString(gif_->Error));
    }
  }

  void read_extension() {
    int code = 0;
    GifByteType* block = nullptr;  // Its length, then its bytes.
    check(DGifGetExtension(gif_, &code, &block));
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) {
      check(DGifExtensionToGCB(block[0], block + 1, &control_));
    }
    while (block != nullptr) {
      check(DGifGetExtensionNext(gif_, &block));
    }
  }

  std::vector<int> row_order() const {
    using Passes = std::vector<std::pair<int, int>>;  // The first row of each, and its step.
    std::vector<int> rows;
    for (auto [first, step] : frame().Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
      for (int row = first; row < frame().Height; row += step) {
        rows.push_back(row);
      }
    }
    return rows;
  }

  Pixels frame_row(Pixels canvas, int64_t canvas_width, int64_t row) const {
    return canvas.subspan((frame().Top + row) * canvas_width + frame().Left, frame().Width);
  }

  // Viewers show an index beyond the palette as black.
  GifColorType colour(int index) const {
    const ColorMapObject* palette = frame().ColorMap != nullptr ? frame().ColorMap : gif_->SColorMap;
    if (palette == nullptr) {
      refuse("a frame has no palette");
    }
    return index < palette->ColorCount ? palette->Colors[index] : GifColorType{};
  }

  std::string_view file_;
  size_t position_ = 0;
  bool is_truncated_ = false;
  GifFileType* gif_ = nullptr;
  GraphicsControlBlock control_ = kPlainFrame;
};

// The canvas grows to hold a frame that sticks out of it.
Dims measure(std::string_view file) {
  Reader reader(file);
  int64_t frames = 0;
  int64_t height = reader.gif().SHeight;
  int64_t width = reader.gif().SWidth;
  for (; reader.next_frame(); ++frames) {
    const GifImageDesc& frame = reader.frame();
    check_claimed_size(ImageKind::kGif, frame.Height, frame.Width, std::ssize(file) * kMostPixelsPerByte);
    height = std::max<int64_t>(height, frame.Top + frame.Height);
    width = std::max<int64_t>(width, frame.Left + frame.Width);
    reader.skip_frame();
  }
  check_claimed_size(ImageKind::kGif, height, width, INT64_MAX);
  if (frames == 0 || frames > kMostPixelsInAllFrames / (height * width)) {
    invalid("the GIF file has ", frames, " frames of ", height * width, " pixels, but needs at least one frame and ",
            "may have at most ", kMostPixelsInAllFrames, " pixels in all.");
  }
  return {frames, height, width, 3};
}

}  // namespace

Tensor decode_gif(std::string_view file) {
  Dims dims = measure(file);
  int64_t width = dims[2];
  Tensor frames(DType::kUInt8, dims);
  std::vector<GifColorType> backdrop(dims[1] * width);  // What the next frame is drawn over.
  Reader reader(file);
  for (int64_t i = 0; i < dims[0] && reader.next_frame(); ++i) {
    Pixels canvas(static_cast<GifColorType*>(frames.data()) + i * backdrop.size(), backdrop.size());
    std::ranges::copy(backdrop, canvas.begin());
    // Nothing lies behind the first frame, so its transparent pixels show their palette's colour.
    reader.draw_frame(canvas, width, i == 0 ? NO_TRANSPARENT_COLOR : reader.control().TransparentColor);
    if (i == 0 || reader.control().DisposalMode != DISPOSE_PREVIOUS) {
      std::ranges::copy(canvas, backdrop.begin());
    }
    if (reader.control().DisposalMode == DISPOSE_BACKGROUND) {
      reader.clear_frame(backdrop, width);
    }
  }
  return frames;
}

}  // namespace graphmill::formats
