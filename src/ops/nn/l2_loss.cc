// Half the sum of squares.
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

void add_ops(OpRegistry& ops) {
  ops.add({
      .name = "L2Loss",
      .schema = "(t: T) -> (output: T) where T: floating",
      .shape = scalar_outputs,
      .gradient = [](GradContext& c) -> Gradients { return {c.input(0) * c.grad(0)}; },
      .lower = [](LowerContext& c) -> Values {
        const DType dtype = c.output_dtype(0);
        const Value x = cast(reshape(c.input(0), {c.input(0).size()}), ir::compute_dtype(dtype));
        return {cast(sum(x * x, {0}) * 0.5, dtype)};
      },
  });
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
