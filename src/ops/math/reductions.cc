// Sums, means, products and extremes over axes, and the positions of extremes.
#include <algorithm>
#include <numeric>

#include "ops/math/folding.h"
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

// Sorted, without repeats or negative ones.
Dims canonical_axes(Dims axes, int rank) {
  for (int64_t& axis : axes) {
    axis = normalize_axis(axis, rank);
  }
  std::sort(axes.begin(), axes.end());
  axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
  return axes;
}

void reduction_shape(ShapeContext& c) {
  const Shape& input = c.input(0);
  bool keep_dims = c.attr("keep_dims").as_bool();
  c.require_max_rank(1, 1);
  std::optional<Dims> given = c.ints(1);
  if (!given || !input.has_rank()) {
    c.output(0) = keep_dims ? Shape::unknown_of_rank(input.rank()) : Shape::unknown();
    return;
  }
  Dims axes = canonical_axes(*given, input.rank());
  Dims dims;
  for (int axis = 0; axis < input.rank(); ++axis) {
    if (!std::binary_search(axes.begin(), axes.end(), axis)) {
      dims.push_back(input[axis]);
    } else if (keep_dims) {
      dims.push_back(1);
    }
  }
  c.output(0) = dims;
}

// Also sees through the reduction of a known integer vector, such as the product of a shape.
ShapeRule folding_reduction(BinaryFold fold) {
  return [fold](ShapeContext& c) {
    reduction_shape(c);
    if (!is_integer(c.dtype(0)) || c.output(0).element_count() != 1) {
      return;
    }
    if (std::optional<Numbers> numbers = known_numbers(c, 0); numbers && !numbers->empty()) {
      set_numbers(c, {std::accumulate(numbers->begin() + 1, numbers->end(), numbers->front(), fold)});
    }
  };
}

Lowering lower_reduction(Combiner combiner) {
  return [combiner](LowerContext& c) -> Values {
    return {reduce(combiner, c.input(0), c.ints(1), c.attr("keep_dims").as_bool())};
  };
}

// TensorFlow 1.x passes over NaN, unless there is nothing to compare it with.
Lowering lower_extreme(Combiner combiner) {
  return [combiner](LowerContext& c) -> Values {
    Value x = c.input(0);
    if (is_floating(x.dtype()) && x.size() > element_count(c.output_dims(0))) {
      x = select(ir::equal(x, x), x, identity_of(combiner, c.builder(), x.dtype()));
    }
    return {reduce(combiner, x, c.ints(1), c.attr("keep_dims").as_bool())};
  };
}

Values lower_mean(LowerContext& c) {
  Value x = c.input(0);
  DType dtype = x.dtype();
  DType wide = ir::compute_dtype(dtype);
  // An integer total wraps in its own dtype, as TensorFlow's does. A 16-bit float's must not overflow.
  Value total = cast(sum(is_integer(dtype) ? x : cast(x, wide), c.ints(1), c.attr("keep_dims").as_bool()), wide);
  int64_t count = x.size() / std::max<int64_t>(total.size(), 1);
  if (is_integer(dtype)) {
    count = std::max<int64_t>(count, 1);
  }
  return {cast(total / static_cast<double>(count), dtype)};
}

// The axes of a reduction, if they and the input's rank are known.
std::optional<Dims> static_axes(const Node& reduction) {
  const Shape& input = reduction.inputs[0].shape();
  ShapeContext known(reduction, {&reduction.inputs[0].info(), &reduction.inputs[1].info()});
  std::optional<Dims> axes = known.ints(1);
  return axes && input.has_rank() ? std::optional(canonical_axes(*axes, input.rank())) : std::nullopt;
}

// The result's shape with the reduced axes kept. Only the shape of this sum is used, so it is never computed.
Output kept_shape(const GradContext& c) { return shape_of(sum(c.input(0), c.input(1), kKeepDims)); }

// Makes something of the result's shape broadcast against the input.
Output aligned(const GradContext& c, Output reduced) {
  if (c.attr("keep_dims").as_bool() || c.output(0).shape().rank() == 0) {
    return reduced;
  }
  std::optional<Dims> axes = static_axes(c.node());
  if (!axes) {
    return reshape(reduced, kept_shape(c));
  }
  for (int64_t axis : *axes) {
    reduced = expand_dims(reduced, axis);
  }
  return reduced;
}

Output spread(const GradContext& c, Output reduced) {
  return make("BroadcastTo", {aligned(c, reduced), shape_of(c.input(0))});
}

// How many elements go into each result.
Output reduced_count(const GradContext& c, DType dtype) {
  if (std::optional<Dims> axes = static_axes(c.node())) {
    Dims extents;
    for (int64_t axis : *axes) {
      extents.push_back(c.input(0).shape()[axis]);
    }
    if (int64_t count = Shape(extents).element_count(); count != kUnknown) {
      return scalar(dtype, static_cast<double>(std::max<int64_t>(count, 1)));
    }
  }
  Output count = size_of(c.input(0), DType::kInt64);
  if (c.output(0).shape().element_count() != 1) {
    count = binary("FloorDiv", count, binary("Maximum", size_of(c.output(0), DType::kInt64), 1));
  }
  return cast(count, dtype);
}

Gradients mean_gradient(GradContext& c) {
  Output dy = c.grad(0);
  DType wide = ir::compute_dtype(dy.dtype());
  Output share = binary(is_integer(wide) ? "Div" : "RealDiv", cast(dy, wide), reduced_count(c, wide));
  return {spread(c, cast(share, dy.dtype()))};
}

// Elements that tie for the extreme share its gradient.
Gradients extreme_gradient(GradContext& c) {
  Output dy = c.grad(0);
  Output is_extreme = cast(equal(c.input(0), aligned(c, c.output(0))), dy.dtype());
  return {is_extreme * binary("Div", aligned(c, dy), sum(is_extreme, c.input(1), kKeepDims))};
}

// For each element, the product of the others along an axis. It does not divide, so it is exact at zeros.
Output product_of_others(Output x, int64_t axis) {
  Output along = int_scalar(axis);
  return make("Cumprod", {x, along}, {{"exclusive", true}}) *
         make("Cumprod", {x, along}, {{"exclusive", true}, {"reverse", true}});
}

// The same over axes that only a run knows: they are moved to the front and joined into one.
Output product_of_others_anywhere(const GradContext& c, Output x) {
  Output is_reduced = cast(binary("NotEqual", kept_shape(c), shape_of(x)), DType::kInt32);
  Output order = make_node("TopKV2", {is_reduced, rank_of(x)}).output(1);
  Output moved = make("Transpose", {x, order});
  Output columns = reshape(moved, stack({reduced_count(c, DType::kInt32), size_of(c.output(0))}));
  Output others = reshape(product_of_others(columns, 0), shape_of(moved));
  return reshape(make("Transpose", {others, make("InvertPermutation", {order})}), shape_of(x));
}

Gradients product_gradient(GradContext& c) {
  Output x = conj(c.input(0));
  Output dx = aligned(c, c.grad(0));
  std::optional<Dims> axes = static_axes(c.node());
  if (!axes) {
    return {dx * product_of_others_anywhere(c, x)};
  }
  for (int64_t axis : *axes) {
    dx = dx * product_of_others(x, axis);
    if (axis != axes->back()) {
      x = make("Prod", {x, int_scalar(axis)}, {{"keep_dims", true}});
    }
  }
  return {dx};
}

void add_reductions(OpRegistry& ops) {
  auto add = [&ops](const char* name, const char* dtypes, ShapeRule shape, GradientRule gradient, Lowering lower) {
    ops.add({
        .name = name,
        .schema = text("(input: T, reduction_indices: static Tidx; keep_dims: bool = false) -> (output: T) where T: ",
                       dtypes, ", Tidx: index = int32"),
        .shape = std::move(shape),
        .gradient = std::move(gradient),
        .lower = std::move(lower),
    });
  };
  GradientRule sum_gradient = [](GradContext& c) -> Gradients { return {spread(c, c.grad(0))}; };
  add("Sum", "number", folding_reduction([](double a, double b) { return a + b; }), sum_gradient,
      lower_reduction(Combiner::kAdd));
  add("Prod", "number", folding_reduction([](double a, double b) { return a * b; }), product_gradient,
      lower_reduction(Combiner::kMul));
  add("Max", "real", folding_reduction([](double a, double b) { return std::max(a, b); }), extreme_gradient,
      lower_extreme(Combiner::kMax));
  add("Min", "real", folding_reduction([](double a, double b) { return std::min(a, b); }), extreme_gradient,
      lower_extreme(Combiner::kMin));
  add("Mean", "number", reduction_shape, mean_gradient, lower_mean);
  GradientRule norm_gradient = [](GradContext& c) -> Gradients {
    Output dy = c.grad(0);
    Output real_dy = cast(cast(dy, real_dtype(dy.dtype())), dy.dtype());
    return {c.input(0) * aligned(c, real_dy / c.output(0))};
  };
  add("EuclideanNorm", "number", reduction_shape, norm_gradient, [](LowerContext& c) -> Values {
    DType dtype = c.output_dtype(0);
    Value x = cast(c.input(0), is_integer(dtype) ? DType::kFloat64 : ir::compute_dtype(dtype));
    Value squares = cast(x * conj(x), real_dtype(x.dtype()));
    return {cast(sqrt(sum(squares, c.ints(1), c.attr("keep_dims").as_bool())), dtype)};
  });
  for (Combiner combiner : {Combiner::kMin, Combiner::kMax}) {
    ops.add({
        .name = combiner == Combiner::kMin ? "All" : "Any",
        .schema = "(input: bool, reduction_indices: static Tidx; keep_dims: bool = false) -> (output: bool) "
                  "where Tidx: index = int32",
        .shape = reduction_shape,
        .gradient = no_gradient,
        .lower = lower_reduction(combiner),
    });
  }
}

void arg_reduction_shape(ShapeContext& c) {
  c.require_rank(1, 0);
  const Shape& input = c.input(0);
  std::optional<int64_t> axis = c.int_scalar(1);
  if (input.rank() <= 0) {  // A scalar is refused only by a run.
    c.output(0) = input;
  } else if (axis) {
    Dims dims = input.dims();
    dims.erase(dims.begin() + normalize_axis(*axis, input.rank()));
    c.output(0) = dims;
  } else {
    c.output(0) = Shape::unknown_of_rank(input.rank() - 1);
  }
}

void add_arg_reductions(OpRegistry& ops) {
  for (Combiner combiner : {Combiner::kMin, Combiner::kMax}) {
    ops.add({
        .name = combiner == Combiner::kMin ? "ArgMin" : "ArgMax",
        .schema = "(input: T, dimension: static Tidx) -> (output: output_type) "
                  "where T: real, Tidx: index = int32, output_type: index = int64",
        .shape = arg_reduction_shape,
        .gradient = no_gradient,
        .lower = [combiner](LowerContext& c) -> Values {
          Value x = c.input(0);
          int axis = normalize_axis(c.int_scalar(1), x.rank());
          if (x.dim(axis) == 0) {
            invalid("Reduction axis ", axis, " is empty in shape ", x.dims(), ", so no position is the extreme one.");
          }
          return {cast(arg_reduce(combiner, x, axis), c.output_dtype(0))};
        },
    });
  }
}

const OpFamily kReductions(add_reductions);
const OpFamily kArgReductions(add_arg_reductions);

}  // namespace
}  // namespace graphmill::ops
