// The common ops as functions. Graph::add makes all others.
#pragma once

#include "graphmill/graph.h"

namespace graphmill::v1 {

// A side of an operator: a Value, or a number that takes the dtype of the other side.
class Operand {
 public:
  // NOLINTBEGIN(google-explicit-constructor): formulas are written as 2 * x + y.
  Operand(Value value, Line line = Line::current()) : value_(std::move(value)), line_(line) {}
  Operand(double number, Line line = Line::current()) : number_(number), line_(line) {}
  // NOLINTEND(google-explicit-constructor)

 private:
  friend struct Access;
  std::optional<Value> value_;
  double number_ = 0;
  Line line_;
};

// These work element by element, and broadcast as NumPy does. No dtype is converted by itself.
Value operator+(const Operand& a, const Operand& b);
Value operator-(const Operand& a, const Operand& b);
Value operator*(const Operand& a, const Operand& b);
Value operator/(const Operand& a, const Operand& b);
Value operator-(const Operand& x);
Value equal(const Operand& a, const Operand& b);
Value less(const Operand& a, const Operand& b);
Value maximum(const Operand& a, const Operand& b);
Value minimum(const Operand& a, const Operand& b);

Value square(const Value& x, Line line = Line::current());
Value sqrt(const Value& x, Line line = Line::current());
Value exp(const Value& x, Line line = Line::current());
Value log(const Value& x, Line line = Line::current());
Value tanh(const Value& x, Line line = Line::current());
Value sigmoid(const Value& x, Line line = Line::current());
Value relu(const Value& x, Line line = Line::current());
Value cast(const Value& x, DType dtype, Line line = Line::current());

Value matmul(const Value& a, const Value& b, Line line = Line::current());
Value reshape(const Value& x, const Shape& shape, Line line = Line::current());  // One extent may be kUnknown.

// Negative axes count from the end. With no axes given, they reduce all.
Value sum(const Value& x, const std::vector<int64_t>& axes = {}, Line line = Line::current());
Value mean(const Value& x, const std::vector<int64_t>& axes = {}, Line line = Line::current());
Value argmax(const Value& x, int64_t axis, Line line = Line::current());  // As int64.

Value softmax(const Value& logits, Line line = Line::current());  // Along the last axis.
// A loss for each row of a matrix of logits, given a vector of the right classes' numbers.
Value softmax_cross_entropy(const Value& logits, const Value& labels, Line line = Line::current());

// The same tensor under a name, by which Graph::value finds it in a frozen graph.
Value named(const std::string& name, const Value& x, Line line = Line::current());

}  // namespace graphmill::v1
