// Elementwise work: broadcasting, and arithmetic on dtypes that kernels only store.
#include <algorithm>

#include "ir/program.h"
#include "ir/views.h"

namespace graphmill::ir {
namespace {

DType result_dtype(Opcode opcode, DType operand) {
  switch (opcode) {
    case Opcode::kAbs:
    case Opcode::kImag: return real_dtype(operand);
    case Opcode::kComplex: return operand == DType::kFloat64 ? DType::kComplex128 : DType::kComplex64;
    case Opcode::kEqual:
    case Opcode::kNotEqual:
    case Opcode::kLess:
    case Opcode::kLessEqual: return DType::kBool;
    default: return operand;
  }
}

// Along an axis on which every operand repeats itself, the map is computed once and its result repeats.
Value add_map(Opcode opcode, DType dtype, const Values& operands) {
  Dims dims = operands[0].dims();
  for (size_t i = 1; i < operands.size(); ++i) {
    dims = broadcast_shapes(dims, operands[i].dims()).dims();
  }
  std::vector<Walk> walks;
  for (Value operand : operands) {
    Walk walk = walk_of(operand);
    walk.layout = walk.layout.broadcast_to(dims);
    walks.push_back(std::move(walk));
  }
  Dims distinct = dims;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    auto repeats = [axis](const Walk& walk) { return walk.layout.strides[axis] == 0; };
    if (dims[axis] > 1 && std::all_of(walks.begin(), walks.end(), repeats)) {
      distinct[axis] = 1;
    }
  }
  std::vector<int> ids;
  for (Walk& walk : walks) {
    walk.layout.dims = distinct;
    ids.push_back(value_of(std::move(walk)).id);
  }
  return broadcast_to(operands[0].builder->add({Map{opcode}, std::move(ids), dtype, std::move(distinct)}), dims);
}

Value add_widened_map(Opcode opcode, Values operands) {
  DType stored = operands[0].dtype();
  expect(!is_boxed(stored), "arithmetic is done on numbers");
  DType wide = compute_dtype(stored);
  for (Value& operand : operands) {
    expect(operand.dtype() == stored, "the operands of a map share one dtype");
    operand = cast(operand, wide);
  }
  if (wide != stored && (opcode == Opcode::kShiftLeft || opcode == Opcode::kShiftRight)) {
    operands[1] = minimum(operands[1], 8.0 * static_cast<double>(dtype_size(stored)) - 1);
  }
  return cast(add_map(opcode, result_dtype(opcode, wide), operands), result_dtype(opcode, stored));
}

Value beside(const Operand& operand, Value other) {
  return operand.value ? operand.value : other.builder->full(other.dtype(), {}, operand.number);
}

}  // namespace

Value map(Opcode opcode, Value x) { return add_widened_map(opcode, {x}); }

Value map(Opcode opcode, Operand a, Operand b) {
  expect(a.value || b.value, "one operand of a map is a Value");
  return add_widened_map(opcode, {beside(a, b.value), beside(b, a.value)});
}

Value select(Value condition, Operand if_true, Operand if_false) {
  expect(if_true.value || if_false.value, "one side of a select is a Value");
  Values operands = {condition, beside(if_true, if_false.value), beside(if_false, if_true.value)};
  expect(condition.dtype() == DType::kBool && operands[1].dtype() == operands[2].dtype(),
         "a select has a bool condition and two sides of one dtype");
  return add_map(Opcode::kSelect, operands[1].dtype(), operands);
}

Value cast(Value x, DType dtype) {
  if (x.dtype() == dtype) {
    return x;
  }
  if (is_boxed(x.dtype()) || is_boxed(dtype)) {
    fail(ErrorCode::kUnimplemented, "Cast ", x.dtype(), " to ", dtype, " is not supported.");
  }
  return add_map(Opcode::kCast, dtype, {x});
}

Value full_like(Value x, double value) { return x.builder->full(x.dtype(), x.dims(), value); }

Value conj(Value x) {
  if (!is_complex(x.dtype())) {
    return x;
  }
  return map(Opcode::kComplex, cast(x, real_dtype(x.dtype())), -map(Opcode::kImag, x));
}

}  // namespace graphmill::ir
