#include "graph/lower_context.h"

#include "base/error.h"
#include "graph/explain.h"

namespace graphmill {

ir::Values LowerContext::inputs(int first, int count) {
  ir::Values values;
  for (int i = first; i < first + count; ++i) {
    values.push_back(input(i));
  }
  return values;
}

int64_t LowerContext::int_scalar(int i) {
  Tensor value = constant(i);
  if (value.size() != 1) {
    invalid(input_name(node(), i), " must be a single number, but its shape is ", value.dims(), ".");
  }
  return value.int_at(0);
}

}  // namespace graphmill
