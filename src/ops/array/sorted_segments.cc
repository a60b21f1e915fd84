// Reductions of runs of rows with one id: of all rows in turn (Segment*), or of the listed ones (SparseSegment*).
#include <numeric>

#include "ops/array/array_rules.h"
#include "ops/array/segment_kernel.h"

namespace graphmill::ops {
namespace {

using enum SegmentReduction;

constexpr int kSegmentCount = 3;  // The input that the sparse ops may have, and their gradient ops do.

// Checks the ids, and returns the number of segments that they need.
int64_t count_segments(const Dims& ids) {
  for (size_t i = 0; i < ids.size(); ++i) {
    if (ids[i] < 0) {
      invalid("segment ids must not be negative, but segment_ids[", i, "] is ", ids[i], ".");
    }
    if (i > 0 && ids[i] < ids[i - 1]) {
      invalid("segment ids must be sorted, but segment_ids[", i, "] is ", ids[i], " after ", ids[i - 1],
              "; the unsorted_segment functions take any order.");
    }
  }
  return ids.empty() ? 0 : add_extents(ids.back(), 1);
}

void segment_shape(ShapeContext& c) {
  c.require_rank(1, 1);
  if (!is_building(c)) {  // As in TensorFlow.
    shape_after_prefix(c, 0, 1);
  }
  c.output(0) = joined_shapes({kUnknown}, shape_from(c.require_min_rank(0, 1), 1));
}

Tensors segment_kernel(KernelContext& c, SegmentReduction reduction) {
  Dims ids = c.input(1).to_ints();
  Dims rows(ids.size());
  std::iota(rows.begin(), rows.end(), 0);
  return {reduce_segments(reduction, c.input(0), rows, ids, count_segments(ids))};
}

// The gradient of the unsorted op that has the same values wherever a segment has rows.
Gradients gradient_as_unsorted(GradContext& c, std::string_view type) {
  const Node& twin = make_node(type, {c.input(0), c.input(1), extent_of(c.output(0), 0)});
  GradContext twin_context(twin, {c.grad(0)}, {true, false, false});
  return {twin.def->gradient(twin_context)[0]};
}

Gradients segment_gradient(GradContext& c, SegmentReduction reduction) {
  Output ids = c.input(1);
  switch (reduction) {
    case kProduct: return gradient_as_unsorted(c, "UnsortedSegmentProd");
    case kMin: return gradient_as_unsorted(c, "UnsortedSegmentMin");
    case kMax: return gradient_as_unsorted(c, "UnsortedSegmentMax");
    case kSum: return {make("Gather", {c.grad(0), ids})};
    default: break;
  }
  Output counts = make("Gather", {make("SegmentSum", {ones_like(c.input(0)), ids}), ids});
  return {make("Gather", {c.grad(0), ids}) / counts};
}

OpDef segment_op(std::string name, SegmentReduction reduction) {
  return {
      .name = std::move(name),
      .schema = text("(data: T, segment_ids: Tindices) -> (output: T) where T: ",
                     reduction == kMin || reduction == kMax ? "real" : "number", ", Tindices: index"),
      .shape = segment_shape,
      .gradient = [reduction](GradContext& c) { return segment_gradient(c, reduction); },
      .kernel = [reduction](KernelContext& c) { return segment_kernel(c, reduction); },
  };
}

void sparse_segment_shape(ShapeContext& c) {
  c.require_rank(1, 1);
  c.require_rank(2, 1);
  c.require_same(1, 2);
  std::optional<int64_t> count;
  if (c.input_count() > kSegmentCount) {
    c.require_rank(kSegmentCount, 0);
    count = c.int_scalar(kSegmentCount);
  }
  if (count && *count < 0) {
    invalid(c.input_name(kSegmentCount), " must not be negative, but is ", *count, ".");
  }
  c.output(0) = joined_shapes({count.value_or(kUnknown)}, shape_from(c.require_min_rank(0, 1), 1));
}

Tensors sparse_segment_kernel(KernelContext& c, SegmentReduction reduction) {
  int64_t row_count = c.input(0).dims()[0];
  Dims rows = c.input(1).to_ints();
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < 0 || rows[i] >= row_count) {
      invalid("indices[", i, "] = ", rows[i], " is not in [0, ", row_count, ").");
    }
  }
  Dims ids = c.input(2).to_ints();
  int64_t needed = count_segments(ids);
  int64_t count = c.input_count() > kSegmentCount ? c.input(kSegmentCount).int_at(0) : needed;
  if (count < needed) {
    invalid("the segment id ", needed - 1, " is not below num_segments, which is ", count, ".");
  }
  return {reduce_segments(reduction, c.input(0), rows, ids, count)};
}

// Each listed row gets its segment's gradient, divided as the segment's sum was.
Values lower_sparse_segment_grad(LowerContext& c, SegmentReduction reduction) {
  Value gradient = c.input(0);
  Value ids = c.input(2);
  ir::Builder& builder = c.builder();
  Value counts = ir::scatter(Combiner::kAdd, builder.full(DType::kInt64, {gradient.dim(0)}, 0), ids,
                             builder.full(DType::kInt64, {}, 1));
  Value divisors = ir::cast(ir::gather(counts, ids), gradient.dtype());
  divisors = ir::reshape(divisors, with_extent(Dims(gradient.rank(), 1), 0, ids.size()));
  Value shares = ir::gather(gradient, ids) / (reduction == kSqrtN ? ir::sqrt(divisors) : divisors);
  return {ir::scatter(Combiner::kAdd, zeros_of(gradient, c.output_dims(0)), c.input(1), shares)};
}

Output linear_in(GradContext& c, const std::string& type) {
  return make(type, {c.grad(0), c.input(1), c.input(2), extent_of(c.input(0), 0)});
}

void add_sparse_segment_ops(OpRegistry& ops, const std::string& name, SegmentReduction reduction) {
  std::string inputs = "T, indices: Tidx, segment_ids: int32";
  std::string outputs =
      text(") -> (output: T) where T: ", reduction == kSum ? "real" : "floating", ", Tidx: index = int32");
  OpDef def = {
      .name = name,
      .schema = text("(data: ", inputs, outputs),
      .shape = sparse_segment_shape,
      .gradient = [name, reduction](GradContext& c) -> Gradients {
        if (reduction != kSum) {
          return {linear_in(c, name + "Grad")};
        }
        Output shares = make("Gather", {c.grad(0), c.input(2)});
        return {make("UnsortedSegmentSum", {shares, c.input(1), extent_of(c.input(0), 0)})};
      },
      .kernel = [reduction](KernelContext& c) { return sparse_segment_kernel(c, reduction); },
  };
  ops.add(def);
  def.name = name + "WithNumSegments";
  def.schema = text("(data: ", inputs, ", num_segments: Tnumsegments", outputs, ", Tnumsegments: index = int32");
  ops.add(def);
  if (reduction != kSum) {
    ops.add({
        .name = name + "Grad",
        .schema = text("(grad: ", inputs, ", output_dim0: static int32", outputs),
        .shape = sparse_segment_shape,
        .gradient = [name](GradContext& c) -> Gradients { return {linear_in(c, name + "WithNumSegments")}; },
        .lower = [reduction](LowerContext& c) { return lower_sparse_segment_grad(c, reduction); },
    });
  }
}

void add_ops(OpRegistry& ops) {
  ops.add(segment_op("SegmentSum", kSum));
  ops.add(segment_op("SegmentMean", kMean));
  ops.add(segment_op("SegmentProd", kProduct));
  ops.add(segment_op("SegmentMin", kMin));
  ops.add(segment_op("SegmentMax", kMax));
  add_sparse_segment_ops(ops, "SparseSegmentSum", kSum);
  add_sparse_segment_ops(ops, "SparseSegmentMean", kMean);
  add_sparse_segment_ops(ops, "SparseSegmentSqrtN", kSqrtN);
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
