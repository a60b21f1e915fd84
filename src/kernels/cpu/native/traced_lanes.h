// Stands in for Highway's vectors, and records what a formula does to them. So generated code and the precompiled
// kernels share one definition of each function, and agree bit for bit.
#pragma once

#include <bit>
#include <type_traits>

#include "kernels/cpu/native/vector_program.h"

namespace graphmill::cpu::native {

// Appends to the program that this thread is tracing, and returns the number of the result.
int trace(VectorOp op, std::initializer_list<int> operands, uint64_t immediate = 0);

struct TracedMask {
  int id;
};
struct TracedBits {
  int id;
};
struct TracedFloats {
  int id;
};

inline TracedFloats operator+(TracedFloats a, TracedFloats b) { return {trace(VectorOp::kAdd, {a.id, b.id})}; }
inline TracedFloats operator-(TracedFloats a, TracedFloats b) { return {trace(VectorOp::kSub, {a.id, b.id})}; }
inline TracedFloats operator*(TracedFloats a, TracedFloats b) { return {trace(VectorOp::kMul, {a.id, b.id})}; }
inline TracedFloats operator/(TracedFloats a, TracedFloats b) { return {trace(VectorOp::kDiv, {a.id, b.id})}; }
inline TracedBits operator+(TracedBits a, TracedBits b) { return {trace(VectorOp::kIntAdd, {a.id, b.id})}; }
inline TracedBits operator-(TracedBits a, TracedBits b) { return {trace(VectorOp::kIntSub, {a.id, b.id})}; }

inline TracedMask compare(TracedFloats a, TracedFloats b, Comparison how) {
  return {trace(VectorOp::kCompare, {a.id, b.id}, static_cast<uint64_t>(how))};
}
inline TracedMask operator==(TracedFloats a, TracedFloats b) { return compare(a, b, Comparison::kEqual); }
inline TracedMask operator<(TracedFloats a, TracedFloats b) { return compare(a, b, Comparison::kLess); }
inline TracedMask operator<=(TracedFloats a, TracedFloats b) { return compare(a, b, Comparison::kLessEqual); }
inline TracedMask operator>=(TracedFloats a, TracedFloats b) { return b <= a; }

// The formulas find these by their arguments, under Highway's names.
inline TracedFloats MulAdd(TracedFloats a, TracedFloats b, TracedFloats c) {
  return {trace(VectorOp::kMulAdd, {a.id, b.id, c.id})};
}
inline TracedFloats MulSub(TracedFloats a, TracedFloats b, TracedFloats c) {
  return {trace(VectorOp::kMulSub, {a.id, b.id, c.id})};
}
inline TracedFloats NegMulAdd(TracedFloats a, TracedFloats b, TracedFloats c) {
  return {trace(VectorOp::kNegMulAdd, {a.id, b.id, c.id})};
}
inline TracedFloats Sqrt(TracedFloats x) { return {trace(VectorOp::kSqrt, {x.id})}; }
inline TracedFloats IfThenElse(TracedMask mask, TracedFloats a, TracedFloats b) {
  return {trace(VectorOp::kSelect, {mask.id, a.id, b.id})};
}
inline TracedFloats IfThenElseZero(TracedMask mask, TracedFloats a) { return {trace(VectorOp::kAnd, {mask.id, a.id})}; }

template <class Traced>
Traced And(Traced a, Traced b) {
  return {trace(VectorOp::kAnd, {a.id, b.id})};
}
inline TracedFloats Or(TracedFloats a, TracedFloats b) { return {trace(VectorOp::kOr, {a.id, b.id})}; }
inline TracedFloats Xor(TracedFloats a, TracedFloats b) { return {trace(VectorOp::kXor, {a.id, b.id})}; }

template <int kCount>
TracedBits ShiftLeft(TracedBits x) {
  return {trace(VectorOp::kShiftLeft, {x.id}, kCount)};
}
template <int kCount>
TracedBits ShiftRight(TracedBits x) {
  return {trace(VectorOp::kShiftRight, {x.id}, kCount)};
}

template <class Float>
struct TracedLanes {
  using T = Float;
  using Word = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint64_t>;
  using V = TracedFloats;
  using Bits = TracedBits;
  using Mask = TracedMask;

  static Bits all_bits(Word x) { return {trace(VectorOp::kConstant, {}, x)}; }
  static V all(T x) { return from_bits(all_bits(std::bit_cast<Word>(x))); }
  static Bits bits(V x) { return {x.id}; }
  static V from_bits(Bits x) { return {x.id}; }
  static V lesser(V a, V b) { return {trace(VectorOp::kLesserOrSecond, {a.id, b.id})}; }
  static V greater(V a, V b) { return {trace(VectorOp::kGreaterOrSecond, {a.id, b.id})}; }
  static bool is_known_true(Mask /*mask*/) { return false; }  // Generated code has no branches.
};

}  // namespace graphmill::cpu::native
