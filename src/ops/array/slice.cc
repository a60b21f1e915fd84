// Slice: a box given by its first corner and its sizes.
#include <algorithm>

#include "ops/array/window.h"

namespace graphmill::ops {
namespace {

constexpr int kBegin = 1;
constexpr int kSize = 2;

// A size of -1 means all the rest.
int64_t slice_extent(int axis, int64_t extent, std::optional<int64_t> begin, std::optional<int64_t> size) {
  if (size && *size < -1) {
    invalid("size[", axis, "] must be -1 or at least 0, but is ", *size, ".");
  }
  if (size == -1 && begin && *begin >= 0 && extent != kUnknown) {
    if (*begin > extent) {
      invalid("begin[", axis, "] is ", *begin, ", which is past the end of a dimension of ", extent, ".");
    }
    return extent - *begin;
  }
  return size.value_or(kUnknown);
}

void check_fits(int axis, int64_t extent, std::optional<int64_t> begin, int64_t size) {
  if (begin && *begin < 0) {
    invalid("begin[", axis, "] must not be negative, but is ", *begin, ".");
  }
  if (size > extent - begin.value_or(0)) {
    invalid("a slice of size[", axis, "] = ", size, begin ? text(" from begin[", axis, "] = ", *begin) : "",
            " runs past the end of a dimension of ", extent, ".");
  }
}

void slice_shape(ShapeContext& c) {
  const Shape& input = c.input(0);
  c.require_rank(kBegin, 1);
  c.require_rank(kSize, 1);
  int rank = input.has_rank() ? input.rank() : Shape::unknown_of_rank(c.require_same(kBegin, kSize)[0]).rank();
  if (rank == kUnknown) {
    return;
  }
  PartialInts begin = ints_per_axis(c, kBegin, rank);
  PartialInts size = ints_per_axis(c, kSize, rank);
  Dims dims;
  for (int axis = 0; axis < rank; ++axis) {
    dims.push_back(slice_extent(axis, input[axis], begin[axis], size[axis]));
    // TensorFlow lets such a node be made, and programs hold some that they never run.
    if (!is_building(c)) {
      check_fits(axis, input[axis], begin[axis], dims.back());
    }
  }
  c.output(0) = dims;
  std::optional<PartialInts> values = held_ints(c, 0);
  if (values && rank == 1 && dims[0] != kUnknown && begin[0] >= 0) {
    int64_t first = begin[0].value_or(0);
    if (dims[0] <= input[0] - first) {
      c.set_ints(0, {values->begin() + first, values->begin() + first + dims[0]});
    }
  }
}

// Whether no size that might be -1 goes with a start that only the run knows.
bool sizes_are_free_of_begin(const Node& node) {
  Output size = node.inputs[kSize];
  int64_t rank = size.shape().element_count();
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (!built_int(node.inputs[kBegin], axis) && built_int(size, axis).value_or(-1) == -1) {
      return false;
    }
  }
  return rank != kUnknown;
}

bool begin_varies(const Node& node) {
  return !follows_from_shapes(node.inputs[kBegin]) && sizes_are_free_of_begin(node);
}

Value checked_start(Value start, int axis, int64_t extent, int64_t size) {
  ir::check((start >= 0) & (start <= static_cast<double>(extent - size)), start,
            [=](const Dims& /*position*/, const std::string& value) {
              return text("begin[", axis, "] is ", value, ", but a slice of size ", size, " in a dimension of ", extent,
                          " must begin in [0, ", extent - size, "].");
            });
  return start;
}

Values lower_slice(LowerContext& c) {
  Value x = c.input(0);
  bool varies = begin_varies(c.node());
  Dims begin = varies ? Dims() : c.ints(kBegin);
  if (varies && c.input(kBegin).dims() != Dims{x.rank()}) {
    invalid("begin must have shape [", x.rank(), "], but has shape ", c.input(kBegin).dims(), ".");
  }
  Window window;
  for (int axis = 0; axis < x.rank(); ++axis) {
    std::optional<int64_t> start = varies ? built_int(c.node().inputs[kBegin], axis) : begin[axis];
    WindowAxis range = {.start = start.value_or(0), .size = c.output_dims(0)[axis]};
    if (!start) {
      range.varying_start = checked_start(element_at(c.input(kBegin), axis), axis, x.dim(axis), range.size);
    }
    window.push_back(range);
  }
  return {read_window(x, window)};
}

Tensors slice_kernel(KernelContext& c) {
  const Tensor& x = c.input(0);
  Window window;
  for (int axis = 0; axis < x.rank(); ++axis) {
    int64_t start = c.input(kBegin).int_at(axis);
    window.push_back({start, slice_extent(axis, x.dims()[axis], start, c.input(kSize).int_at(axis))});
  }
  return {copy_window(x, window)};
}

// StridedSliceGrad rather than Pad, whose plans would be specialised on the start.
Gradients slice_gradient(GradContext& c) {
  Output begin = c.input(kBegin);
  DType dtype = begin.dtype();
  Output end = begin + shape_of(c.output(0), dtype);
  return {make("StridedSliceGrad", {shape_of(c.input(0), dtype), begin, end,
                                    make("Fill", {shape_of(begin), int_scalar(1, dtype)}), c.grad(0)})};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Slice",
      .schema = "(input: T, begin: static Index, size: static Index) -> (output: T) where T: any, Index: index",
      .shape = slice_shape,
      .gradient = slice_gradient,
      .lower = lower_slice,
      .kernel = slice_kernel,
      .prefers_kernel =
          [](const Node& node) { return !follows_from_shapes(node.inputs[kBegin]) && !sizes_are_free_of_begin(node); },
      .can_vary = [](const Node& node, int input) { return input == kBegin && begin_varies(node); },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
