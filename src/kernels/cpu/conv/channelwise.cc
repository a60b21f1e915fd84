// Pooling and depthwise convolution: a walk over the windows that leaves padding out, and hands runs to an inner loop.
#include <algorithm>
#include <cstring>
#include <utility>

#include "base/parallel.h"
#include "kernels/cpu/conv/channel_loops.h"
#include "kernels/cpu/conv/convolution_kernel.h"
#include "kernels/cpu/conv/kernels.h"
#include "kernels/cpu/kernel_of.h"
#include "kernels/cpu/matmul/multiplier.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu {
namespace conv {
namespace {

using ir::WindowAxis;
using matmul::divide_up;

constexpr int64_t kTapsPerTask = 1 << 15;  // Over all channels.

// The taps of a window that lie on pixels.
Span taps_on_pixels(const WindowAxis& axis, int64_t window) {
  int64_t start = window * axis.stride - axis.before;
  int64_t begin = std::min(start < 0 ? divide_up(-start, axis.dilation) : 0, axis.size);
  return {begin, std::clamp(divide_up(axis.extent - start, axis.dilation), begin, axis.size)};
}

// A row is the windows that differ only on the last spatial axis. Rows are numbered through the whole batch.
class Walk {
 public:
  Walk(ir::Window window, DType dtype, ChannelLoop loop)
      : window_(std::move(window)),
        loop_(loop),
        image_rows_(window_.volume(&WindowAxis::count) / window_.axes.back().count),
        image_size_(window_.volume(&WindowAxis::extent) * window_.channels),
        element_bytes_(static_cast<int64_t>(dtype_size(dtype))) {
    for (const WindowAxis& axis : window_.axes) {
      most_taps_ *= std::min(axis.size, axis.extent);
    }
    const WindowAxis& last = window_.axes.back();
    for (int64_t index = 0; index < last.count; ++index) {
      Span taps = taps_on_pixels(last, index);
      if (stretches_.empty() || stretches_.back().taps.begin != taps.begin || stretches_.back().taps.end != taps.end) {
        stretches_.push_back({{index, index}, taps});
      }
      ++stretches_.back().windows.end;
    }
  }

  int64_t rows() const { return window_.batch * image_rows_; }
  int64_t row_size() const { return window_.axes.back().count * window_.channels; }

  void visit(Span rows, const void* a, const void* b, void* result) const {
    Scratch taps(most_taps_ * sizeof(Tap));
    int64_t channels = window_.channels;
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      for (const Stretch& stretch : stretches_) {
        Tap* end = list_taps(0, row % image_rows_, image_rows_, stretch, {row / image_rows_, 0}, taps.as<Tap>());
        loop_({.taps = {taps.as<Tap>(), end},
               .output = row * row_size() + stretch.windows.begin * channels,
               .windows = stretch.windows.size(),
               .pixel_step = window_.axes.back().stride * channels,
               .channels = channels},
              a, b, result);
      }
    }
  }

  // Each of these is told which elements of the result have become final.
  void make_outputs(const void* a, const void* b, void* result, FunctionRef<void(Span)> finished) const {
    int64_t grain = grain_for(kTapsPerTask, row_size() * most_taps_);
    parallel_for(rows(), grain, [&](int64_t begin, int64_t end) {
      for (; begin < end; begin += grain) {
        Span part = {begin, std::min(begin + grain, end)};
        visit(part, a, b, result);
        finished({part.begin * row_size(), part.end * row_size()});
      }
    });
  }

  // Windows overlap, so a task takes whole images.
  void make_images(const void* a, const void* b, void* result, FunctionRef<void(Span)> finished) const {
    parallel_for(window_.batch, grain_for(kTapsPerTask, image_size_), [&](int64_t begin, int64_t end) {
      for (int64_t image = begin; image < end; ++image) {
        int64_t bytes = image_size_ * element_bytes_;
        std::memset(static_cast<std::byte*>(result) + image * bytes, 0, bytes);
        visit({image * image_rows_, (image + 1) * image_rows_}, a, b, result);
        finished({image * image_size_, (image + 1) * image_size_});
      }
    });
  }

 private:
  // Windows of a row that have the same taps on pixels.
  struct Stretch {
    Span windows;
    Span taps;
  };

  // `row` is one of the `rows` that the axes from `index` on make, and `outer` counts in units of all those axes.
  Tap* list_taps(size_t index, int64_t row, int64_t rows, const Stretch& stretch, Tap outer, Tap* next) const {
    const WindowAxis& axis = window_.axes[index];
    bool is_last = index + 1 == window_.axes.size();
    int64_t inner_rows = is_last ? 1 : rows / axis.count;
    int64_t window = is_last ? stretch.windows.begin : row / inner_rows;
    Span taps = is_last ? stretch.taps : taps_on_pixels(axis, window);
    for (int64_t tap = taps.begin; tap < taps.end; ++tap) {
      Tap own = {outer.pixel * axis.extent + window * axis.stride + tap * axis.dilation - axis.before,
                 outer.weight * axis.size + tap};
      if (is_last) {
        *next++ = {own.pixel * window_.channels, own.weight * window_.channels};
      } else {
        next = list_taps(index + 1, row % inner_rows, inner_rows, stretch, own, next);
      }
    }
    return next;
  }

  ir::Window window_;
  ChannelLoop loop_;
  int64_t image_rows_;
  int64_t image_size_;
  int64_t element_bytes_;
  int64_t most_taps_ = 1;
  std::vector<Stretch> stretches_;
};

ChannelLoop loop_for(ir::Convolution::Result result, const ChannelLoops& loops) {
  switch (result) {
    case ir::Convolution::Result::kOutput: return loops.weighted_sum;
    case ir::Convolution::Result::kInputGradient: return loops.input_gradient;
    default: return loops.filter_gradient;
  }
}

ChannelLoop loop_for(ir::WindowReduce::Result result, const ChannelLoops& loops) {
  switch (result) {
    case ir::WindowReduce::Result::kMean: return loops.mean;
    case ir::WindowReduce::Result::kMax: return loops.max;
    case ir::WindowReduce::Result::kArgMax: return loops.arg_max;
    case ir::WindowReduce::Result::kMeanGradient: return loops.mean_gradient;
    default: return loops.max_gradient;
  }
}

class DepthwiseKernel final : public ConvolutionKernel {
 public:
  DepthwiseKernel(const ir::Convolution& convolution, DType dtype, std::unique_ptr<FusedKernel> epilogue)
      : ConvolutionKernel(convolution, dtype, std::move(epilogue)),
        result_(convolution.result),
        walk_(convolution.window, dtype, loop_for(result_, channel_loops_for(dtype))),
        filter_size_(convolution.window.volume(&WindowAxis::size) * convolution.filters),
        filter_bytes_(filter_size_ * dtype_size(dtype)) {}

  void run(Arguments arguments) const override {
    auto finished = [&](Span elements) { finish(arguments, elements); };
    if (result_ == ir::Convolution::Result::kOutput) {
      walk_.make_outputs(arguments[0], arguments[1], arguments[2], finished);
    } else if (result_ == ir::Convolution::Result::kInputGradient) {
      walk_.make_images(arguments[0], arguments[1], arguments[2], finished);
    } else {
      // More parts than tasks keep each sum short, and so accurate.
      int parts = tasks() * static_cast<int>(std::min(divide_up(walk_.rows(), kRowsPerPart), kMostPartsPerTask));
      sum_parts(arguments, parts, filter_size_, [&](int part, std::byte* sums) {
        std::memset(sums, 0, filter_bytes_);
        walk_.visit(part_of(walk_.rows(), part, parts), arguments[0], arguments[1], sums);
      });
    }
  }

 private:
  static constexpr int64_t kRowsPerPart = 64;
  static constexpr int64_t kMostPartsPerTask = 32;

  ir::Convolution::Result result_;
  Walk walk_;
  int64_t filter_size_;
  size_t filter_bytes_;
};

}  // namespace

std::unique_ptr<Kernel> make_depthwise(const ir::Convolution& convolution, DType dtype,
                                       std::unique_ptr<FusedKernel> epilogue) {
  return std::make_unique<DepthwiseKernel>(convolution, dtype, std::move(epilogue));
}

}  // namespace conv

std::unique_ptr<Kernel> make_window_reduce(const ir::WindowReduce& reduce, DType dtype) {
  using enum ir::WindowReduce::Result;
  conv::Walk walk(reduce.window, dtype, conv::loop_for(reduce.result, conv::channel_loops_for(dtype)));
  int last_operand = reduce.result == kMaxGradient ? 1 : 0;
  auto make = reduce.result == kMeanGradient || reduce.result == kMaxGradient ? &conv::Walk::make_images
                                                                              : &conv::Walk::make_outputs;
  return kernel_of([walk = std::move(walk), last_operand, make](Arguments arguments) {
    (walk.*make)(arguments[0], arguments[last_operand], arguments[last_operand + 1], [](conv::Span /*elements*/) {});
  });
}

}  // namespace graphmill::cpu
