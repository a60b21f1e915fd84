// Distributions that take a fixed number of bits for each draw, and so are maps that fuse with what follows them.
#include "ops/random/streams.h"

namespace graphmill::ops {
namespace {

// [count, width] int32 words. The stream moves on by the size of the op's result.
Value draw_words(LowerContext& c, int64_t count, int64_t width) {
  uint64_t reserved_blocks = element_count(c.output_dims(0)) * kBlocksPerDraw;
  Value words = c.builder().philox(stream_of(c.node(), c.session()), element_count({count, width}), reserved_blocks);
  return ir::reshape(words, {count, width});
}

Value column(Value matrix, int64_t index) { return ir::slice_axis(matrix, 1, index, 1); }

Value unsigned_value(Value words) { return ir::cast(words, DType::kInt64) & 0xffffffffU; }

int64_t words_per_draw(DType dtype) { return dtype_size(dtype) == sizeof(uint64_t) ? 2 : 1; }

// Numbers in [0, 1) whose mantissas are the bits in `words` from a column onwards.
Value to_uniform(Value words, int64_t first_column, DType dtype) {
  Value first = column(words, first_column);
  if (dtype == DType::kFloat64) {
    Value high = ir::cast(first & 0xfffff, dtype);
    return high * 0x1p-20 + ir::cast(unsigned_value(column(words, first_column + 1)), dtype) * 0x1p-52;
  }
  double steps = 0x1p23;
  if (dtype != DType::kFloat32) {
    steps = dtype == DType::kFloat16 ? 0x1p10 : 0x1p7;
  }
  return ir::cast(ir::cast(first & (steps - 1), DType::kFloat32) * (1 / steps), dtype);
}

Values lower_uniform(LowerContext& c) {
  DType dtype = c.output_dtype(0);
  Value words = draw_words(c, element_count(c.output_dims(0)), words_per_draw(dtype));
  return {ir::reshape(to_uniform(words, 0, dtype), c.output_dims(0))};
}

// The Box-Muller transform, which makes its numbers in pairs.
Values lower_normal(LowerContext& c) {
  DType dtype = ir::compute_dtype(c.output_dtype(0));
  int64_t count = element_count(c.output_dims(0));
  int64_t width = words_per_draw(dtype);
  Value words = draw_words(c, count / 2 + count % 2, 2 * width);
  Value radius = ir::sqrt(-2 * ir::log(ir::maximum(to_uniform(words, 0, dtype), kSmallestUniform)));
  Value angle = 2 * std::numbers::pi * to_uniform(words, width, dtype);
  Value pairs = ir::concat({radius * ir::map(Opcode::kSin, angle), radius * ir::map(Opcode::kCos, angle)}, 1);
  Value draws = ir::slice_axis(ir::reshape(pairs, {pairs.size()}), 0, 0, count);
  return {ir::cast(ir::reshape(draws, c.output_dims(0)), c.output_dtype(0))};
}

Values lower_uniform_int(LowerContext& c) {
  DType dtype = c.output_dtype(0);
  int64_t count = element_count(c.output_dims(0));
  Value low = ir::cast(c.input(1), DType::kInt64);
  Value high = ir::cast(c.input(2), DType::kInt64);
  if (count > 0) {
    ir::check(low < high, high, [](const Dims& /*position*/, const std::string& maxval) {
      return text("minval must be less than maxval, which is ", maxval, ".");
    });
  }
  Value words = draw_words(c, count, words_per_draw(dtype));
  Value bits = unsigned_value(column(words, 0));
  if (dtype == DType::kInt64) {
    bits = bits | ir::map(Opcode::kShiftLeft, unsigned_value(column(words, 1)), 32);
  }
  // The span of int64 bounds can need all 64 bits.
  Value span = ir::cast(ir::select(low < high, high - low, 1), DType::kUInt64);
  Value offsets = ir::cast(ir::map(Opcode::kTruncMod, ir::cast(bits, DType::kUInt64), span), DType::kInt64);
  return {ir::reshape(ir::cast(low + offsets, dtype), c.output_dims(0))};
}

void add_ops(OpRegistry& ops) {
  std::string schema = text("(shape: static T; ", kSeedAttrs, ") -> (output: dtype) where dtype: floating, T: index");
  ops.add({
      .name = "RandomUniform",
      .schema = schema,
      .is_stateful = true,
      .shape = requested_shape,
      .gradient = no_gradient,
      .lower = lower_uniform,
  });
  ops.add({
      .name = "RandomStandardNormal",
      .schema = schema,
      .is_stateful = true,
      .shape = requested_shape,
      .gradient = no_gradient,
      .lower = lower_normal,
  });
  ops.add({
      .name = "RandomUniformInt",
      .schema = text("(shape: static T, minval: Tout, maxval: Tout; ", kSeedAttrs,
                     ") -> (output: Tout) where Tout: index, T: index"),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 0);
            c.require_rank(2, 0);
            requested_shape(c);
          },
      .gradient = no_gradient,
      .lower = lower_uniform_int,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
