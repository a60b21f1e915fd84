// Ops that surround a tensor with a constant or with its mirror image.
#include <algorithm>

#include "ops/array/paddings.h"

namespace graphmill::ops {
namespace {

Shape padded_input(const ShapeContext& c) {
  return c.input(0).has_rank() ? c.input(0) : Shape::unknown_of_rank(c.require_rank(1, 2)[0]);
}

void pad_shape(ShapeContext& c) {
  if (c.input_count() > 2) {
    c.require_rank(2, 0);
  }
  Shape input = padded_input(c);
  if (!input.has_rank()) {
    return;
  }
  Margins margins = known_margins(c, 1, input.rank());
  Dims dims;
  for (int axis = 0; axis < input.rank(); ++axis) {
    dims.push_back(add_extents(input[axis], margins.total(axis)));
  }
  c.output(0) = dims;
}

Gradients pad_gradient(GradContext& c) {
  Output paddings = c.input(1);
  std::optional<Dims> pairs = built_ints(paddings);
  Output before = pairs ? int_vector(Margins::of_pairs(*pairs).before, paddings.dtype())
                        : make("GatherV2", {paddings, int_scalar(0), int_scalar(1)});
  return {make("Slice", {c.grad(0), before, shape_of(c.input(0), paddings.dtype())})};
}

Values lower_pad(LowerContext& c) {
  Margins margins = Margins::of_pairs(c.ints(1));
  return {pad(c.input(0), margins.before, margins.after, c.input_count() > 2 ? c.input(2) : zeros_of(c.input(0), {}))};
}

// How many elements at each edge the mirror image leaves out.
int64_t skipped_edge(const AttrValue& mode) { return mode.as_string() == "REFLECT" ? 1 : 0; }

void check_mirror_fits(const AttrValue& mode, const Dims& dims, const Margins& margins) {
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    int64_t widest = std::max(margins.before[axis], margins.after[axis]);
    int64_t room = std::max<int64_t>(dims[axis] - skipped_edge(mode), 0);
    if (widest > room) {
      invalid("in ", mode.as_string(), " mode a dimension of ", dims[axis], " can be padded by at most ", room,
              ", but paddings holds ", widest, " for axis ", axis, ".");
    }
  }
}

Value mirrored(Value x, int axis, int64_t begin, int64_t size) {
  Dims origin(x.rank(), 0);
  return ir::slice(x, with_extent(origin, axis, begin + size - 1), with_extent(x.dims(), axis, size),
                   with_extent(Dims(x.rank(), 1), axis, -1));
}

Values lower_mirror_pad(LowerContext& c) {
  return {mirror_pad(c.input(0), Margins::of_pairs(c.ints(1)), c.attr("mode"))};
}

void mirror_pad_grad_shape(ShapeContext& c) {
  Shape input = padded_input(c);
  if (!input.has_rank()) {
    return;
  }
  Margins margins = known_margins(c, 1, input.rank());
  Dims dims;
  for (int axis = 0; axis < input.rank(); ++axis) {
    bool is_known = input[axis] != kUnknown && margins.total(axis) != kUnknown;
    if (is_known && margins.total(axis) > input[axis]) {
      invalid("cannot take ", margins.total(axis), " elements of padding from a dimension of ", input[axis], ".");
    }
    dims.push_back(is_known ? input[axis] - margins.total(axis) : kUnknown);
  }
  c.output(0) = dims;
}

// `x` with `piece` added to it, from `begin` along the axis.
Value added_at(Value x, Value piece, int axis, int64_t begin) {
  if (piece.size() == 0) {
    return x;
  }
  ir::Layout window = ir::Layout::dense(x.dims()).sliced(with_extent(Dims(x.rank(), 0), axis, begin), piece.dims());
  return ir::overwrite(x, ir::slice_axis(x, axis, begin, piece.dim(axis)) + piece, window);
}

Values lower_mirror_pad_grad(LowerContext& c) {
  Value x = c.input(0);
  Margins margins = Margins::of_pairs(c.ints(1));
  check_mirror_fits(c.attr("mode"), c.output_dims(0), margins);
  int64_t edge = skipped_edge(c.attr("mode"));
  for (int axis = 0; axis < x.rank(); ++axis) {
    int64_t before = margins.before[axis];
    int64_t after = margins.after[axis];
    int64_t extent = c.output_dims(0)[axis];
    Value middle = added_at(ir::slice_axis(x, axis, before, extent), mirrored(x, axis, 0, before), axis, edge);
    x = added_at(middle, mirrored(x, axis, before + extent, after), axis, extent - edge - after);
  }
  return {x};
}

GradientRule mirror_gradient(const char* type) {
  return [type](GradContext& c) -> Gradients {
    return {make(type, {c.grad(0), c.input(1)}, {{"mode", c.attr("mode")}})};
  };
}

std::string schema_with(std::string_view more, std::string_view dtypes = "any") {
  return text("(input: T, paddings: static Tpaddings", more, ") -> (output: T) where T: ", dtypes,
              ", Tpaddings: index = int32");
}

void add_ops(OpRegistry& ops) {
  ops.add({.name = "Pad", .schema = schema_with(""), .shape = pad_shape, .gradient = pad_gradient, .lower = lower_pad});
  ops.add({
      .name = "PadV2",
      .schema = schema_with(", constant_values: T"),
      .shape = pad_shape,
      .gradient = pad_gradient,
      .lower = lower_pad,
  });
  const std::string_view mode = "; mode: {'REFLECT', 'SYMMETRIC'}";
  ops.add({
      .name = "MirrorPad",
      .schema = schema_with(mode),
      .shape = pad_shape,
      .gradient = mirror_gradient("MirrorPadGrad"),
      .lower = lower_mirror_pad,
  });
  ops.add({
      .name = "MirrorPadGrad",
      .schema = schema_with(mode, "number"),
      .shape = mirror_pad_grad_shape,
      .gradient = mirror_gradient("MirrorPad"),
      .lower = lower_mirror_pad_grad,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace

Value mirror_pad(Value x, const Margins& margins, const AttrValue& mode) {
  check_mirror_fits(mode, x.dims(), margins);
  int64_t edge = skipped_edge(mode);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (margins.total(axis) > 0) {
      int64_t after = margins.after[axis];
      x = ir::concat(
          {mirrored(x, axis, edge, margins.before[axis]), x, mirrored(x, axis, x.dim(axis) - edge - after, after)},
          axis);
    }
  }
  return x;
}

}  // namespace graphmill::ops
