// Ops that join tensors along an axis, and cut one into pieces.
#include <algorithm>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

// Where a concatenation's arguments are: Concat takes its axis first and ConcatV2 last.
struct ConcatInputs {
  explicit ConcatInputs(const Node& node)
      : count(static_cast<int>(node.inputs.size()) - 1),
        first(node.type == "Concat" ? 1 : 0),
        axis(node.type == "Concat" ? 0 : count) {}
  int count;
  int first;
  int axis;
};

void concat_ints(ShapeContext& c, const ConcatInputs& inputs) {
  PartialInts all;
  for (int i = 0; i < inputs.count; ++i) {
    std::optional<PartialInts> values = held_ints(c, inputs.first + i);
    if (!values) {
      return;
    }
    all.insert(all.end(), values->begin(), values->end());
  }
  c.set_ints(0, std::move(all));
}

int common_rank(const ShapeContext& c, const ConcatInputs& inputs) {
  int rank = kUnknown;
  for (int i = 0; i < inputs.count; ++i) {
    const Shape& shape = c.input(inputs.first + i);
    if (shape.rank() == 0) {
      invalid("values[", i, "] is a scalar, which has no axis to join along; tf.stack joins scalars.");
    }
    if (!merge_extents(rank, shape.rank())) {
      invalid("all values must have the same rank, but values[", i, "] has shape ", shape, " and those before it have ",
              rank, " dimensions.");
    }
    rank = std::max(rank, shape.rank());
  }
  return rank;
}

void concat_shape(ShapeContext& c) {
  ConcatInputs inputs(c.node());
  c.require_rank(inputs.axis, 0);
  int rank = common_rank(c, inputs);
  std::optional<int64_t> given_axis = c.int_scalar(inputs.axis);
  c.output(0) = Shape::unknown_of_rank(rank);
  if (rank == kUnknown || !given_axis) {
    return;
  }
  int axis = normalize_axis(*given_axis, rank);
  int64_t total = 0;
  for (int i = 0; i < inputs.count; ++i) {
    Shape shape = c.require_rank(inputs.first + i, rank);
    std::optional<Shape> merged = merge_shapes(c.output(0), with_extent(shape.dims(), axis, kUnknown));
    if (!merged) {
      invalid("all dimensions but that of axis ", axis, " must match, but values[", i, "] has shape ", shape,
              " and those before it ", c.output(0), ".");
    }
    c.output(0) = *merged;
    total = add_extents(total, shape[axis]);
  }
  c.output(0) = with_extent(c.output(0).dims(), axis, total);
  concat_ints(c, inputs);
}

Outputs split_like(Output whole, const Outputs& pieces, Output axis) {
  std::optional<int64_t> known_axis = built_int(axis);
  Outputs sizes;
  for (Output piece : pieces) {
    sizes.push_back(known_axis ? extent_of(piece, *known_axis)
                               : make("Gather", {shape_of(piece), binary("FloorMod", axis, rank_of(piece))}));
  }
  return make_node("SplitV", {whole, extents_vector(sizes), axis}, {{"num_split", static_cast<int>(pieces.size())}})
      .all_outputs();
}

// Each piece gets those of the rows that lie in it.
Gradients split_sparse_rows(const Gradient& rows, const Outputs& pieces) {
  Gradients gradients;
  Output begin = int_scalar(0, rows.indices.dtype());
  for (Output piece : pieces) {
    Output end = begin + cast(extent_of(piece, 0), begin.dtype());
    Output is_inside = make("LogicalAnd", {rows.indices >= begin, rows.indices < end});
    Output chosen = reshape(make("Where", {is_inside}), int_vector({-1}));
    gradients.emplace_back(make("Gather", {rows.values, chosen}), make("Gather", {rows.indices, chosen}) - begin,
                           shape_of(piece));
    begin = end;
  }
  return gradients;
}

// A sparse gradient stays sparse, because optimizers treat the rows that it leaves out differently from zeros.
Gradients piece_gradients(GradContext& c, const Outputs& pieces, Output axis) {
  const Gradient& whole = c.raw_grad(0);
  std::optional<int64_t> known_axis = built_int(axis);
  const Shape& shape = c.output(0).shape();
  if (!whole.is_sparse() || !known_axis || !shape.has_rank()) {
    Outputs parts = split_like(c.grad(0), pieces, axis);
    return {parts.begin(), parts.end()};
  }
  if (normalize_axis(*known_axis, shape.rank()) == 0) {
    return split_sparse_rows(whole, pieces);
  }
  Gradients gradients;
  for (Output part : split_like(whole.values, pieces, axis)) {
    gradients.emplace_back(part, whole.indices, shape_of(pieces[gradients.size()]));
  }
  return gradients;
}

Gradients concat_gradient(GradContext& c) {
  ConcatInputs inputs(c.node());
  auto first = c.node().inputs.begin() + inputs.first;
  Gradients gradients = piece_gradients(c, {first, first + inputs.count}, cast(c.input(inputs.axis), DType::kInt32));
  gradients.insert(gradients.begin() + inputs.axis, Gradient());
  return gradients;
}

Values lower_concat(LowerContext& c) {
  ConcatInputs inputs(c.node());
  Values pieces = c.inputs(inputs.first, inputs.count);
  return {ir::concat(pieces, normalize_axis(c.int_scalar(inputs.axis), pieces[0].rank()))};
}

void concat_offset_shape(ShapeContext& c) {
  c.require_rank(0, 0);
  Shape each = {kUnknown};
  for (int i = 1; i < c.input_count(); ++i) {
    each = require_compatible(c.input(i), each, "all shapes must be vectors of one length");
  }
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = each;
  }
}

Values lower_concat_offset(LowerContext& c) {
  Dims offset(c.output_dims(0)[0], 0);
  int axis = normalize_axis(c.int_scalar(0), static_cast<int>(offset.size()));
  Dims first = c.ints(1);
  Values offsets;
  for (int i = 1; i < c.input_count(); ++i) {
    Dims shape = c.ints(i);
    if (with_extent(shape, axis, first[axis]) != first) {
      invalid("all dimensions but that of axis ", axis, " must match, but got ", first, " and ", shape, ".");
    }
    offsets.push_back(c.builder().ints(DType::kInt32, offset));
    offset[axis] += shape[axis];
  }
  return offsets;
}

// Gives every output the rank of the value, and returns the axis if both are known.
std::optional<int> split_axis(ShapeContext& c, int value_input, int axis_input) {
  Shape value = c.require_min_rank(value_input, 1);
  c.require_rank(axis_input, 0);
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = Shape::unknown_of_rank(value.rank());
  }
  std::optional<int64_t> axis = c.int_scalar(axis_input);
  return axis && value.has_rank() ? std::optional(normalize_axis(*axis, value.rank())) : std::nullopt;
}

void set_pieces(ShapeContext& c, int value_input, int axis, const Dims& sizes) {
  std::optional<PartialInts> values = held_ints(c, value_input);
  bool has_values = values && Shape(sizes).is_full();
  int64_t begin = 0;
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = with_extent(c.input(value_input).dims(), axis, sizes[i]);
    if (has_values) {
      c.set_ints(i, {values->begin() + begin, values->begin() + begin + sizes[i]});
      begin += sizes[i];
    }
  }
}

void split_shape(ShapeContext& c) {
  std::optional<int> axis = split_axis(c, 1, 0);
  if (!axis) {
    return;
  }
  int64_t extent = c.input(1)[*axis];
  if (extent != kUnknown && extent % c.output_count() != 0) {
    invalid("cannot split axis ", *axis, " of the shape ", c.input(1), " evenly: ", extent, " is not a multiple of ",
            c.output_count(), ".");
  }
  set_pieces(c, 1, *axis, Dims(c.output_count(), extent == kUnknown ? kUnknown : extent / c.output_count()));
}

// The sizes, with -1 replaced by what the others leave of `extent`.
Dims resolve_sizes(Dims sizes, int64_t extent) {
  int64_t given = 0;
  for (int64_t size : sizes) {
    if (size < -1) {
      invalid("a size must be -1 or at least 0, but the sizes are ", sizes, ".");
    }
    given = add_extents(given, std::max<int64_t>(size, 0));
  }
  int64_t open_count = std::count(sizes.begin(), sizes.end(), -1);
  if (open_count > 1) {
    invalid("only one size may be -1, but the sizes are ", sizes, ".");
  }
  if (extent != kUnknown) {
    if (open_count == 0 ? given != extent : given > extent) {
      invalid("the sizes ", sizes, " must add up to the dimension that is split, which is ", extent, ".");
    }
    std::replace(sizes.begin(), sizes.end(), int64_t{-1}, extent - given);
  }
  return sizes;
}

void split_v_shape(ShapeContext& c) {
  require_compatible(c.input(1), {c.output_count()}, "size_splits must hold one size for each piece");
  if (std::optional<int> axis = split_axis(c, 0, 2)) {
    std::optional<Dims> sizes = c.ints(1);
    set_pieces(c, 0, *axis, sizes ? resolve_sizes(*sizes, c.input(0)[*axis]) : Dims(c.output_count(), kUnknown));
  }
}

Output joined_gradients(GradContext& c, Output axis) {
  Outputs pieces;
  for (int i = 0; i < c.attr("num_split").as_int(); ++i) {
    pieces.push_back(c.grad(i));
  }
  if (pieces.size() == 1) {
    return pieces[0];
  }
  pieces.push_back(axis);
  return make("ConcatV2", pieces);
}

Values lower_pieces(LowerContext& c, Value x, int64_t given_axis) {
  int axis = normalize_axis(given_axis, x.rank());
  Values pieces;
  int64_t begin = 0;
  for (int i = 0; i < c.attr("num_split").as_int(); ++i) {
    pieces.push_back(ir::slice_axis(x, axis, begin, c.output_dims(i)[axis]));
    begin += c.output_dims(i)[axis];
  }
  return pieces;
}

void add_concats(OpRegistry& ops) {
  ops.add({
      .name = "ConcatV2",
      .schema = "(values: N * T, axis: static Tidx; N: int >= 2) -> (output: T) where T: any, Tidx: index = int32",
      .shape = concat_shape,
      .gradient = concat_gradient,
      .lower = lower_concat,
  });
  ops.add({
      .name = "Concat",
      .schema = "(concat_dim: static int32, values: N * T; N: int >= 2) -> (output: T) where T: any",
      .shape = concat_shape,
      .gradient = concat_gradient,
      .lower = lower_concat,
  });
  ops.add({
      .name = "ConcatOffset",
      .schema = "(concat_dim: static int32, shape: static N * int32; N: int >= 2) -> (offset: N * int32)",
      .shape = concat_offset_shape,
      .gradient = no_gradient,
      .lower = lower_concat_offset,
  });
}

void add_splits(OpRegistry& ops) {
  ops.add({
      .name = "Split",
      .schema = "(split_dim: static int32, value: T; num_split: int >= 1) -> (output: num_split * T) where T: any",
      .shape = split_shape,
      .gradient = [](GradContext& c) -> Gradients {
        return {{}, joined_gradients(c, c.input(0))};
      },
      .lower = [](LowerContext& c) { return lower_pieces(c, c.input(1), c.int_scalar(0)); },
  });
  ops.add({
      .name = "SplitV",
      .schema = "(value: T, size_splits: static Tlen, split_dim: static int32; num_split: int >= 1) "
                "-> (output: num_split * T) where T: any, Tlen: index = int64",
      .shape = split_v_shape,
      .gradient = [](GradContext& c) -> Gradients { return {joined_gradients(c, c.input(2))}; },
      .lower = [](LowerContext& c) { return lower_pieces(c, c.input(0), c.int_scalar(2)); },
  });
}

const OpFamily kConcats(add_concats);
const OpFamily kSplits(add_splits);

}  // namespace
}  // namespace graphmill::ops
