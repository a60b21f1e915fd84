// A convolution takes its images in chunks that fit in cache. Each chunk goes through a stage, a buffer that holds the
// padding too, so that a tap of a window lies at the sum of two offsets. Offsets count bytes.
#pragma once

#include <cstddef>
#include <vector>

#include "ir/window.h"

namespace graphmill::cpu::conv {

using Offsets = std::vector<int64_t>;

// 0, step, 2 * step, ...
Offsets multiples(int64_t count, int64_t step);

struct Span {
  int64_t begin;
  int64_t end;

  int64_t size() const { return end - begin; }
};

// One of `parts` even parts of [0, size).
inline Span part_of(int64_t size, int64_t part, int64_t parts) {
  return {size * part / parts, size * (part + 1) / parts};
}

// Some whole images, or some lines of one. A line is all the windows at one place on the first spatial axis.
struct Chunk {
  Span images;
  Span lines;
};

class Stage {
 public:
  // With `gathers_sums`, a chunk is staged with the earlier lines whose windows reach into its pixels.
  Stage(ir::Window window, int64_t element_bytes, int tasks, int64_t chunk_windows, bool gathers_sums);

  int64_t chunk_count() const { return image_parts_ * line_parts_; }
  Chunk chunk(int64_t index) const;
  Chunk with_earlier_lines(Chunk chunk) const;
  Span windows_of(const Chunk& chunk) const;  // Among those of the whole batch.

  int64_t bytes() const { return bytes_; }
  const Offsets& window_offsets() const { return window_offsets_; }  // For the largest chunk.
  Offsets tap_offsets() const;                                       // For each channel of each tap.

  void fill(const Chunk& chunk, const std::byte* images, std::byte* stage) const;
  // Copies out the pixels that this chunk alone completes, and returns their elements' positions.
  Span drain(const Chunk& chunk, const std::byte* stage, std::byte* images) const;

 private:
  // One spatial axis, and those after it, of an image or of its place on the stage.
  struct Frame {
    Dims extents;
    Dims steps;
  };

  void copy(size_t axis, Span span, int64_t shift, const std::byte* from, std::byte* to, bool is_to_stage) const;

  ir::Window window_;
  int64_t element_bytes_;
  int64_t line_windows_;
  int64_t earlier_lines_ = 0;
  int64_t image_parts_;
  int64_t line_parts_ = 1;
  Frame image_;
  Frame staged_;
  int64_t bytes_;
  Offsets window_offsets_;
};

}  // namespace graphmill::cpu::conv
