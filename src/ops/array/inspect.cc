// Ops that pass a tensor's bytes on unchanged: after a check, or as another dtype.
#include <cmath>
#include <cstring>

#include "ops/array/array_rules.h"

namespace graphmill::ops {
namespace {

Values lower_check_numerics(LowerContext& c) {
  Value x = c.input(0);
  ir::check(ir::abs(x) < HUGE_VAL, x,
            [message = c.attr("message").as_string()](const Dims& position, const std::string& value) {
              bool is_nan = value.find("nan") != std::string::npos;
              return text(message, " : Tensor had ", is_nan ? "NaN" : "Inf", " values",
                          position.empty() ? "" : text("; the first is at ", position), ".");
            });
  return {x};
}

Shape bitcast_shape(const Shape& input, DType from, DType to) {
  auto from_size = static_cast<int64_t>(dtype_size(from));
  auto to_size = static_cast<int64_t>(dtype_size(to));
  if (!input.has_rank() || from_size == to_size) {
    return input;
  }
  if (from_size > to_size) {
    return joined_shapes(input, {from_size / to_size});
  }
  if (input.rank() == 0 || !merge_extents(input[-1], to_size / from_size)) {
    invalid("one ", to, " takes ", to_size / from_size, " of ", from, ", so that must be the last dimension, but the ",
            "shape is ", input, ".");
  }
  return dims_between(input.dims(), 0, input.rank() - 1);
}

Tensors bitcast_kernel(KernelContext& c) {
  const Tensor& input = c.input(0);
  Tensor result(c.output_dtype(0), bitcast_shape(input.dims(), input.dtype(), c.output_dtype(0)).dims());
  if (result.size() > 0) {
    std::memcpy(result.data(), input.data(), result.byte_size());
  }
  return {result};
}

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "EnsureShape",
      .schema = "(input: T; shape: shape) -> (output: T) where T: any",
      .shape =
          [](ShapeContext& c) {
            c.output(0) = require_compatible(c.input(0), c.attr("shape").as_shape(), "the input has another shape");
          },
      .gradient = [](GradContext& c) -> Gradients { return {c.raw_grad(0)}; },
      .lower = [](LowerContext& c) -> Values { return {c.input(0)}; },
  });
  ops.add({
      .name = "CheckNumerics",
      .schema = "(tensor: T; message: string) -> (output: T) where T: floating",
      .shape = same_as_input,
      .gradient = [](GradContext& c) -> Gradients {
        return {
            make("CheckNumerics", {c.grad(0)}, {{"message", "In the gradient of: " + c.attr("message").as_string()}})};
      },
      .lower = lower_check_numerics,
  });
  ops.add({
      .name = "Bitcast",
      .schema = "(input: T) -> (output: type) where T: number | quantized, type: number | quantized",
      .shape = [](ShapeContext& c) { c.output(0) = bitcast_shape(c.input(0), c.dtype(0), c.attr("type").as_dtype()); },
      .kernel = bitcast_kernel,
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
