// Ops that start a tensor and change its rows. TensorFlow does so in place; here the compiler decides that.
#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

OpDef row_update_op(std::string name, Combiner combiner) {
  return {
      .name = std::move(name),
      .schema = text("(x: T, i: int32, v: T) -> (y: T) where T: ", combiner == Combiner::kReplace ? "any" : "number"),
      .shape =
          [](ShapeContext& c) {
            c.output(0) = c.require_min_rank(0, 1);
            require_compatible(c.input(2), joined_shapes(c.require_rank(1, 1), shape_from(c.input(0), 1)),
                               "v must have a row of x for each index");
          },
      .lower = [combiner](LowerContext& c) -> Values {
        Value x = c.input(0);
        Value rows = map(Opcode::kFloorMod, c.input(1), static_cast<double>(x.dim(0)));
        return {scatter(combiner, x, rows, c.input(2))};
      },
  };
}

void parallel_concat_shape(ShapeContext& c) {
  Shape row = joined_shapes({1}, shape_from(c.require_min_rank(0, 1), 1));
  for (int i = 0; i < c.input_count(); ++i) {
    row = require_compatible(c.input(i), row, "the values must be single rows of one shape");
  }
  c.output(0) = require_compatible(joined_shapes({c.input_count()}, shape_from(row, 1)), c.attr("shape").as_shape(),
                                   "the result must have the shape that is given");
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Empty",
      .schema = "(shape: static int32; dtype: type, init: bool = false) -> (output: dtype)",
      .is_free_to_repeat = true,
      .shape = [](ShapeContext& c) { c.output(0) = c.as_shape(0); },
      .gradient = no_gradient,
      .lower = [](LowerContext& c) -> Values { return {c.builder().full(c.output_dtype(0), c.output_dims(0), 0)}; },
  });
  ops.add(row_update_op("InplaceUpdate", Combiner::kReplace));
  ops.add(row_update_op("InplaceAdd", Combiner::kAdd));
  ops.add(row_update_op("InplaceSub", Combiner::kSub));
  ops.add({
      .name = "ParallelConcat",
      .schema = "(values: N * T; shape: shape) -> (output: T) where T: any",
      .shape = parallel_concat_shape,
      .lower = [](LowerContext& c) -> Values { return {ir::concat(c.inputs(0, c.input_count()), 0)}; },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
