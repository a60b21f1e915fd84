// Ops that reverse or rotate the elements along axes.
#include <algorithm>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

// The step with which to walk each axis: -1 for the listed ones.
Dims reversing_steps(const Dims& axes, int rank) {
  Dims steps(rank, 1);
  for (int64_t axis : axes) {
    int64_t& step = steps[normalize_axis(axis, rank)];
    if (step < 0) {
      invalid("axis ", axis, " is listed twice in ", axes, ".");
    }
    step = -1;
  }
  return steps;
}

void reverse_shape(ShapeContext& c) {
  c.require_rank(1, 1);
  c.output(0) = c.input(0);
  std::optional<Dims> axes = c.ints(1);
  if (!axes || !c.input(0).has_rank()) {
    return;
  }
  Dims steps = reversing_steps(*axes, c.input(0).rank());
  if (std::optional<PartialInts> values = held_ints(c, 0)) {
    if (steps == Dims{-1}) {
      std::reverse(values->begin(), values->end());
    }
    c.set_ints(0, std::move(*values));
  }
}

Values reversed(Value x, const Dims& steps) {
  Dims begin;
  for (int axis = 0; axis < x.rank(); ++axis) {
    begin.push_back(steps[axis] < 0 ? x.dim(axis) - 1 : 0);
  }
  return {ir::slice(x, begin, x.dims(), steps)};
}

// The first Reverse takes a flag for each axis.
void flagged_reverse_shape(ShapeContext& c) {
  int64_t flags = c.require_rank(1, 1)[0];
  c.output(0) = c.input(0);
  if (!merge_extents(flags, c.input(0).rank())) {
    invalid("dims has ", flags, " flags, but the tensor has ", c.input(0).rank(), " axes; each needs one.");
  }
}

Values lower_flagged_reverse(LowerContext& c) {
  Dims steps;
  for (int64_t flag : c.ints(1)) {
    steps.push_back(flag != 0 ? -1 : 1);
  }
  return reversed(c.input(0), steps);
}

void reverse_sequence_shape(ShapeContext& c) {
  Shape lengths = c.require_rank(1, 1);
  Shape input = c.require_min_rank(0, 2);
  c.output(0) = input;
  if (!input.has_rank()) {
    return;
  }
  int batch_axis = normalize_axis(c.attr("batch_dim").as_int(), input.rank());
  if (batch_axis == normalize_axis(c.attr("seq_dim").as_int(), input.rank())) {
    invalid("the batch axis and the sequence axis must differ, but both are ", batch_axis, ".");
  }
  lengths = require_compatible(lengths, {input[batch_axis]}, "seq_lengths must hold a length for each batch entry");
  c.output(0) = with_extent(input.dims(), batch_axis, lengths[0]);
}

// Sees the input as [outer, first, middle, second, inner], where first and second are the batch and sequence axes in
// their own order. One gather over the three in the middle then needs no transpose.
Values lower_reverse_sequence(LowerContext& c) {
  Value x = c.input(0);
  Dims dims = x.dims();
  int batch_axis = normalize_axis(c.attr("batch_dim").as_int(), x.rank());
  int time_axis = normalize_axis(c.attr("seq_dim").as_int(), x.rank());
  int first = std::min(batch_axis, time_axis);
  int second = std::max(batch_axis, time_axis);
  Dims span = {dims[first], element_count(dims_between(dims, first + 1, second)), dims[second]};
  bool is_time_major = time_axis == first;

  check_indices(c.input(1), dims[time_axis] + 1, "seq_lengths");
  Value lengths =
      ir::reshape(ir::cast(c.input(1), DType::kInt64), with_extent({1, 1, 1}, is_time_major ? 2 : 0, dims[batch_axis]));
  Value time = ir::reshape(c.builder().iota(DType::kInt64, dims[time_axis]),
                           with_extent({1, 1, 1}, is_time_major ? 0 : 2, dims[time_axis]));
  Value move = ir::select(time < lengths, lengths - 1 - time - time, 0);
  Value places = ir::reshape(c.builder().iota(DType::kInt64, element_count(span)), span);
  Value sources = places + move * static_cast<double>(is_time_major ? span[1] * span[2] : 1);
  Value rows = ir::reshape(x, {element_count(dims_between(dims, 0, first)), element_count(span),
                               element_count(dims_from(dims, second + 1))});
  return {ir::reshape(ir::gather(rows, sources, 1), dims)};
}

void roll_shape(ShapeContext& c) {
  c.output(0) = c.require_min_rank(0, 1);
  c.require_max_rank(1, 1);
  c.require_max_rank(2, 1);
  c.require_same(1, 2);
}

bool shift_varies(const Node& node) { return !follows_from_shapes(node.inputs[1]); }

Value rolled(Value x, int axis, int64_t shift) {
  int64_t extent = x.dim(axis);
  int64_t wrapped = (shift % extent + extent) % extent;
  return ir::concat({ir::slice_axis(x, axis, extent - wrapped, wrapped), ir::slice_axis(x, axis, 0, extent - wrapped)},
                    axis);
}

Value rolled(Value x, int axis, Value shift) {
  auto extent = static_cast<double>(x.dim(axis));
  Value sources = x.builder->iota(DType::kInt64, x.dim(axis)) - ir::map(Opcode::kFloorMod, shift, extent);
  return ir::gather(x, ir::select(sources < 0, sources + extent, sources), axis);
}

Values lower_roll(LowerContext& c) {
  Value x = c.input(0);
  require_compatible(c.input(1).dims(), c.input(2).dims(), "shift must have the shape of axis");
  bool varies = shift_varies(c.node());
  Dims axes = c.ints(2);
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    int axis = normalize_axis(axes[i], x.rank());
    if (x.size() > 0) {
      x = varies ? rolled(x, axis, element_at(c.input(1), i)) : rolled(x, axis, c.ints(1)[i]);
    }
  }
  return {x};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "ReverseV2",
      .schema = "(tensor: T, axis: static Tidx) -> (output: T) where Tidx: index = int32, T: any",
      .shape = reverse_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {make("ReverseV2", {c.grad(0), c.input(1)})};
      },
      .lower = [](LowerContext& c) { return reversed(c.input(0), reversing_steps(c.ints(1), c.input(0).rank())); },
  });
  ops.add({
      .name = "Reverse",
      .schema = "(tensor: T, dims: static bool) -> (output: T) where T: any",
      .shape = flagged_reverse_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {make("Reverse", {c.grad(0), c.input(1)})};
      },
      .lower = lower_flagged_reverse,
  });
  ops.add({
      .name = "ReverseSequence",
      .schema = "(input: T, seq_lengths: Tlen; seq_dim: int, batch_dim: int = 0) -> (output: T) "
                "where T: any, Tlen: index = int64",
      .shape = reverse_sequence_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {make("ReverseSequence", {c.grad(0), c.input(1)},
                     {{"seq_dim", c.attr("seq_dim")}, {"batch_dim", c.attr("batch_dim")}})};
      },
      .lower = lower_reverse_sequence,
  });
  ops.add({
      .name = "Roll",
      .schema = "(input: T, shift: static Tshift, axis: static Taxis) -> (output: T) "
                "where T: any, Tshift: index, Taxis: index",
      .shape = roll_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {make("Roll", {c.grad(0), -c.input(1), c.input(2)})};
      },
      .lower = lower_roll,
      .can_vary = [](const Node& node, int input) { return input == 1 && shift_varies(node); },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
