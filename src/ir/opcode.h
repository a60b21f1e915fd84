// The scalar operations of a map, and the combiners of reductions, scans and scatters.
//
// Arithmetic happens in the compute dtypes only: float32, float64, int32, int64, uint64, complex64, complex128 and
// bool. The builder widens every other dtype and rounds the result back, so kernels see those only in kCast, kSelect,
// loads and stores. Operands of a step share one dtype, but for the condition of kSelect.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/dtype.h"

namespace graphmill::ir {

enum class Opcode : uint8_t {
  kCast,  // Between any two numeric or bool dtypes. Floats truncate; complex numbers give their real part.
  // Real and complex numbers.
  kNeg,
  kAbs,  // Of a complex number, a real one.
  kSign,
  // Floats and complex numbers.
  kSqrt,
  kRsqrt,
  kExp,
  kExpm1,
  kLog,
  kLog1p,
  kTanh,
  kSigmoid,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kAsinh,
  kAcosh,
  kAtanh,
  // Floats.
  kErf,
  kErfc,
  kLgamma,
  kDigamma,
  kFloor,
  kCeil,
  kRound,  // Halves go to even.
  // Complex numbers, to a real one.
  kImag,
  // Bools, and integers bit by bit.
  kNot,
  kAnd,
  kOr,
  kXor,
  // Real and complex numbers. Integers wrap, and their kDiv truncates.
  kAdd,
  kSub,
  kMul,
  kDiv,  // An integer division or modulus by zero raises InvalidArgument,
  kPow,  // and so does a negative integer exponent.
  // Real numbers.
  kFloorDiv,
  kFloorMod,
  kTruncMod,
  kMin,  // A NaN on either side gives NaN.
  kMax,
  // Floats.
  kAtan2,
  kComplex,  // From two parts.
  // Integers. The count is clamped to [0, bits - 1].
  kShiftLeft,
  kShiftRight,
  // To bool. The first two take every compute dtype, the others real numbers.
  kEqual,
  kNotEqual,
  kLess,
  kLessEqual,
  kSelect,  // (bool, a, b) of any dtype, by element size.
};

// On bools kMin is "all" and kMax is "any". Only a scatter replaces, subtracts or divides.
enum class Combiner : uint8_t { kAdd, kMul, kMin, kMax, kReplace, kSub, kDiv };

int operand_count(Opcode opcode);
std::string_view opcode_name(Opcode opcode);
std::string_view combiner_name(Combiner combiner);
// The dtype in which arithmetic on `dtype` happens.
DType compute_dtype(DType dtype);

}  // namespace graphmill::ir
