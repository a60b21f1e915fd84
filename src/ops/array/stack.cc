// Ops that join tensors along a new axis, and take that axis apart again.
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

// Scalars make a shape, of which some may be known. Vectors make paddings and the like, which count only if whole.
void pack_ints(ShapeContext& c, int axis) {
  bool is_vector = c.output(0).rank() == 1;
  PartialInts all;
  for (int i = 0; i < c.input_count(); ++i) {
    std::optional<PartialInts> values = held_ints(c, i);
    if (values) {
      all.insert(all.end(), values->begin(), values->end());
    } else if (is_vector) {
      all.emplace_back();  // Declared without a shape, but a scalar like the others.
    } else {
      return;
    }
  }
  if (is_vector) {
    c.set_ints(0, std::move(all));
    return;
  }
  Dims rows = c.output(0).dims();
  Dims whole(all.size());
  for (int64_t i = 0; i < std::ssize(all); ++i) {
    const std::optional<int64_t>& value = all[axis == 0 ? i : (i % rows[1]) * rows[0] + i / rows[1]];
    if (!value) {
      return;
    }
    whole[i] = *value;
  }
  c.set_constant(0, Tensor::of_ints(c.dtype(0), rows, whole));
}

void pack_shape(ShapeContext& c) {
  Shape each = c.input(0);
  for (int i = 1; i < c.input_count(); ++i) {
    std::optional<Shape> merged = merge_shapes(each, c.input(i));
    if (!merged) {
      invalid("all values must have the same shape, but values[", i, "] has shape ", c.input(i),
              " and those before it ", each, ".");
    }
    each = *merged;
  }
  if (each.has_rank()) {
    int axis = normalize_axis(c.attr("axis").as_int(), each.rank() + 1);
    c.output(0) = with_new_axis(each.dims(), axis, c.input_count());
    pack_ints(c, axis);
  }
}

Values lower_pack(LowerContext& c) {
  const Dims& dims = c.output_dims(0);
  int axis = normalize_axis(c.attr("axis").as_int(), static_cast<int>(dims.size()));
  Dims piece_dims = with_extent(dims, axis, 1);
  Values pieces;
  for (int i = 0; i < c.input_count(); ++i) {
    pieces.push_back(ir::reshape(c.input(i), piece_dims));
  }
  return {ir::concat(pieces, axis)};
}

void unpack_shape(ShapeContext& c) {
  Shape input = c.require_min_rank(0, 1);
  if (!input.has_rank()) {
    return;
  }
  int axis = normalize_axis(c.attr("axis").as_int(), input.rank());
  if (!merge_extents(input[axis], c.output_count())) {
    invalid("num is ", c.output_count(), ", but axis ", axis, " of the shape ", input, " has ", input[axis], ".");
  }
  Dims dims = input.dims();
  dims.erase(dims.begin() + axis);
  std::optional<PartialInts> values = held_ints(c, 0);
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = dims;
    if (values) {
      c.set_ints(i, {(*values)[i]});
    }
  }
}

Values lower_unpack(LowerContext& c) {
  Value x = c.input(0);
  int axis = normalize_axis(c.attr("axis").as_int(), x.rank());
  Values pieces;
  for (int i = 0, count = static_cast<int>(x.dim(axis)); i < count; ++i) {
    pieces.push_back(ir::reshape(ir::slice_axis(x, axis, i, 1), c.output_dims(i)));
  }
  return pieces;
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Pack",
      .schema = "(values: N * T; axis: int = 0) -> (output: T) where T: any",
      .shape = pack_shape,
      .gradient = [](GradContext& c) -> Gradients {
        Outputs pieces =
            make_node("Unpack", {c.grad(0)}, {{"num", c.input_count()}, {"axis", c.attr("axis")}}).all_outputs();
        return {pieces.begin(), pieces.end()};
      },
      .lower = lower_pack,
  });
  ops.add({
      .name = "Unpack",
      .schema = "(value: T; num: int >= 0, axis: int = 0) -> (output: num * T) where T: any",
      .shape = unpack_shape,
      .gradient = [](GradContext& c) -> Gradients {
        Outputs pieces;
        for (int i = 0; i < c.attr("num").as_int(); ++i) {
          pieces.push_back(c.grad(i));
        }
        return {make("Pack", pieces, {{"axis", c.attr("axis")}})};
      },
      .lower = lower_unpack,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
