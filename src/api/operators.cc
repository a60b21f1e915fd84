#include "api/access.h"
#include "graph/formula.h"

namespace graphmill::v1 {
namespace {

Term term_of(const Operand& operand, const Value& other) {
  if (const std::optional<Value>& value = Access::value(operand)) {
    return unwrap(*value);
  }
  const double number = Access::number(operand);
  const engine::DType dtype = unwrap(other).dtype();
  if (is_boxed(dtype) || (!is_inexact(dtype) && engine::Tensor::scalar(dtype, number).double_at(0) != number)) {
    invalid("the number ", number, " does not fit ", dtype, ", the dtype of '", other.name(), "'.");
  }
  return number;
}

Value combine(std::string_view type, const Operand& a, const Operand& b) {
  const std::optional<Value>& either = Access::value(Access::value(a) ? a : b);
  if (!either) {
    throw Error(ErrorCode::kInvalidArgument, text(type, " needs a Value, but got only numbers."));
  }
  return build(either->graph(), Access::line(a),
               [&] { return binary(type, term_of(a, *either), term_of(b, *either)); });
}

Value apply_op(const std::string& type, const std::vector<Value>& inputs, Line line,
               const Attributes& attributes = {}) {
  return inputs[0].graph().add(type, inputs, attributes, "", line).output();
}

Value reduce(std::string_view type, const Value& x, const std::vector<int64_t>& axes, Line line) {
  return build(x.graph(), line, [&] {
    return make(type, {unwrap(x), axes.empty() ? range(int_scalar(0), rank_of(unwrap(x))) : int_vector(axes)});
  });
}

}  // namespace

Value operator+(const Operand& a, const Operand& b) { return combine("Add", a, b); }
Value operator-(const Operand& a, const Operand& b) { return combine("Sub", a, b); }
Value operator*(const Operand& a, const Operand& b) { return combine("Mul", a, b); }
Value operator/(const Operand& a, const Operand& b) { return combine("Div", a, b); }
Value operator-(const Operand& x) { return apply_op("Neg", {Access::value(x).value_or(Value())}, Access::line(x)); }
Value equal(const Operand& a, const Operand& b) { return combine("Equal", a, b); }
Value less(const Operand& a, const Operand& b) { return combine("Less", a, b); }
Value maximum(const Operand& a, const Operand& b) { return combine("Maximum", a, b); }
Value minimum(const Operand& a, const Operand& b) { return combine("Minimum", a, b); }

Value square(const Value& x, Line line) { return apply_op("Square", {x}, line); }
Value sqrt(const Value& x, Line line) { return apply_op("Sqrt", {x}, line); }
Value exp(const Value& x, Line line) { return apply_op("Exp", {x}, line); }
Value log(const Value& x, Line line) { return apply_op("Log", {x}, line); }
Value tanh(const Value& x, Line line) { return apply_op("Tanh", {x}, line); }
Value sigmoid(const Value& x, Line line) { return apply_op("Sigmoid", {x}, line); }
Value relu(const Value& x, Line line) { return apply_op("Relu", {x}, line); }
Value cast(const Value& x, DType dtype, Line line) { return apply_op("Cast", {x}, line, {{"DstT", dtype}}); }
Value matmul(const Value& a, const Value& b, Line line) { return apply_op("MatMul", {a, b}, line); }

Value reshape(const Value& x, const Shape& shape, Line line) {
  return build(x.graph(), line, [&] { return engine::reshape(unwrap(x), int_vector(shape, engine::DType::kInt64)); });
}

Value sum(const Value& x, const std::vector<int64_t>& axes, Line line) { return reduce("Sum", x, axes, line); }
Value mean(const Value& x, const std::vector<int64_t>& axes, Line line) { return reduce("Mean", x, axes, line); }

Value argmax(const Value& x, int64_t axis, Line line) {
  return build(x.graph(), line, [&] { return make("ArgMax", {unwrap(x), int_scalar(axis)}); });
}

Value softmax(const Value& logits, Line line) { return apply_op("Softmax", {logits}, line); }

Value softmax_cross_entropy(const Value& logits, const Value& labels, Line line) {
  return apply_op("SparseSoftmaxCrossEntropyWithLogits", {logits, labels}, line);
}

Value named(const std::string& name, const Value& x, Line line) {
  return x.graph().add("Identity", {x}, {}, name, line).output();
}

}  // namespace graphmill::v1
