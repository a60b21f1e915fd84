// A convolution and its gradients as three products of the same matrices: patches [windows, taps], which exist only as
// offsets into a stage, the filter [taps, filters] and the output [windows, filters]. Here each channel is a tap.
#include <algorithm>
#include <cstring>
#include <utility>

#include "base/parallel.h"
#include "kernels/cpu/conv/convolution_kernel.h"
#include "kernels/cpu/conv/kernels.h"
#include "kernels/cpu/conv/panels.h"
#include "kernels/cpu/matmul/multiplier.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu {
namespace conv {
namespace {

using matmul::divide_up;
using Result = ir::Convolution::Result;

// Enough to pay for fetching a panel, and few enough that their pixels and results stay in the second cache.
constexpr int64_t kChunkWindows = 256;
constexpr int64_t kPackedBytesPerTask = 32 << 10;
// A larger filter's gradient is shared out by taps, so that each task keeps only its own part in cache.
constexpr int64_t kLargestRepeatedFilter = 256 << 10;

class DenseKernel final : public ConvolutionKernel {
 public:
  DenseKernel(const ir::Convolution& convolution, DType dtype, std::unique_ptr<FusedKernel> epilogue)
      : ConvolutionKernel(convolution, dtype, std::move(epilogue)),
        result_(convolution.result),
        element_(static_cast<int64_t>(dtype_size(dtype))),
        filters_(convolution.filters),
        stage_(convolution.window, element_, tasks(), kChunkWindows, result_ == Result::kInputGradient),
        chunk_tasks_(static_cast<int>(std::min<int64_t>(tasks(), stage_.chunk_count()))),
        tap_offsets_(stage_.tap_offsets()),
        taps_(std::ssize(tap_offsets_)),
        filter_offsets_(multiples(filters_, element_)),
        dense_rows_(multiples(result_ == Result::kFilterGradient ? taps_ : most_windows(), row_bytes())),
        panels_(result_ == Result::kInputGradient
                    ? Panels(dtype, filters_, tap_offsets_, neighbouring_taps(convolution.window))
                    : Panels(dtype, result_ == Result::kOutput ? taps_ : most_windows(), filters_)) {}

  void run(Arguments arguments) const override {
    if (result_ == Result::kFilterGradient) {
      make_filter_gradient(arguments);
      return;
    }
    Scratch packed(panels_.bytes());
    pack_filter(bytes_at(arguments, 1), packed.as<std::byte>());
    parallel_tasks(chunk_tasks_, [&](int task) {
      for_chunks(chunks_of(task), [&](const Chunk& chunk, std::byte* stage) {
        if (result_ == Result::kOutput) {
          make_output(arguments, chunk, stage, packed.as<std::byte>());
        } else {
          make_input_gradient(arguments, chunk, stage, packed.as<std::byte>());
        }
      });
    });
  }

 private:
  int64_t row_bytes() const { return filters_ * element_; }  // Of the filter and of the output.
  int64_t most_windows() const { return std::ssize(stage_.window_offsets()); }
  Span chunks_of(int task) const { return part_of(stage_.chunk_count(), task, chunk_tasks_); }

  void for_chunks(Span indices, FunctionRef<void(const Chunk&, std::byte* stage)> body) const {
    Scratch stage(stage_.bytes());
    for (int64_t index = indices.begin; index < indices.end; ++index) {
      body(stage_.chunk(index), stage.as<std::byte>());
    }
  }

  void pack_filter(const std::byte* filter, std::byte* packed) const {
    Columns matrix = result_ == Result::kOutput ? Columns{filter, row_bytes(), element_, taps_}
                                                : Columns{filter, element_, row_bytes(), filters_};
    parallel_for(panels_.count(), divide_up(kPackedBytesPerTask * panels_.count(), panels_.bytes()),
                 [&](int64_t begin, int64_t end) {
                   panels_.pack({begin, end}, matrix, packed);
                 });
  }

  // output = patches * filter
  void make_output(Arguments arguments, const Chunk& chunk, std::byte* stage, const std::byte* packed) const {
    Span windows = stage_.windows_of(chunk);
    stage_.fill(chunk, bytes_at(arguments, 0), stage);
    panels_.multiply({.a = stage,
                      .a_rows = stage_.window_offsets().data(),
                      .a_depths = tap_offsets_.data(),
                      .panel = packed,
                      .c = bytes_at(arguments, 2) + windows.begin * row_bytes(),
                      .c_rows = dense_rows_.data(),
                      .rows = windows.size(),
                      .depth = taps_});
    finish(arguments, {windows.begin * filters_, windows.end * filters_});
  }

  // patches += output * transposed filter. Neighbouring taps share a panel, so few channels still fill its vectors.
  void make_input_gradient(Arguments arguments, const Chunk& chunk, std::byte* stage, const std::byte* packed) const {
    Span windows = stage_.windows_of(stage_.with_earlier_lines(chunk));
    std::memset(stage, 0, stage_.bytes());
    panels_.multiply({.a = bytes_at(arguments, 0) + windows.begin * row_bytes(),
                      .a_rows = dense_rows_.data(),
                      .a_depths = filter_offsets_.data(),
                      .panel = packed,
                      .c = stage,
                      .c_rows = stage_.window_offsets().data(),
                      .rows = windows.size(),
                      .depth = filters_,
                      .adds_to_c = true});
    finish(arguments, stage_.drain(chunk, stage, bytes_at(arguments, 2)));
  }

  // filter = transposed patches * output
  void make_filter_gradient(Arguments arguments) const {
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

  void sum_chunks(Arguments arguments, Span chunks, Span taps, std::byte* sums) const {
    Scratch packed(panels_.bytes());
    bool has_sums = false;
    for_chunks(chunks, [&](const Chunk& chunk, std::byte* stage) {
      Span windows = stage_.windows_of(chunk);
      stage_.fill(chunk, bytes_at(arguments, 0), stage);
      Columns output = {bytes_at(arguments, 1) + windows.begin * row_bytes(), row_bytes(), element_, windows.size()};
      panels_.pack({0, panels_.count()}, output, packed.as<std::byte>());
      panels_.multiply({.a = stage,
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

  Result result_;
  int64_t element_;
  int64_t filters_;
  Stage stage_;
  int chunk_tasks_;
  Offsets tap_offsets_;
  int64_t taps_;
  Offsets filter_offsets_;
  Offsets dense_rows_;
  Panels panels_;
};

}  // namespace
}  // namespace conv

std::unique_ptr<Kernel> make_convolution(const ir::Convolution& convolution, DType dtype,
                                         std::unique_ptr<FusedKernel> epilogue) {
  if (convolution.is_depthwise) {
    return conv::make_depthwise(convolution, dtype, std::move(epilogue));
  }
  if (conv::is_worth_transforming(convolution, dtype)) {
    return conv::make_transformed(convolution, std::move(epilogue));
  }
  return std::make_unique<conv::DenseKernel>(convolution, dtype, std::move(epilogue));
}

}  // namespace graphmill::cpu
