// Ops that make a tensor out of one or two repeated values.
#include "ops/array/array_rules.h"
#include "ops/lists/list_rules.h"

namespace graphmill::ops {
namespace {

constexpr int64_t kLongestShapeVector = 32;

// Output 0 repeats `value`, which matters to later rules if it is short enough to be a shape.
void repeat_int(ShapeContext& c, std::optional<int64_t> value) {
  int64_t count = c.output(0).element_count();
  if (value && count != kUnknown && count <= kLongestShapeVector) {
    c.set_ints(0, PartialInts(count, value));
  }
}

void fill_shape(ShapeContext& c) {
  if (is_building(c)) {  // In a run, TensorFlow takes a scalar for a vector of one.
    c.require_rank(0, 1);
  }
  if (c.require_max_rank(1, 1).is_full() && c.input(1).element_count() != 1) {
    invalid("value must be a scalar, but has shape ", c.input(1), ".");
  }
  c.output(0) = c.as_shape(0);
  std::optional<PartialInts> value = held_ints(c, 1);
  repeat_int(c, value ? value->front() : std::nullopt);
}

OpDef filled_like(std::string name, std::string_view dtypes, int value) {
  return {
      .name = std::move(name),
      .schema = text("(x: T) -> (y: T) where T: ", dtypes),
      .shape =
          [value](ShapeContext& c) {
            c.output(0) = c.input(0);
            repeat_int(c, value);
          },
      .gradient = no_gradient,
      .lower = [value](LowerContext& c) -> Values { return {ir::full_like(c.input(0), value)}; },
  };
}

int one_hot_axis(int64_t axis, int index_rank) {
  if (axis < -1 || axis > index_rank) {
    invalid("axis must be -1 or in [0, ", index_rank, "], but is ", axis, ".");
  }
  return axis == -1 ? index_rank : static_cast<int>(axis);
}

void one_hot_shape(ShapeContext& c) {
  for (int i : {1, 2, 3}) {
    c.require_rank(i, 0);
  }
  std::optional<int64_t> depth = c.int_scalar(1);
  if (depth && *depth < 0) {
    invalid("depth must not be negative, but is ", *depth, ".");
  }
  if (c.input(0).has_rank()) {
    int axis = one_hot_axis(c.attr("axis").as_int(), c.input(0).rank());
    c.output(0) = with_new_axis(c.input(0).dims(), axis, depth.value_or(kUnknown));
  }
}

Values lower_one_hot(LowerContext& c) {
  Value indices = c.input(0);
  int axis = one_hot_axis(c.attr("axis").as_int(), indices.rank());
  int64_t depth = c.int_scalar(1);
  DType dtype = indices.dtype() == DType::kInt64 ? DType::kInt64 : DType::kInt32;
  Value wanted = ir::reshape(ir::cast(indices, dtype), with_new_axis(indices.dims(), axis, 1));
  Value classes = ir::reshape(c.builder().iota(dtype, depth), with_extent(Dims(wanted.rank(), 1), axis, depth));
  return {ir::select(ir::equal(wanted, classes), c.input(2), c.input(3))};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "Fill",
      .schema = "(dims: static index_type, value: T) -> (output: T) where T: any, index_type: index = int32",
      .is_free_to_repeat = true,
      .shape = fill_shape,
      .gradient = [](GradContext& c) -> Gradients {
        Output total = sum(reshape(c.grad(0), int_vector({-1})), Dims{0});
        return {{}, c.input(1).shape().rank() == 0 ? total : reshape(total, shape_of(c.input(1)))};
      },
      .lower = [](LowerContext& c) -> Values {
        return {ir::broadcast_to(ir::reshape(c.input(1), {}), c.output_dims(0))};
      },
  });
  OpDef zeros = filled_like("ZerosLike", "any", 0);
  zeros.kernel = [](KernelContext& c) -> Tensors { return {data::zeros_like(c.input(0))}; };
  zeros.prefers_kernel = takes_variants;
  ops.add(std::move(zeros));
  ops.add(filled_like("OnesLike", "number | bool", 1));
  ops.add({
      .name = "OneHot",
      .schema = "(indices: TI, depth: static int32, on_value: T, off_value: T; axis: int = -1) -> (output: T) "
                "where T: any, TI: uint8 | index = int64",
      .shape = one_hot_shape,
      .gradient = no_gradient,
      .lower = lower_one_hot,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
