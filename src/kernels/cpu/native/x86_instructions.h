// Spells each operation of a vector program in AVX2 or AVX-512.
#pragma once

#define XBYAK_NO_OP_NAMES
#include <xbyak/xbyak.h>

#include "kernels/cpu/native/vector_program.h"

namespace graphmill::cpu::native {

// How much of a vector a load or a store covers. The rest of a row takes a mask on AVX-512, and otherwise goes one
// element at a time.
enum class Extent : uint8_t { kWhole, kMasked, kSingle };

class X86Instructions : public Xbyak::CodeGenerator {
 public:
  using Vector = Xbyak::Xmm;  // Of any width.
  using Source = const Xbyak::Operand&;

  // The highest registers are kept for operands that an instruction cannot take from memory.
  static constexpr int kTemporaries = 2;
  static constexpr Xbyak::Opmask kTailMask{7};

  X86Instructions(std::vector<uint8_t>& buffer, int vector_bytes, int lane_bytes);

  static int register_count(int vector_bytes) { return vector_bytes == 64 ? 32 : 16; }
  bool has_masks() const { return vector_bytes_ == 64; }
  Vector vector(int number) const;

  void compute(const VectorInstruction& instruction, const Vector& result, Source a, Source b, Source c);
  void read(const Vector& result, const Xbyak::RegExp& address, Extent extent);
  void write(const Xbyak::RegExp& address, Source value, Extent extent);
  // These two may change r8.
  void read_bools(const Vector& result, const Xbyak::RegExp& address, Extent extent);
  void write_bools(const Xbyak::RegExp& address, Source value, Extent extent);

 private:
  Vector temporary(int number) const { return vector(register_count(vector_bytes_) - 1 - number); }
  Vector in_register(Source operand, int temporary_number = 0);
  void binary(VectorOp op, const Vector& result, const Vector& a, Source b);
  void unary(const VectorInstruction& instruction, const Vector& result, const Vector& x);
  void compare(const VectorInstruction& instruction, const Vector& result, const Vector& a, Source b);
  void multiply_add(VectorOp op, const Vector& result, Source a, Source b, Source c);
  void select(const Vector& result, Source mask, Source if_true, Source if_false);

  int vector_bytes_;
  bool is_wide_;  // Lanes of 64 bits.
};

}  // namespace graphmill::cpu::native
