// A convolution and its gradients as three products of the same matrices: patches [windows, taps], which exist only as
// offsets into a stage, the filter [taps, filters] and the output [windows, filters]. Here each channel is a tap.
#include <algorithm>
#include <cstring>
#include <utility>

#include "base/parallel.h"
#include "kernels/cpu/conv/convolution_kernel.h"
#include "kernels/cpu/conv/kernels.h"
#include "kernels/cpu/conv/products.h"
#include "kernels/cpu/matmul/multiplier.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu {
namespace conv {
namespace {

using matmul::divide_up;
using matmul::even_block;
using Result = ir::Convolution::Result;

// Keeps a panel in the first cache. It is also the longest sum that one register takes, which bounds the rounding.
constexpr int64_t kMostDepth = 320;
constexpr int64_t kMostRows = 384;  // That share a panel, and stay in the second cache for the next one.
constexpr int64_t kPackedBytesPerTask = 32 << 10;
// A larger filter's gradient is shared out by taps, so that each task keeps only its own part in cache.
constexpr int64_t kLargestRepeatedFilter = 256 << 10;

// Some columns of the right-hand matrix, over its whole depth.
struct Panel {
  Span columns;
  int64_t packed_offset;
  int64_t c_offset;
};

class DenseKernel : public ConvolutionKernel {
 public:
  DenseKernel(const ir::Convolution& convolution, DType dtype, std::unique_ptr<FusedKernel> epilogue)
      : ConvolutionKernel(convolution, dtype, std::move(epilogue)),
        kernels_(product_kernels_for(dtype)),
        element_(kernels_.element_bytes),
        filters_(convolution.filters),
        stage_(convolution.window, element_, tasks(), convolution.result == Result::kInputGradient),
        tap_offsets_(stage_.tap_offsets()),
        taps_(std::ssize(tap_offsets_)),
        dense_rows_(multiples(
            convolution.result == Result::kFilterGradient ? taps_ : std::ssize(stage_.window_offsets()), row_bytes())),
        chunk_tasks_(static_cast<int>(std::min<int64_t>(tasks(), stage_.chunk_count()))) {}

 protected:
  int64_t row_bytes() const { return filters_ * element_; }  // Of the filter and of the output.

  // Cuts columns, which are neighbours in c from `c_offset` on, into panels.
  void add_panels(Span columns, int64_t depth, int64_t c_offset) {
    for (int64_t begin = columns.begin; begin < columns.end; begin += kernels_.most_columns) {
      Span own = {begin, std::min(begin + kernels_.most_columns, columns.end)};
      panels_.push_back({own, packed_bytes_, c_offset + (begin - columns.begin) * element_});
      packed_bytes_ += depth * kernels_.panel_row_bytes(own.size());
    }
  }

  void pack(const Columns& all, std::byte* packed) const {
    int64_t count = std::ssize(panels_);
    parallel_for(count, divide_up(kPackedBytesPerTask * count, packed_bytes_), [&](int64_t begin, int64_t end) {
      for (int64_t index = begin; index < end; ++index) {
        pack_panel(panels_[index], all, packed + panels_[index].packed_offset);
      }
    });
  }

  void pack_panel(const Panel& panel, Columns all, std::byte* packed) const {
    all.first += panel.columns.begin * all.column_step;
    all.count = panel.columns.size();
    kernels_.pack(all, packed);
  }

  // `whole` has all the packed panels, and the c of the first.
  void multiply(const Product& whole) const {
    int64_t most_rows = even_block(whole.rows, kMostRows, kTileRows);
    int64_t most_depth = even_block(whole.depth, kMostDepth, 1);
    for (int64_t row = 0; row < whole.rows; row += most_rows) {
      for (int64_t depth = 0; depth < whole.depth; depth += most_depth) {
        for (const Panel& panel : panels_) {
          int64_t columns = panel.columns.size();
          kernels_.multiply({.a = whole.a,
                             .a_rows = whole.a_rows + row,
                             .a_depths = whole.a_depths + depth,
                             .panel = whole.panel + panel.packed_offset + depth * kernels_.panel_row_bytes(columns),
                             .c = whole.c + panel.c_offset,
                             .c_rows = whole.c_rows + row,
                             .rows = std::min(most_rows, whole.rows - row),
                             .depth = std::min(most_depth, whole.depth - depth),
                             .columns = columns,
                             .adds_to_c = whole.adds_to_c || depth > 0});
        }
      }
    }
  }

  void for_chunks(Span indices, FunctionRef<void(const Chunk&, std::byte* stage)> body) const {
    Scratch stage(stage_.bytes());
    for (int64_t index = indices.begin; index < indices.end; ++index) {
      body(stage_.chunk(index), stage.as<std::byte>());
    }
  }

  Span chunks_of(int task) const { return part_of(stage_.chunk_count(), task, chunk_tasks_); }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes): the plan that the three products share.
  const ProductKernels& kernels_;
  int64_t element_;
  int64_t filters_;
  Stage stage_;
  Offsets tap_offsets_;
  int64_t taps_;
  Offsets dense_rows_;
  int chunk_tasks_;
  std::vector<Panel> panels_;
  int64_t packed_bytes_ = 0;
  // NOLINTEND(misc-non-private-member-variables-in-classes)
};

// output = patches * filter
class OutputKernel final : public DenseKernel {
 public:
  OutputKernel(const ir::Convolution& convolution, DType dtype, std::unique_ptr<FusedKernel> epilogue)
      : DenseKernel(convolution, dtype, std::move(epilogue)) {
    add_panels({0, filters_}, taps_, 0);
  }

  void run(Arguments arguments) const override {
    Scratch packed(packed_bytes_);
    pack({.first = bytes_at(arguments, 1), .depth_step = row_bytes(), .column_step = element_, .depth = taps_},
         packed.as<std::byte>());
    parallel_tasks(chunk_tasks_, [&](int task) {
      for_chunks(chunks_of(task), [&](const Chunk& chunk, std::byte* stage) {
        Span windows = stage_.windows_of(chunk);
        stage_.fill(chunk, bytes_at(arguments, 0), stage);
        multiply({.a = stage,
                  .a_rows = stage_.window_offsets().data(),
                  .a_depths = tap_offsets_.data(),
                  .panel = packed.as<std::byte>(),
                  .c = bytes_at(arguments, 2) + windows.begin * row_bytes(),
                  .c_rows = dense_rows_.data(),
                  .rows = windows.size(),
                  .depth = taps_});
        finish(arguments, {windows.begin * filters_, windows.end * filters_});
      });
    });
  }
};

// patches += output * transposed filter. Neighbouring taps share a panel, so few channels still fill its vectors.
class InputGradientKernel final : public DenseKernel {
 public:
  InputGradientKernel(const ir::Convolution& convolution, DType dtype, std::unique_ptr<FusedKernel> epilogue)
      : DenseKernel(convolution, dtype, std::move(epilogue)), filter_offsets_(multiples(filters_, element_)) {
    const ir::WindowAxis& last = convolution.window.axes.back();
    int64_t neighbours = convolution.window.channels * (last.dilation == 1 ? last.size : 1);
    for (int64_t tap = 0; tap < taps_; tap += neighbours) {
      add_panels({tap, tap + neighbours}, filters_, tap_offsets_[tap]);
    }
  }

  void run(Arguments arguments) const override {
    Scratch packed(packed_bytes_);
    pack({.first = bytes_at(arguments, 1), .depth_step = element_, .column_step = row_bytes(), .depth = filters_},
         packed.as<std::byte>());
    parallel_tasks(chunk_tasks_, [&](int task) {
      for_chunks(chunks_of(task), [&](const Chunk& chunk, std::byte* stage) {
        Span windows = stage_.windows_of(stage_.with_earlier_lines(chunk));
        std::memset(stage, 0, stage_.bytes());
        multiply({.a = bytes_at(arguments, 0) + windows.begin * row_bytes(),
                  .a_rows = dense_rows_.data(),
                  .a_depths = filter_offsets_.data(),
                  .panel = packed.as<std::byte>(),
                  .c = stage,
                  .c_rows = stage_.window_offsets().data(),
                  .rows = windows.size(),
                  .depth = filters_,
                  .adds_to_c = true});
        finish(arguments, stage_.drain(chunk, stage, bytes_at(arguments, 2)));
      });
    });
  }

 private:
  Offsets filter_offsets_;
};

// filter = transposed patches * output
class FilterGradientKernel final : public DenseKernel {
 public:
  FilterGradientKernel(const ir::Convolution& convolution, DType dtype, std::unique_ptr<FusedKernel> epilogue)
      : DenseKernel(convolution, dtype, std::move(epilogue)) {
    add_panels({0, filters_}, std::ssize(stage_.window_offsets()), 0);
  }

  void run(Arguments arguments) const override {
    if (taps_ * row_bytes() <= kLargestRepeatedFilter || taps_ < int64_t{tasks()} * kTileRows) {
      sum_parts(arguments, chunk_tasks_, taps_ * filters_, [&](int task, std::byte* sums) {
        sum_chunks(arguments, chunks_of(task), {0, taps_}, sums);
      });
      return;
    }
    parallel_tasks(tasks(), [&](int task) {
      Span taps = part_of(taps_, task, tasks());
      sum_chunks(arguments, {0, stage_.chunk_count()}, taps, bytes_at(arguments, 2));
      finish(arguments, {taps.begin * filters_, taps.end * filters_});
    });
  }

 private:
  void sum_chunks(Arguments arguments, Span chunks, Span taps, std::byte* sums) const {
    Scratch packed(packed_bytes_);
    bool has_sums = false;
    for_chunks(chunks, [&](const Chunk& chunk, std::byte* stage) {
      Span windows = stage_.windows_of(chunk);
      stage_.fill(chunk, bytes_at(arguments, 0), stage);
      Columns output = {bytes_at(arguments, 1) + windows.begin * row_bytes(), row_bytes(), element_, windows.size()};
      for (const Panel& panel : panels_) {
        pack_panel(panel, output, packed.as<std::byte>() + panel.packed_offset);
      }
      multiply({.a = stage,
                .a_rows = tap_offsets_.data() + taps.begin,
                .a_depths = stage_.window_offsets().data(),
                .panel = packed.as<std::byte>(),
                .c = sums,
                .c_rows = dense_rows_.data() + taps.begin,
                .rows = taps.size(),
                .depth = windows.size(),
                .adds_to_c = std::exchange(has_sums, true)});
    });
  }
};

}  // namespace
}  // namespace conv

std::unique_ptr<Kernel> make_convolution(const ir::Convolution& convolution, DType dtype,
                                         std::unique_ptr<FusedKernel> epilogue) {
  if (convolution.is_depthwise) {
    return conv::make_depthwise(convolution, dtype, std::move(epilogue));
  }
  switch (convolution.result) {
    case conv::Result::kOutput: return std::make_unique<conv::OutputKernel>(convolution, dtype, std::move(epilogue));
    case conv::Result::kInputGradient:
      return std::make_unique<conv::InputGradientKernel>(convolution, dtype, std::move(epilogue));
    default: return std::make_unique<conv::FilterGradientKernel>(convolution, dtype, std::move(epilogue));
  }
}

}  // namespace graphmill::cpu
