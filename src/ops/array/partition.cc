// Ops that deal a tensor's slices out to several, and merge such slices again.
#include <algorithm>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

void partition_shape(ShapeContext& c) {
  Shape each = joined_shapes({kUnknown}, shape_after_prefix(c, 0, 1));
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = each;
  }
}

Tensors partition_kernel(KernelContext& c) {
  const Tensor& data = c.input(0);
  std::span<const int32_t> partitions = c.input(1).elements<const int32_t>();
  Dims counts(c.node().outputs.size(), 0);
  for (int64_t i = 0; i < std::ssize(partitions); ++i) {
    if (partitions[i] < 0 || partitions[i] >= std::ssize(counts)) {
      invalid("partitions", unravel(i, c.input(1).dims()), " = ", partitions[i], " is not in [0, ", counts.size(),
              ").");
    }
    ++counts[partitions[i]];
  }
  Dims slice_dims = dims_from(data.dims(), c.input(1).rank());
  int64_t slice_size = element_count(slice_dims);
  Tensors parts;
  for (int64_t count : counts) {
    parts.emplace_back(data.dtype(), joined({{count}, slice_dims}));
  }
  Dims filled(counts.size(), 0);
  for (int64_t i = 0; i < std::ssize(partitions); ++i) {
    parts[partitions[i]].copy_from(filled[partitions[i]]++ * slice_size, data, i * slice_size, slice_size);
  }
  return parts;
}

Gradients partition_gradient(GradContext& c) {
  Output partitions = c.input(1);
  Output places = reshape(range(int_scalar(0), size_of(partitions)), shape_of(partitions));
  Outputs inputs =
      make_node("DynamicPartition", {places, partitions}, {{"num_partitions", c.attr("num_partitions")}}).all_outputs();
  for (int i = 0; i < c.attr("num_partitions").as_int(); ++i) {
    inputs.push_back(c.grad(i));
  }
  return {reshape(make("DynamicStitch", inputs), shape_of(c.input(0)))};
}

// A stitch has `count` lists of indices as its first inputs, and then as many of data.
int list_count(const Node& node) { return static_cast<int>(node.inputs.size()) / 2; }

int64_t stitched_row_count(const std::vector<Dims>& index_lists) {
  int64_t count = 0;
  for (const Dims& indices : index_lists) {
    for (int64_t row : indices) {
      if (row < 0) {
        invalid("indices must not be negative, but hold ", row, ".");
      }
      count = std::max(count, row + 1);
    }
  }
  return count;
}

void stitch_ints(ShapeContext& c, const std::vector<Dims>& index_lists) {
  constexpr int64_t kLongestShapeVector = 256;
  if (c.output(0).rank() != 1 || c.output(0)[0] > kLongestShapeVector) {
    return;
  }
  int count = list_count(c.node());
  PartialInts merged(c.output(0)[0], 0);
  for (int i = 0; i < count; ++i) {
    std::optional<PartialInts> values = held_ints(c, count + i);
    for (size_t at = 0; at < index_lists[i].size(); ++at) {
      merged[index_lists[i][at]] = values && at < values->size() ? (*values)[at] : std::nullopt;
    }
  }
  c.set_ints(0, std::move(merged));
}

void stitch_shape(ShapeContext& c) {
  int count = list_count(c.node());
  Shape slice = Shape::unknown();
  std::vector<Dims> index_lists;
  for (int i = 0; i < count; ++i) {
    slice = require_compatible(shape_after_prefix(c, count + i, i), slice, "all data must have slices of one shape");
    if (std::optional<Dims> indices = c.ints(i)) {
      index_lists.push_back(std::move(*indices));
    }
  }
  bool is_known = std::ssize(index_lists) == count;
  c.output(0) = joined_shapes({is_known ? stitched_row_count(index_lists) : kUnknown}, slice);
  if (is_known) {
    stitch_ints(c, index_lists);
  }
}

Values lower_stitch(LowerContext& c) {
  int count = list_count(c.node());
  Value merged = zeros_of(c.input(count), c.output_dims(0));
  for (int i = 0; i < count; ++i) {
    merged = ir::scatter(Combiner::kReplace, merged, c.input(i), c.input(count + i));
  }
  return {merged};
}

Tensors stitch_kernel(KernelContext& c) {
  int count = list_count(c.node());
  std::vector<Dims> index_lists(count);
  for (int i = 0; i < count; ++i) {
    index_lists[i] = c.input(i).to_ints();
  }
  Dims slice_dims = dims_from(c.input(count).dims(), c.input(0).rank());
  int64_t slice_size = element_count(slice_dims);
  Tensor merged = Tensor::zeros(c.output_dtype(0), joined({{stitched_row_count(index_lists)}, slice_dims}));
  for (int i = 0; i < count; ++i) {
    for (int64_t at = 0; at < std::ssize(index_lists[i]); ++at) {
      merged.copy_from(index_lists[i][at] * slice_size, c.input(count + i), at * slice_size, slice_size);
    }
  }
  return {merged};
}

bool has_indices_from_data(const Node& node) {
  return !std::all_of(node.inputs.begin(), node.inputs.begin() + list_count(node), follows_from_shapes);
}

Gradients stitch_gradient(GradContext& c) {
  int count = list_count(c.node());
  Output merged = c.grad(0);
  Gradients gradients(count);
  for (int i = 0; i < count; ++i) {
    gradients.emplace_back(make("Gather", {merged, c.input(i)}));
  }
  return gradients;
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "DynamicPartition",
      .schema = "(data: T, partitions: int32; num_partitions: int >= 1) -> (outputs: num_partitions * T) where T: any",
      .shape = partition_shape,
      .gradient = partition_gradient,
      .kernel = partition_kernel,
  });
  for (const char* name : {"DynamicStitch", "ParallelDynamicStitch"}) {
    ops.add({
        .name = name,
        .schema = "(indices: static N * int32, data: N * T) -> (merged: T) where T: any",
        .shape = stitch_shape,
        .gradient = stitch_gradient,
        .lower = lower_stitch,
        .kernel = stitch_kernel,
        .prefers_kernel = has_indices_from_data,
    });
  }
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
