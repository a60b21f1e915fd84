// Sums and products of eight-bit tensors, whose results have 32 bits. Long sums are made in float64, which holds them
// exactly and has fast kernels.
#include "ops/array/array_rules.h"
#include "ops/nn/sliding.h"
#include "ops/quantized/ranges.h"

namespace graphmill::ops {
namespace {

const Levels kWide(DType::kQInt32);

// An operand counted from the level that stands for zero.
Value centred(LowerContext& c, int operand, DType dtype) {
  Value x = c.input(operand);
  return cast(x, dtype) - cast(level_of(0, Range::of(c, 2 + 2 * operand), Levels(x.dtype())), dtype);
}

// A step of a product is the product of its operands' steps.
Values with_product_range(LowerContext& c, Value product) {
  auto step_of = [&c](int i) { return Range::of(c, 2 + 2 * i).width() / Levels(c.input(i).dtype()).steps(); };
  Value step = step_of(0) * step_of(1);
  return {saturate(product, kWide), step * kWide.lowest, step * kWide.highest};
}

int64_t matrix_extent(const ShapeContext& c, int operand, int axis) {
  bool is_transposed = c.attr(operand == 0 ? "transpose_a" : "transpose_b").as_bool();
  return c.require_rank(operand, 2)[is_transposed ? 1 - axis : axis];
}

void matmul_shape(ShapeContext& c) {
  scalar_ranges(c, 2);
  if (!merge_extents(matrix_extent(c, 0, 1), matrix_extent(c, 1, 0))) {
    invalid("a has ", matrix_extent(c, 0, 1), " columns but b has ", matrix_extent(c, 1, 0),
            " rows; the two must match.");
  }
  c.output(0) = {matrix_extent(c, 0, 0), matrix_extent(c, 1, 1)};
}

Values lower_matmul(LowerContext& c) {
  auto matrix = [&c](int operand, const char* is_transposed) {
    Value x = centred(c, operand, DType::kFloat64);
    return c.attr(is_transposed).as_bool() ? transpose(x, {1, 0}) : x;
  };
  return with_product_range(c, matmul(matrix(0, "transpose_a"), matrix(1, "transpose_b")));
}

void convolution_shape(ShapeContext& c) {
  scalar_ranges(c, 2);
  Shape images = c.require_rank(0, 4);
  Shape filter = c.require_rank(1, 4);
  require_filter_depth(images[3], filter);
  c.output(0) = planar_window(c.node(), images.dims(), filter[0], filter[1], is_building(c)).output_dims(filter[3]);
}

Values lower_convolution(LowerContext& c) {
  Value filter = centred(c, 1, DType::kFloat64);
  ir::Window window = planar_window(c.node(), c.input(0).dims(), filter.dim(0), filter.dim(1));
  return with_product_range(c, convolve(window, centred(c, 0, DType::kFloat64), filter));
}

void elementwise_shape(ShapeContext& c) {
  scalar_ranges(c, 2);
  broadcast_inputs(c);
}

// A sum's range leaves this many bits of room above its operands'.
Range sum_range(LowerContext& c, int spare_bits) {
  return Range::around_zero(maximum(Range::of(c, 2).reach(), Range::of(c, 4).reach()) * (1 << spare_bits));
}

Values lower_add(LowerContext& c) {
  constexpr int kSpareBits = 14;
  Range total = sum_range(c, kSpareBits);
  auto term = [&](int i) {
    Value x = c.input(i);
    auto widened = [&](Value whole) {
      return to_levels_precisely(to_reals_precisely(whole, Range::of(c, 2 + 2 * i), Levels(x.dtype())), total, kWide);
    };
    if (x.size() == 1) {
      return widened(x);
    }
    Value start = widened(full_like(total.min, 0));
    return start + cast(x, DType::kFloat64) * (widened(full_like(total.min, 1)) - start);
  };
  return {saturate(term(0) + term(1), kWide), total.min, total.max};
}

void bias_add_shape(ShapeContext& c) {
  scalar_ranges(c, 2);
  c.output(0) = c.require_min_rank(0, 2);
  if (!merge_extents(c.input(0)[-1], c.require_rank(1, 1)[0])) {
    invalid("input has ", c.input(0)[-1], " channels but bias has ", c.input(1)[0], " elements; the two must match.");
  }
}

Values lower_bias_add(LowerContext& c) {
  constexpr int kSpareBits = 17;
  Range total = sum_range(c, kSpareBits);
  auto term = [&](int i) { return to_levels(to_reals(c.input(i), Range::of(c, 2 + 2 * i)), total, kWide); };
  return {term(0) + (term(1) + saturate(level_of(0, total, kWide), kWide)), total.min, total.max};
}

void add_ops(OpRegistry& ops) {
  const std::string elementwise =
      "(x: T1, y: T2, min_x: float32, max_x: float32, min_y: float32, max_y: float32) -> "
      "(z: Toutput, min_z: float32, max_z: float32) where T1: quantized, T2: quantized, Toutput: qint32 = qint32";
  ops.add({.name = "QuantizedAdd", .schema = elementwise, .shape = elementwise_shape, .lower = lower_add});
  ops.add({
      .name = "QuantizedMul",
      .schema = elementwise,
      .shape = elementwise_shape,
      .lower =
          [](LowerContext& c) {
            return with_product_range(c, centred(c, 0, DType::kInt32) * centred(c, 1, DType::kInt32));
          },
  });
  ops.add({
      .name = "QuantizedBiasAdd",
      .schema =
          "(input: T1, bias: T2, min_input: float32, max_input: float32, min_bias: float32, max_bias: float32) -> "
          "(output: out_type, min_out: float32, max_out: float32) where T1: quantized, T2: quantized, out_type: qint32",
      .shape = bias_add_shape,
      .lower = lower_bias_add,
  });
  ops.add({
      .name = "QuantizedMatMul",
      .schema =
          "(a: T1, b: T2, min_a: float32, max_a: float32, min_b: float32, max_b: float32; "
          "transpose_a: bool = false, transpose_b: bool = false) -> (out: Toutput, min_out: float32, max_out: float32) "
          "where T1: quantized, T2: quantized, Toutput: qint32 = qint32, Tactivation: quantized = quint8",
      .shape = matmul_shape,
      .lower = lower_matmul,
  });
  ops.add({
      .name = "QuantizedConv2D",
      .schema =
          "(input: Tinput, filter: Tfilter, min_input: float32, max_input: float32, min_filter: float32, "
          "max_filter: float32; strides: list(int), padding: {'SAME', 'VALID'}, dilations: list(int) = [1, 1, 1, 1]) "
          "-> (output: out_type, min_output: float32, max_output: float32) "
          "where Tinput: quantized, Tfilter: quantized, out_type: qint32 = qint32",
      .shape = convolution_shape,
      .lower = lower_convolution,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
