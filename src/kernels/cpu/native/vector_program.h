// The body of a generated loop: operations on whole vectors, each of which is about one machine instruction.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace graphmill::cpu::native {

// Every lane has the same width. A bool is a lane of zeros or of ones, and a byte in memory.
enum class VectorOp : uint8_t {
  kConstant,  // The immediate, in every lane.
  // The immediate is the number of a pointer.
  kSplat,
  kSplatBool,
  kLoad,
  kLoadBool,
  kStore,
  kStoreBool,
  // Floats.
  kAdd,
  kSub,
  kMul,
  kDiv,
  kSqrt,
  kLesserOrSecond,
  kGreaterOrSecond,
  kMulAdd,
  kMulSub,
  kNegMulAdd,
  kRound,    // The immediate is a Rounding.
  kCompare,  // The immediate is a Comparison.
  // Bits. The immediate is the count of a shift.
  kAnd,
  kOr,
  kXor,
  kSelect,
  kShiftLeft,
  kShiftRight,
  // Signed integers.
  kIntAdd,
  kIntSub,
  kIntEqual,
  kIntGreater,
  // Those of 32 bits only.
  kIntShiftRight,
  kIntToFloat,
};

// As x86 numbers them.
enum class Rounding : uint8_t { kToEven = 8, kDown = 9, kUp = 10 };
enum class Comparison : uint8_t { kEqual = 0, kLess = 1, kLessEqual = 2, kNotEqual = 4 };

inline constexpr int kNoOperand = -1;

struct VectorInstruction {
  VectorOp op;
  std::array<int, 3> operands = {kNoOperand, kNoOperand, kNoOperand};
  uint64_t immediate = 0;

  bool is_load() const { return op == VectorOp::kLoad || op == VectorOp::kLoadBool; }
  bool is_store() const { return op == VectorOp::kStore || op == VectorOp::kStoreBool; }
  auto operator<=>(const VectorInstruction& other) const = default;
};

// It knows no extents, so one piece of code serves every shape.
struct VectorProgram {
  int lane_bytes = 0;
  int row_pointers = 0;  // How many pointers move on after each row. With none, there is just one row.
  bool repeats = false;  // Each vector goes through it several times, and a store feeds the load of its pointer.
  std::vector<VectorInstruction> instructions;

  auto operator<=>(const VectorProgram& other) const = default;
};

}  // namespace graphmill::cpu::native
