// Large float32 convolutions, in about half the multiplications. A tile of neighbouring lines is transformed along the
// first spatial axis into a plane for each point. Each plane then takes the products of dense.cc, over the other axes.
// With a stride, that many lines of pixels count as one. Transforming only one axis keeps the rounding small and the
// products deep.
#include <algorithm>
#include <cstring>
#include <utility>

#include "base/parallel.h"
#include "kernels/cpu/conv/convolution_kernel.h"
#include "kernels/cpu/conv/kernels.h"
#include "kernels/cpu/conv/line_transforms.h"
#include "kernels/cpu/conv/panels.h"
#include "kernels/cpu/matmul/multiplier.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu::conv {
namespace {

using ir::WindowAxis;
using matmul::divide_up;
using matmul::kCacheLine;
using Result = ir::Convolution::Result;

constexpr int64_t kElement = sizeof(float);
constexpr int64_t kChunkWindows = 128;  // Of each plane.

// Below this, there is little to gain, and transforming the filter takes it.
constexpr double kLeastWork = 2e7;
constexpr int64_t kLeastWindows = 1024;
constexpr int64_t kLargestFilterBytes = 3 << 20;
constexpr int64_t kMixCost = 3;  // A multiply-add of a transform, against one of a product.

int64_t line_taps(const ir::Window& window) { return window.axes[0].size / window.axes[0].stride; }

// The taps of one plane, counting each channel.
int64_t plane_taps(const ir::Window& window) {
  return window.volume(&WindowAxis::size) / line_taps(window) * window.channels;
}

// How many lines a tile should have, or 0 if the direct products are about as quick.
int64_t best_tile(const ir::Convolution& convolution) {
  const ir::Window& window = convolution.window;
  const WindowAxis& first = window.axes[0];
  if (window.axes.size() < 2 || first.dilation > 1 || first.size % first.stride != 0 ||
      convolution.multiply_adds() < kLeastWork || window.batch * window.volume(&WindowAxis::count) < kLeastWindows) {
    return 0;
  }
  int64_t taps = line_taps(window);
  int64_t product = plane_taps(window) * convolution.filters;
  if (taps * product * kElement > kLargestFilterBytes) {
    return 0;
  }
  int64_t best = 0;
  int64_t least_cost = first.count * taps * product / 4 * 3;
  for (int64_t tile = 2, points = taps + 1; points <= kMostPoints; ++tile, ++points) {
    int64_t mixing = points * first.stride * window.axes.back().stride * window.channels + tile * convolution.filters;
    int64_t cost = divide_up(first.count, tile) * points * (product + kMixCost * mixing);
    if (cost < least_cost) {
      least_cost = cost;
      best = tile;
    }
  }
  return best;
}

// Windows that each cover a whole tile.
ir::Window tiled(ir::Window window, int64_t tile) {
  WindowAxis& first = window.axes[0];
  first.size += (tile - 1) * first.stride;
  first.stride *= tile;
  first.count = divide_up(first.count, tile);
  return window;
}

// An odd number of cache lines, so that the planes fall into different sets of the cache.
int64_t plane_step(int64_t bytes) { return (divide_up(bytes, kCacheLine) | 1) * kCacheLine; }

class TransformedKernel final : public ConvolutionKernel {
 public:
  TransformedKernel(const ir::Convolution& convolution, int64_t tile, std::unique_ptr<FusedKernel> epilogue)
      : ConvolutionKernel(convolution, DType::kFloat32, std::move(epilogue)),
        result_(convolution.result),
        transforms_(tile, line_taps(convolution.window)),
        stage_(tiled(convolution.window, tile), kElement, tasks(), kChunkWindows, result_ == Result::kInputGradient),
        chunk_tasks_(static_cast<int>(std::min<int64_t>(tasks(), stage_.chunk_count()))),
        lines_(convolution.window.axes[0].count),
        line_windows_(convolution.window.volume(&WindowAxis::count) / lines_),
        filters_(convolution.filters),
        taps_(plane_taps(convolution.window)),
        tap_offsets_(stage_.tap_offsets()),
        line_bytes_(tap_offsets_[taps_]),
        filter_offsets_(multiples(filters_, kElement)),
        dense_rows_(multiples(std::max(taps_, most_windows()), row_bytes())),
        panels_(make_panels(convolution.window)) {
    for (int64_t window = 0; window < most_windows(); ++window) {
      window_offsets_.push_back(window / line_windows_ * line_bytes_ + stage_.window_offsets()[window % line_windows_]);
    }
  }

  void run(Arguments arguments) const override {
    if (result_ == Result::kFilterGradient) {
      sum_parts(arguments, chunk_tasks_, transforms_.taps.columns * taps_ * filters_,
                [&](int task, std::byte* sums) { sum_filter_gradient(arguments, task, sums); });
      return;
    }
    Scratch packed(points() * panels_.bytes());
    pack_filter(bytes_at(arguments, 1), packed.as<std::byte>());
    parallel_tasks(chunk_tasks_, [&](int task) {
      for_chunks(task, [&](const Chunk& chunk, const Buffers& buffers) {
        if (result_ == Result::kOutput) {
          make_output(arguments, chunk, buffers, packed.as<std::byte>());
        } else {
          make_input_gradient(arguments, chunk, buffers, packed.as<std::byte>());
        }
      });
    });
  }

 private:
  struct Buffers {
    std::byte* stage;
    Lines inputs;  // A plane for each point.
    Lines outputs;
  };

  // Where one tile lies in the buffers, and which lines of the whole output it has.
  struct Tile {
    Lines staged;
    Lines inputs;
    Lines outputs;
    Span lines;
  };

  int64_t points() const { return transforms_.inputs.rows; }
  int64_t most_windows() const { return std::ssize(stage_.window_offsets()); }
  int64_t row_bytes() const { return filters_ * kElement; }
  int64_t output_line_bytes() const { return line_windows_ * row_bytes(); }
  int64_t filter_plane_bytes() const { return taps_ * row_bytes(); }

  Panels make_panels(const ir::Window& window) const {
    if (result_ == Result::kInputGradient) {
      Offsets own_taps(tap_offsets_.begin(), tap_offsets_.begin() + taps_);
      return {DType::kFloat32, filters_, own_taps, neighbouring_taps(window)};
    }
    return {DType::kFloat32, result_ == Result::kOutput ? taps_ : most_windows(), filters_};
  }

  void for_chunks(int task, FunctionRef<void(const Chunk&, const Buffers&)> body) const {
    int64_t input_step = plane_step(most_windows() / line_windows_ * line_bytes_);
    int64_t output_step = plane_step(most_windows() * row_bytes());
    Scratch stage(stage_.bytes());
    Scratch inputs(points() * input_step);
    Scratch outputs(points() * output_step);
    Span chunks = part_of(stage_.chunk_count(), task, chunk_tasks_);
    for (int64_t index = chunks.begin; index < chunks.end; ++index) {
      body(stage_.chunk(index),
           {stage.as<std::byte>(), {inputs.as<std::byte>(), input_step}, {outputs.as<std::byte>(), output_step}});
    }
  }

  void for_tiles(const Chunk& chunk, const Buffers& buffers, FunctionRef<void(const Tile&)> body) const {
    int64_t size = transforms_.outputs.columns;
    int64_t index = 0;
    for (int64_t image = chunk.images.begin; image < chunk.images.end; ++image) {
      for (int64_t tile = chunk.lines.begin; tile < chunk.lines.end; ++tile, ++index) {
        body({.staged = {buffers.stage + stage_.window_offsets()[index * line_windows_], line_bytes_},
              .inputs = {buffers.inputs.first + index * line_bytes_, buffers.inputs.step},
              .outputs = {buffers.outputs.first + index * output_line_bytes(), buffers.outputs.step},
              .lines = {image * lines_ + tile * size, image * lines_ + std::min((tile + 1) * size, lines_)}});
      }
    }
  }

  Lines lines_of(std::byte* output, const Tile& tile) const {
    return {output + tile.lines.begin * output_line_bytes(), output_line_bytes()};
  }

  void pack_filter(std::byte* filter, std::byte* packed) const {
    parallel_for(points(), 1, [&](int64_t begin, int64_t end) {
      Scratch plane(filter_plane_bytes());
      Columns matrix = result_ == Result::kOutput ? Columns{plane.as<std::byte>(), row_bytes(), kElement, taps_}
                                                  : Columns{plane.as<std::byte>(), kElement, row_bytes(), filters_};
      for (int64_t point = begin; point < end; ++point) {
        LineMix row = {1, transforms_.taps.columns, {transforms_.taps.weights[point]}};
        mix_(row, {filter, filter_plane_bytes()}, {plane.as<std::byte>(), 0}, filter_plane_bytes(), false);
        panels_.pack({0, panels_.count()}, matrix, packed + point * panels_.bytes());
      }
    });
  }

  void transform_input(const std::byte* images, const Chunk& chunk, const Buffers& buffers) const {
    stage_.fill(chunk, images, buffers.stage);
    for_tiles(chunk, buffers,
              [&](const Tile& tile) { mix_(transforms_.inputs, tile.staged, tile.inputs, line_bytes_, false); });
  }

  void transform_gradient(std::byte* dy, const Chunk& chunk, const Buffers& buffers) const {
    for_tiles(chunk, buffers, [&](const Tile& tile) {
      mix_(transforms_.outputs.corner(points(), tile.lines.size()), lines_of(dy, tile), tile.outputs,
           output_line_bytes(), false);
    });
  }

  void make_output(Arguments arguments, const Chunk& chunk, const Buffers& buffers, const std::byte* packed) const {
    transform_input(bytes_at(arguments, 0), chunk, buffers);
    for (int64_t point = 0; point < points(); ++point) {
      panels_.multiply({.a = buffers.inputs.first + point * buffers.inputs.step,
                        .a_rows = window_offsets_.data(),
                        .a_depths = tap_offsets_.data(),
                        .panel = packed + point * panels_.bytes(),
                        .c = buffers.outputs.first + point * buffers.outputs.step,
                        .c_rows = dense_rows_.data(),
                        .rows = stage_.windows_of(chunk).size(),
                        .depth = taps_});
    }
    LineMix back = transforms_.outputs.transposed();
    for_tiles(chunk, buffers, [&](const Tile& tile) {
      mix_(back.corner(tile.lines.size(), points()), tile.outputs, lines_of(bytes_at(arguments, 2), tile),
           output_line_bytes(), false);
      finish(arguments, {tile.lines.begin * line_windows_ * filters_, tile.lines.end * line_windows_ * filters_});
    });
  }

  void make_input_gradient(Arguments arguments, const Chunk& own, const Buffers& buffers,
                           const std::byte* packed) const {
    Chunk chunk = stage_.with_earlier_lines(own);
    transform_gradient(bytes_at(arguments, 0), chunk, buffers);
    for (int64_t point = 0; point < points(); ++point) {
      std::byte* plane = buffers.inputs.first + point * buffers.inputs.step;
      std::memset(plane, 0, buffers.inputs.step);
      panels_.multiply({.a = buffers.outputs.first + point * buffers.outputs.step,
                        .a_rows = dense_rows_.data(),
                        .a_depths = filter_offsets_.data(),
                        .panel = packed + point * panels_.bytes(),
                        .c = plane,
                        .c_rows = window_offsets_.data(),
                        .rows = stage_.windows_of(chunk).size(),
                        .depth = filters_,
                        .adds_to_c = true});
    }
    std::memset(buffers.stage, 0, stage_.bytes());
    LineMix back = transforms_.inputs.transposed();
    for_tiles(chunk, buffers, [&](const Tile& tile) { mix_(back, tile.inputs, tile.staged, line_bytes_, true); });
    finish(arguments, stage_.drain(own, buffers.stage, bytes_at(arguments, 2)));
  }

  void sum_filter_gradient(Arguments arguments, int task, std::byte* sums) const {
    int64_t step = plane_step(filter_plane_bytes());
    Scratch planes(points() * step);
    Scratch packed(panels_.bytes());
    bool has_sums = false;
    for_chunks(task, [&](const Chunk& chunk, const Buffers& buffers) {
      transform_input(bytes_at(arguments, 0), chunk, buffers);
      transform_gradient(bytes_at(arguments, 1), chunk, buffers);
      int64_t windows = stage_.windows_of(chunk).size();
      for (int64_t point = 0; point < points(); ++point) {
        Columns output = {buffers.outputs.first + point * buffers.outputs.step, row_bytes(), kElement, windows};
        panels_.pack({0, panels_.count()}, output, packed.as<std::byte>());
        panels_.multiply({.a = buffers.inputs.first + point * buffers.inputs.step,
                          .a_rows = tap_offsets_.data(),
                          .a_depths = window_offsets_.data(),
                          .panel = packed.as<std::byte>(),
                          .c = planes.as<std::byte>() + point * step,
                          .c_rows = dense_rows_.data(),
                          .rows = taps_,
                          .depth = windows,
                          .adds_to_c = has_sums});
      }
      has_sums = true;
    });
    mix_(transforms_.taps.transposed(), {planes.as<std::byte>(), step}, {sums, filter_plane_bytes()},
         filter_plane_bytes(), false);
  }

  Result result_;
  LineTransforms transforms_;
  MixLines mix_ = line_mixer();
  Stage stage_;
  int chunk_tasks_;
  int64_t lines_;  // Of an image's output.
  int64_t line_windows_;
  int64_t filters_;
  int64_t taps_;
  Offsets tap_offsets_;  // The first `taps_` serve in a plane too.
  int64_t line_bytes_;   // On the stage and in a plane of inputs.
  Offsets filter_offsets_;
  Offsets dense_rows_;
  Panels panels_;
  Offsets window_offsets_;  // In a plane of inputs.
};

}  // namespace

bool is_worth_transforming(const ir::Convolution& convolution, DType dtype) {
  return dtype == DType::kFloat32 && best_tile(convolution) > 0;
}

std::unique_ptr<Kernel> make_transformed(const ir::Convolution& convolution, std::unique_ptr<FusedKernel> epilogue) {
  return std::make_unique<TransformedKernel>(convolution, best_tile(convolution), std::move(epilogue));
}

}  // namespace graphmill::cpu::conv

namespace graphmill::cpu {

// Each part packs the filter again, and none may be too small to transform if the whole is not.
int64_t most_parts_of(const ir::Convolution& convolution, DType dtype) {
  const ir::Window& window = convolution.window;
  int64_t most = window.batch * window.volume(&ir::WindowAxis::count) / (4 * conv::kLeastWindows);
  if (!convolution.is_depthwise && conv::is_worth_transforming(convolution, dtype)) {
    most = std::min(most, static_cast<int64_t>(convolution.multiply_adds() / (2 * conv::kLeastWork)));
  }
  return most;
}

}  // namespace graphmill::cpu
