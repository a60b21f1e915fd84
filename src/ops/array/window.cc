#include "ops/array/window.h"

namespace graphmill::ops {
namespace {

Dims sizes_of(const Window& window) {
  Dims sizes;
  for (const WindowAxis& axis : window) {
    sizes.push_back(axis.size);
  }
  return sizes;
}

ir::Layout layout_of(const Dims& dims, const Window& window) {
  Dims starts;
  Dims steps;
  for (const WindowAxis& axis : window) {
    starts.push_back(axis.start);
    steps.push_back(axis.step);
  }
  return ir::Layout::dense(dims).sliced(starts, sizes_of(window), steps);
}

// An axis that has to be gathered or scattered, and the window into the result of gathering it.
struct VaryingAxis {
  int axis;
  Value indices;
  Window rest;
};

std::optional<VaryingAxis> first_varying_axis(const Dims& dims, const Window& window) {
  for (int axis = 0; axis < std::ssize(window); ++axis) {
    const WindowAxis& range = window[axis];
    bool is_whole = range.size == dims[axis] && range.step == 1;
    if (range.varying_start && !is_whole) {
      Value counter = range.varying_start.builder->iota(DType::kInt64, range.size);
      Value offsets = range.step == 1 ? counter : counter * static_cast<double>(range.step);
      Window rest = window;
      rest[axis] = {.size = range.size};
      return VaryingAxis{axis, range.varying_start + offsets, std::move(rest)};
    }
  }
  return std::nullopt;
}

// With `is_blank`, base is all zeros, and so is any part of it.
Value write(Value base, bool is_blank, const Window& window, Value piece) {
  if (piece.size() == 0) {
    return base;
  }
  if (std::optional<VaryingAxis> varying = first_varying_axis(base.dims(), window)) {
    Value rows = is_blank ? zeros_of(base, with_extent(base.dims(), varying->axis, varying->indices.size()))
                          : ir::gather(base, varying->indices, varying->axis);
    Value written = write(rows, is_blank, varying->rest, piece);
    return ir::scatter(Combiner::kReplace, base, varying->indices, written, varying->axis);
  }
  ir::Layout layout = layout_of(base.dims(), window);
  Value shaped = ir::reshape(piece, layout.dims);
  return layout.size() == base.size() && layout.is_contiguous() ? shaped : ir::overwrite(base, shaped, layout);
}

}  // namespace

Value read_window(Value x, const Window& window) {
  Dims sizes = sizes_of(window);
  if (element_count(sizes) == 0) {
    return zeros_of(x, sizes);
  }
  // Gathering comes first because it wants dense rows, and slicing first would copy all of them.
  if (std::optional<VaryingAxis> varying = first_varying_axis(x.dims(), window)) {
    return read_window(ir::gather(x, varying->indices, varying->axis), varying->rest);
  }
  Dims starts;
  Dims steps;
  for (const WindowAxis& axis : window) {
    starts.push_back(axis.start);
    steps.push_back(axis.step);
  }
  return ir::slice(x, starts, sizes, steps);
}

Value write_window(Value base, const Window& window, Value piece) { return write(base, false, window, piece); }

Value embed_window(const Dims& dims, const Window& window, Value piece) {
  return write(zeros_of(piece, dims), true, window, piece);
}

Tensor copy_window(const Tensor& x, const Window& window) {
  Tensor result(x.dtype(), sizes_of(window));
  if (result.size() == 0) {
    return result;
  }
  ir::Layout runs = layout_of(x.dims(), window).collapsed();
  int64_t run_length = 1;
  if (runs.rank() > 0 && runs.strides.back() == 1) {
    run_length = runs.dims.back();
    runs.dims.pop_back();
  }
  for (int64_t run = 0; run * run_length < result.size(); ++run) {
    int64_t source = runs.offset;
    int64_t remaining = run;
    for (int axis = runs.rank() - 1; axis >= 0; --axis) {
      source += remaining % runs.dims[axis] * runs.strides[axis];
      remaining /= runs.dims[axis];
    }
    result.copy_from(run * run_length, x, source, run_length);
  }
  return result;
}

}  // namespace graphmill::ops
