// Convolution. cuDNN wants its filters' axes in another order and padding that is even, so copies in scratch memory
// stand in for those. Depthwise filters, and what cuDNN refuses, are plain sums.
#include <algorithm>

#include "kernels/cuda/nvidia/cudnn.h"
#include "kernels/cuda/steps.h"
#include "kernels/cuda/teams.h"
#include "kernels/cuda/windows.h"

namespace graphmill::cuda {
namespace {

using enum ir::Convolution::Result;
using ir::Layout;
using ir::WindowAxis;

// The same windows over images that hold their padding, on the axes where it is uneven.
ir::Window with_even_padding(ir::Window window) {
  for (WindowAxis& axis : window.axes) {
    if (!has_even_padding(axis)) {
      axis.extent = (axis.count - 1) * axis.stride + axis.reach();
      axis.before = 0;
    }
  }
  return window;
}

// Fills the images of `to` with those pixels of `from` that lie under the same taps, and zeros.
void add_reframing(Sequence& sequence, size_t width, Place source, const ir::Window& from, Place target,
                   const ir::Window& to) {
  Dims source_begin = {0};
  Dims target_begin = {0};
  Dims shared = {from.batch};
  for (size_t i = 0; i < from.axes.size(); ++i) {
    int64_t shift = from.axes[i].before - to.axes[i].before;
    source_begin.push_back(std::max<int64_t>(-shift, 0));
    target_begin.push_back(std::max<int64_t>(shift, 0));
    shared.push_back(std::min(from.axes[i].extent - source_begin.back(), to.axes[i].extent - target_begin.back()));
  }
  source_begin.push_back(0);
  target_begin.push_back(0);
  shared.push_back(from.channels);
  if (shared != to.input_dims()) {
    add_zeros(sequence, width, target, element_count(to.input_dims()));
  }
  if (std::ranges::min(shared) > 0) {
    Layout read = Layout::dense(from.input_dims()).sliced(source_begin, shared);
    Layout written = Layout::dense(to.input_dims()).sliced(target_begin, shared);
    add_copy(sequence, width, source.after(read.offset * width), read, target.after(written.offset * width), written);
  }
}

void add_transposition(Sequence& sequence, size_t width, Place from, Place to, int64_t rows, int64_t columns) {
  add_copy(sequence, width, from, Layout::dense({rows, columns}).transposed({1, 0}), to,
           Layout::dense({columns, rows}));
}

void add_cudnn_convolution(Sequence& sequence, const ir::Convolution& convolution, DType dtype,
                           const ir::Window& padded, const Dnn::Convolution& planned) {
  const ir::Window& window = convolution.window;
  size_t width = dtype_size(dtype);
  int64_t depth = window.volume(&WindowAxis::size) * window.channels;
  bool is_reframed = padded != window;
  Place images = sequence.add_scratch(is_reframed ? byte_count(dtype, padded.input_dims()) : 0);
  Place filter = sequence.add_scratch(depth * convolution.filters * width);
  Place workspace = sequence.add_scratch(planned.workspace_bytes);

  Place first = argument(0);
  Place second = argument(1);
  Place result = argument(2);
  if (convolution.result == kFilterGradient) {
    result = filter;
  } else {
    add_transposition(sequence, width, second, filter, depth, convolution.filters);
    second = filter;
  }
  if (is_reframed && convolution.result == kInputGradient) {
    result = images;
  } else if (is_reframed) {
    add_reframing(sequence, width, first, window, images, padded);
    first = images;
  }
  sequence.add_blind_step([&sequence, run = planned.run, first, second, result, workspace](Arguments arguments) {
    run(sequence.address_of(first, arguments), sequence.address_of(second, arguments),
        sequence.address_of(result, arguments), sequence.address_of(workspace, arguments));
  });
  if (convolution.result == kFilterGradient) {
    add_transposition(sequence, width, filter, argument(2), convolution.filters, depth);
  } else if (is_reframed && convolution.result == kInputGradient) {
    add_reframing(sequence, width, images, padded, argument(2), window);
  }
}

void add_own_convolution(Sequence& sequence, const ir::Convolution& convolution, DType dtype) {
  const ir::Window& window = convolution.window;
  int64_t depth = convolution.is_depthwise ? 1 : window.channels;
  int64_t inputs = element_count(window.input_dims());
  int64_t outputs = element_count(window.output_dims(convolution.filters));
  int64_t weights = window.volume(&WindowAxis::size) * depth * convolution.filters;
  int64_t span = std::max({inputs, outputs, weights});
  Launch launch(sequence, "convolution.cuh");
  declare_windows(launch, window);
  launch.line("const Filter filter = {", launch.divisor(depth), ", ", launch.divisor(convolution.filters), ", ",
              launch.divisor(window.channels), ", ", convolution.is_depthwise ? "true" : "false", "};");
  std::string operands = text(launch.input(argument(0), dtype, span), ", ", launch.input(argument(1), dtype, span));
  if (convolution.result == kFilterGradient) {
    Teams teams(sequence, {1, outputs / convolution.filters, weights}, /*may_slice=*/true);
    teams.declare_in(launch);
    launch.line("convolve_filter_gradient(windows, filter, team, ", operands, ", ",
                teams.totals_for(launch, argument(2), dtype, ir::Combiner::kAdd), ");");
    teams.finish(launch);
    return;
  }
  int64_t size = convolution.result == kOutput ? outputs : inputs;
  launch.line(convolution.result == kOutput ? "convolve" : "convolve_input_gradient", "(windows, filter, ",
              launch.index(size), ", ", operands, ", ", launch.output(argument(2), dtype, size), ");");
  launch.for_positions(size);
}

}  // namespace

void add_convolution(Sequence& sequence, const ir::Convolution& convolution, DType dtype) {
  if (!convolution.is_depthwise && is_within_cudnn_limits(convolution.window, convolution.filters)) {
    ir::Convolution even = convolution;
    even.window = with_even_padding(convolution.window);
    if (auto planned = sequence.gpu.dnn().plan(even, dtype, sequence.gpu.allows_tf32)) {
      add_cudnn_convolution(sequence, convolution, dtype, even.window, *planned);
      return;
    }
    ++sequence.gpu.counters().cudnn_refusals;
  }
  add_own_convolution(sequence, convolution, dtype);
}

}  // namespace graphmill::cuda
