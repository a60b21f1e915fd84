#include "kernels/cpu/conv/stage.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "kernels/cpu/matmul/multiplier.h"

namespace graphmill::cpu::conv {
namespace {

using ir::WindowAxis;
using matmul::divide_up;

// Lines that two chunks both compute are kept to a small share of the work.
constexpr int64_t kLinesPerRepeatedLine = 16;

// Every sum of one offset from `outer` and one of `count` multiples of `step`, in row-major order.
Offsets spread(const Offsets& outer, int64_t count, int64_t step) {
  Offsets offsets;
  offsets.reserve(outer.size() * count);
  for (int64_t offset : outer) {
    for (int64_t index = 0; index < count; ++index) {
      offsets.push_back(offset + index * step);
    }
  }
  return offsets;
}

Dims steps_of(const Dims& extents, int64_t pixel_bytes) {
  Dims steps(extents.size(), pixel_bytes);
  for (size_t axis = extents.size() - 1; axis > 0; --axis) {
    steps[axis - 1] = element_count({steps[axis], extents[axis]});
  }
  return steps;
}

// Parts of about `wanted` or fewer, of which every task gets equally many.
int64_t parts_for(int64_t size, int64_t wanted, int64_t tasks) {
  return std::min(size, divide_up(divide_up(size, wanted), tasks) * tasks);
}

}  // namespace

Offsets multiples(int64_t count, int64_t step) { return spread({0}, count, step); }

Stage::Stage(ir::Window window, int64_t element_bytes, int tasks, int64_t chunk_windows, bool gathers_sums)
    : window_(std::move(window)), element_bytes_(element_bytes), image_parts_(window_.batch) {
  const WindowAxis& first = window_.axes[0];
  int64_t image_windows = window_.volume(&WindowAxis::count);
  line_windows_ = image_windows / first.count;
  if (image_windows <= chunk_windows && window_.batch >= tasks) {
    image_parts_ = parts_for(window_.batch, chunk_windows / image_windows, tasks);
  } else {
    int64_t shared_lines = (first.reach() - 1) / first.stride;
    int64_t lines =
        std::max(divide_up(chunk_windows, line_windows_), shared_lines * (gathers_sums ? kLinesPerRepeatedLine : 1));
    line_parts_ = parts_for(first.count, lines, window_.batch % tasks == 0 ? 1 : tasks);
    earlier_lines_ = gathers_sums && line_parts_ > 1 ? shared_lines : 0;
  }
  int64_t images = divide_up(window_.batch, image_parts_);
  Dims counts = window_.each(&WindowAxis::count);
  counts[0] = std::min(first.count, divide_up(first.count, line_parts_) + earlier_lines_);
  for (size_t axis = 0; axis < counts.size(); ++axis) {
    staged_.extents.push_back((counts[axis] - 1) * window_.axes[axis].stride + window_.axes[axis].reach());
  }
  image_.extents = window_.each(&WindowAxis::extent);
  image_.steps = steps_of(image_.extents, window_.channels * element_bytes);
  staged_.steps = steps_of(staged_.extents, window_.channels * element_bytes);
  bytes_ = element_count({images, staged_.extents[0], staged_.steps[0]});
  window_offsets_ = multiples(images, bytes_ / images);
  for (size_t axis = 0; axis < counts.size(); ++axis) {
    window_offsets_ = spread(window_offsets_, counts[axis], window_.axes[axis].stride * staged_.steps[axis]);
  }
}

Chunk Stage::chunk(int64_t index) const {
  return {part_of(window_.batch, index / line_parts_, image_parts_),
          part_of(window_.axes[0].count, index % line_parts_, line_parts_)};
}

Chunk Stage::with_earlier_lines(Chunk chunk) const {
  chunk.lines.begin = std::max<int64_t>(chunk.lines.begin - earlier_lines_, 0);
  return chunk;
}

Span Stage::windows_of(const Chunk& chunk) const {
  int64_t lines = window_.axes[0].count;
  return {(chunk.images.begin * lines + chunk.lines.begin) * line_windows_,
          ((chunk.images.end - 1) * lines + chunk.lines.end) * line_windows_};
}

Offsets Stage::tap_offsets() const {
  Offsets offsets = {0};
  for (size_t axis = 0; axis < window_.axes.size(); ++axis) {
    offsets = spread(offsets, window_.axes[axis].size, window_.axes[axis].dilation * staged_.steps[axis]);
  }
  return spread(offsets, window_.channels, element_bytes_);
}

// Sets to[i] to from[i + shift] for each i in the span, and to zero where there is no such place.
void Stage::copy(size_t axis, Span span, int64_t shift, const std::byte* from, std::byte* to, bool is_to_stage) const {
  const Frame& source = is_to_stage ? image_ : staged_;
  const Frame& target = is_to_stage ? staged_ : image_;
  int64_t step = target.steps[axis];
  int64_t begin = std::clamp(-shift, span.begin, span.end);
  int64_t end = std::clamp(source.extents[axis] - shift, begin, span.end);
  std::memset(to + span.begin * step, 0, (begin - span.begin) * step);
  if (axis + 1 < window_.axes.size()) {
    int64_t before = window_.axes[axis + 1].before;
    for (int64_t index = begin; index < end; ++index) {
      copy(axis + 1, {0, target.extents[axis + 1]}, is_to_stage ? -before : before,
           from + (index + shift) * source.steps[axis], to + index * step, is_to_stage);
    }
  } else if (begin < end) {
    std::memcpy(to + begin * step, from + (begin + shift) * step, (end - begin) * step);
  }
  std::memset(to + end * step, 0, (span.end - end) * step);
}

void Stage::fill(const Chunk& chunk, const std::byte* images, std::byte* stage) const {
  const WindowAxis& first = window_.axes[0];
  for (int64_t image = chunk.images.begin; image < chunk.images.end; ++image) {
    copy(0, {0, staged_.extents[0]}, chunk.lines.begin * first.stride - first.before,
         images + image * first.extent * image_.steps[0], stage, true);
    stage += staged_.extents[0] * staged_.steps[0];
  }
}

Span Stage::drain(const Chunk& chunk, const std::byte* stage, std::byte* images) const {
  const WindowAxis& first = window_.axes[0];
  auto start_of = [&first](int64_t line) { return line * first.stride - first.before; };
  Span owned = {
      chunk.lines.begin == 0 ? 0 : std::clamp<int64_t>(start_of(chunk.lines.begin), 0, first.extent),
      chunk.lines.end == first.count ? first.extent : std::clamp<int64_t>(start_of(chunk.lines.end), 0, first.extent)};
  for (int64_t image = chunk.images.begin; image < chunk.images.end; ++image) {
    copy(0, owned, -start_of(with_earlier_lines(chunk).lines.begin), stage,
         images + image * first.extent * image_.steps[0], false);
    stage += staged_.extents[0] * staged_.steps[0];
  }
  int64_t elements = image_.steps[0] / element_bytes_;
  return {(chunk.images.begin * first.extent + owned.begin) * elements,
          ((chunk.images.end - 1) * first.extent + owned.end) * elements};
}

}  // namespace graphmill::cpu::conv
