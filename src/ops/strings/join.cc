// Joining strings: across tensors, along axes and by segment.
#include <algorithm>

#include "ir/layout.h"
#include "ops/array/array_rules.h"
#include "ops/strings/elements.h"

namespace graphmill::ops {
namespace {

void join_shape(ShapeContext& c) {
  std::optional<Shape> shape;
  bool has_unknown_rank = false;
  for (int i = 0; i < c.input_count(); ++i) {
    has_unknown_rank = has_unknown_rank || !c.input(i).has_rank();
    if (c.input(i).rank() > 0) {
      shape = require_compatible(c.input(i), shape.value_or(Shape::unknown()),
                                 "the inputs that are not scalars must have one shape");
    }
  }
  c.output(0) = shape.value_or(has_unknown_rank ? Shape::unknown() : Shape());
}

Tensors join_kernel(KernelContext& c) {
  Dims dims;
  for (int i = 0; i < c.input_count() && dims.empty(); ++i) {
    dims = c.input(i).dims();
  }
  Tensor result(DType::kString, dims);
  const std::string& separator = c.attr("separator").as_string();
  for (int64_t offset = 0; offset < result.size(); ++offset) {
    result.set_string(offset, join_pieces(c.input_count(), separator, [&](int64_t i) {
                        const Tensor& input = c.input(static_cast<int>(i));
                        return input.string_at(input.rank() == 0 ? 0 : offset);
                      }));
  }
  return {result};
}

struct Reduction {
  Dims kept_axes;
  Dims joined_axes;  // The first that the user names varies fastest, so it comes last here.
  Dims result_dims;
};

Reduction plan_reduction(const Dims& dims, const Dims& axes, bool keeps_dims) {
  Reduction plan;
  for (int64_t axis : axes) {
    axis = normalize_axis(axis, static_cast<int>(dims.size()));
    if (std::ranges::count(plan.joined_axes, axis) > 0) {
      invalid("axis ", axis, " is named twice in ", axes, ".");
    }
    plan.joined_axes.insert(plan.joined_axes.begin(), axis);
  }
  for (int64_t axis = 0; axis < std::ssize(dims); ++axis) {
    if (std::ranges::count(plan.joined_axes, axis) == 0) {
      plan.kept_axes.push_back(axis);
      plan.result_dims.push_back(dims[axis]);
    } else if (keeps_dims) {
      plan.result_dims.push_back(1);
    }
  }
  return plan;
}

// The offsets of the elements that lie along these axes, in row-major order.
Dims offsets_along(const Dims& dims, const Dims& axes) {
  Dims strides = ir::Layout::dense(dims).strides;
  Dims offsets = {0};
  for (int64_t axis : axes) {
    Dims finer;
    for (int64_t offset : offsets) {
      for (int64_t i = 0; i < dims[axis]; ++i) {
        finer.push_back(offset + i * strides[axis]);
      }
    }
    offsets = std::move(finer);
  }
  return offsets;
}

void reduce_join_shape(ShapeContext& c) {
  c.require_max_rank(1, 1);
  std::optional<Dims> axes = c.ints(1);
  bool keeps_dims = c.attr("keep_dims").as_bool();
  if (axes && c.input(0).has_rank()) {
    c.output(0) = plan_reduction(c.input(0).dims(), *axes, keeps_dims).result_dims;
  } else if (keeps_dims) {
    c.output(0) = Shape::unknown_of_rank(c.input(0).rank());
  }
}

Tensors reduce_join_kernel(KernelContext& c) {
  const Tensor& input = c.input(0);
  Reduction plan = plan_reduction(input.dims(), c.input(1).to_ints(), c.attr("keep_dims").as_bool());
  Tensor result(DType::kString, plan.result_dims);
  if (input.size() == 0) {
    return {result};
  }
  Dims starts = offsets_along(input.dims(), plan.kept_axes);
  Dims steps = offsets_along(input.dims(), plan.joined_axes);
  const std::string& separator = c.attr("separator").as_string();
  for (int64_t i = 0; i < result.size(); ++i) {
    result.set_string(i, join_pieces(std::ssize(steps), separator,
                                     [&](int64_t step) { return input.string_at(starts[i] + steps[step]); }));
  }
  return {result};
}

void segment_join_shape(ShapeContext& c) {
  c.require_rank(2, 0);
  std::optional<int64_t> count = c.int_scalar(2);
  if (count && *count < 0) {
    invalid("num_segments must not be negative, but is ", *count, ".");
  }
  c.output(0) = joined_shapes({count.value_or(kUnknown)}, shape_after_prefix(c, 0, 1));
}

Tensors segment_join_kernel(KernelContext& c) {
  const Tensor& input = c.input(0);
  Dims row_dims = dims_from(input.dims(), c.input(1).rank());
  Tensor result(DType::kString, with_new_axis(row_dims, 0, c.input(2).int_at(0)));
  require_memory(byte_count(DType::kUInt8, {result.dims()[0], sizeof(Dims)}));
  std::vector<Dims> members(result.dims()[0]);
  for (int64_t row = 0; row < c.input(1).size(); ++row) {
    int64_t segment = c.input(1).int_at(row);
    if (segment < 0 || segment >= std::ssize(members)) {
      invalid("segment_ids holds ", segment, ", which is not in [0, ", members.size(), ").");
    }
    members[segment].push_back(row);
  }
  int64_t width = element_count(row_dims);
  const std::string& separator = c.attr("separator").as_string();
  for (int64_t i = 0; i < result.size(); ++i) {
    const Dims& rows = members[i / width];
    result.set_string(i, join_pieces(std::ssize(rows), separator,
                                     [&](int64_t row) { return input.string_at(rows[row] * width + i % width); }));
  }
  return {result};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "StringJoin",
      .schema = "(inputs: N * string; separator: string = '') -> (output: string)",
      .shape = join_shape,
      .gradient = no_gradient,
      .kernel = join_kernel,
  });
  ops.add({
      .name = "ReduceJoin",
      .schema = "(inputs: string, reduction_indices: int32; keep_dims: bool = false, separator: string = '') -> "
                "(output: string)",
      .shape = reduce_join_shape,
      .gradient = no_gradient,
      .kernel = reduce_join_kernel,
  });
  ops.add({
      .name = "UnsortedSegmentJoin",
      .schema = "(inputs: string, segment_ids: Tindices, num_segments: Tnumsegments; separator: string = '') -> "
                "(output: string) where Tindices: index, Tnumsegments: index = int32",
      .shape = segment_join_shape,
      .gradient = no_gradient,
      .kernel = segment_join_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
