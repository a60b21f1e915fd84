// Writes lowerings like formulas. Operands broadcast as in NumPy, and a plain number takes the other side's dtype.
// Shapes are the shape rule's to check: here a mismatch is an internal error.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/tensor.h"
#include "ir/layout.h"
#include "ir/opcode.h"

namespace graphmill {
class PhiloxStream;
}

namespace graphmill::ir {

class Builder;
struct Instruction;
struct Program;

struct Value {
  Builder* builder = nullptr;
  int id = -1;

  explicit operator bool() const { return builder != nullptr; }
  DType dtype() const;
  Dims dims() const;
  int rank() const;
  int64_t dim(int64_t axis) const;  // Negative axes count from the end.
  int64_t size() const;
};

using Values = std::vector<Value>;

class Builder {
 public:
  explicit Builder(Program& program) : program_(program) {}

  Value input(DType dtype, Dims dims);
  Value constant(Tensor tensor);
  Value full(DType dtype, const Dims& dims, double value);
  Value ints(DType dtype, const std::vector<int64_t>& values);  // A vector.
  Value iota(DType dtype, int64_t count);
  // `count` int32 words from the stream, which moves on by `reserved_blocks` on every run.
  Value philox(std::shared_ptr<PhiloxStream> stream, int64_t count, uint64_t reserved_blocks);

  Value add(Instruction instruction);
  const Instruction& at(int id) const;

  int origin = -1;  // The graph node that new instructions come from.

 private:
  Program& program_;
};

// A Value, or a number that takes the dtype of the Value beside it.
struct Operand {
  Operand(Value value) : value(value) {}      // NOLINT(google-explicit-constructor)
  Operand(double number) : number(number) {}  // NOLINT(google-explicit-constructor)
  Value value;
  double number = 0;
};

// Maps.
Value map(Opcode opcode, Value x);
Value map(Opcode opcode, Operand a, Operand b);
Value select(Value condition, Operand if_true, Operand if_false);
Value cast(Value x, DType dtype);
Value full_like(Value x, double value);

inline Value operator-(Value x) { return map(Opcode::kNeg, x); }
inline Value operator~(Value x) { return map(Opcode::kNot, x); }
inline Value operator+(Operand a, Operand b) { return map(Opcode::kAdd, a, b); }
inline Value operator-(Operand a, Operand b) { return map(Opcode::kSub, a, b); }
inline Value operator*(Operand a, Operand b) { return map(Opcode::kMul, a, b); }
inline Value operator/(Operand a, Operand b) { return map(Opcode::kDiv, a, b); }
inline Value operator&(Operand a, Operand b) { return map(Opcode::kAnd, a, b); }
inline Value operator|(Operand a, Operand b) { return map(Opcode::kOr, a, b); }
inline Value operator<(Operand a, Operand b) { return map(Opcode::kLess, a, b); }
inline Value operator>(Operand a, Operand b) { return map(Opcode::kLess, b, a); }
inline Value operator<=(Operand a, Operand b) { return map(Opcode::kLessEqual, a, b); }
inline Value operator>=(Operand a, Operand b) { return map(Opcode::kLessEqual, b, a); }
inline Value equal(Operand a, Operand b) { return map(Opcode::kEqual, a, b); }
inline Value not_equal(Operand a, Operand b) { return map(Opcode::kNotEqual, a, b); }
inline Value minimum(Operand a, Operand b) { return map(Opcode::kMin, a, b); }
inline Value maximum(Operand a, Operand b) { return map(Opcode::kMax, a, b); }
inline Value pow(Operand a, Operand b) { return map(Opcode::kPow, a, b); }
inline Value abs(Value x) { return map(Opcode::kAbs, x); }
inline Value sqrt(Value x) { return map(Opcode::kSqrt, x); }
inline Value rsqrt(Value x) { return map(Opcode::kRsqrt, x); }
inline Value exp(Value x) { return map(Opcode::kExp, x); }
inline Value expm1(Value x) { return map(Opcode::kExpm1, x); }
inline Value log(Value x) { return map(Opcode::kLog, x); }
inline Value log1p(Value x) { return map(Opcode::kLog1p, x); }
inline Value tanh(Value x) { return map(Opcode::kTanh, x); }
inline Value sigmoid(Value x) { return map(Opcode::kSigmoid, x); }
Value conj(Value x);  // A real number is its own.

// Views.
Value reshape(Value x, const Dims& dims);
Value transpose(Value x, const Dims& permutation);
Value broadcast_to(Value x, const Dims& dims);
// `sizes[i]` elements from `begin[i]`, `steps[i]` apart. No steps means 1 on every axis.
Value slice(Value x, const Dims& begin, const Dims& sizes, const Dims& steps = {});
Value slice_axis(Value x, int axis, int64_t begin, int64_t size);
// Any walk over the row-major elements of x, such as a diagonal or overlapping windows.
Value view(Value x, Layout layout);

// Copies.
Value concat(const Values& pieces, int axis);
// `base` with `piece` written over a window of its row-major elements; `Layout::dense(dims).sliced(...)` makes one.
Value overwrite(Value base, Value piece, Layout window);
// The axis of x is replaced by the axes of `indices` (any integer dtype).
Value gather(Value x, Value indices, int axis = 0);
// The reverse of gather. `updates` broadcasts to the shape that gather would give.
Value scatter(Combiner combiner, Value base, Value indices, Value updates, int axis = 0, bool skips_negative = false);

// Reductions. Axes may be negative or repeated. Reducing nothing gives the combiner's identity.
inline constexpr bool kKeepDims = true;
Value reduce(Combiner combiner, Value x, const Dims& axes, bool keep_dims = false);
inline Value sum(Value x, const Dims& axes, bool keep_dims = false) {
  return reduce(Combiner::kAdd, x, axes, keep_dims);
}
inline Value max(Value x, const Dims& axes, bool keep_dims = false) {
  return reduce(Combiner::kMax, x, axes, keep_dims);
}
Value identity_of(Combiner combiner, Builder& builder, DType dtype);
Value arg_reduce(Combiner combiner, Value x, int axis);  // int64; the axis must not be empty.
Value scan(Combiner combiner, Value x, int axis, bool exclusive = false, bool reverse = false);
// The int32 positions of the first `kept` elements along the last axis, in stable sorted order.
Value argsort(Value x, int64_t kept, bool descending);
// [..., m, k] by [..., k, n]. Batch axes broadcast, and a transposed operand costs nothing.
Value matmul(Value a, Value b);

// Raises `code` at run time, before any variable changes, unless `holds` is true everywhere. The message gets
// the position of the first false element and the element of `shown` there. It outlives the lowering: capture by value.
void check(Value holds, Value shown, std::function<std::string(const Dims&, const std::string&)> message,
           ErrorCode code = ErrorCode::kInvalidArgument);

}  // namespace graphmill::ir
