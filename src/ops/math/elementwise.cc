#include "ops/math/elementwise.h"

namespace graphmill::ops {

std::string unary_schema(std::string_view dtypes) { return text("(x: T) -> (y: T) where T: ", dtypes); }

std::string binary_schema(std::string_view dtypes) { return text("(x: T, y: T) -> (z: T) where T: ", dtypes); }

Lowering lower_to(Opcode opcode) {
  return [opcode](LowerContext& c) -> Values {
    return {c.input_count() == 1 ? map(opcode, c.input(0)) : map(opcode, c.input(0), c.input(1))};
  };
}

Dims broadcast_dims(const KernelContext& c) { return broadcast_shapes(c.input(0).dims(), c.input(1).dims()).dims(); }

void for_each_pair(const KernelContext& c, FunctionRef<void(int64_t, int64_t, int64_t)> visit) {
  Dims dims = broadcast_dims(c);
  Dims x_strides = ir::Layout::dense(c.input(0).dims()).broadcast_to(dims).strides;
  Dims y_strides = ir::Layout::dense(c.input(1).dims()).broadcast_to(dims).strides;
  int64_t count = element_count(dims);
  for (int64_t offset = 0; offset < count; ++offset) {
    int64_t x = 0;
    int64_t y = 0;
    int64_t rest = offset;
    for (size_t axis = dims.size(); axis-- > 0;) {
      x += rest % dims[axis] * x_strides[axis];
      y += rest % dims[axis] * y_strides[axis];
      rest /= dims[axis];
    }
    visit(offset, x, y);
  }
}

}  // namespace graphmill::ops
