#if defined(__x86_64__)
#include "kernels/cpu/native/x86_instructions.h"

#include "base/error.h"

namespace graphmill::cpu::native {
namespace {

using Xbyak::CodeGenerator;
using Xbyak::Operand;
using Xbyak::Xmm;
using Ternary = void (CodeGenerator::*)(const Xmm&, const Xmm&, const Operand&);

// The three forms of a fused multiply-add, which differ in the operand that the result replaces.
struct Forms {
  Ternary result_times_third;
  Ternary result_times_second;
  Ternary onto_result;
};

Forms forms_of(VectorOp op, bool is_wide) {
  using G = CodeGenerator;
  switch (op) {
    case VectorOp::kMulAdd:
      return is_wide ? Forms{&G::vfmadd132pd, &G::vfmadd213pd, &G::vfmadd231pd}
                     : Forms{&G::vfmadd132ps, &G::vfmadd213ps, &G::vfmadd231ps};
    case VectorOp::kMulSub:
      return is_wide ? Forms{&G::vfmsub132pd, &G::vfmsub213pd, &G::vfmsub231pd}
                     : Forms{&G::vfmsub132ps, &G::vfmsub213ps, &G::vfmsub231ps};
    default:
      return is_wide ? Forms{&G::vfnmadd132pd, &G::vfnmadd213pd, &G::vfnmadd231pd}
                     : Forms{&G::vfnmadd132ps, &G::vfnmadd213ps, &G::vfnmadd231ps};
  }
}

bool commutes(VectorOp op) {
  return op == VectorOp::kAdd || op == VectorOp::kMul || op == VectorOp::kAnd || op == VectorOp::kOr ||
         op == VectorOp::kXor || op == VectorOp::kIntAdd;
}

bool is_in(const Operand& operand, const Xmm& vector) {
  return !operand.isMEM() && operand.getIdx() == vector.getIdx();
}

}  // namespace

X86Instructions::X86Instructions(std::vector<uint8_t>& buffer, int vector_bytes, int lane_bytes)
    : CodeGenerator(buffer.size(), buffer.data()), vector_bytes_(vector_bytes), is_wide_(lane_bytes == 8) {}

Xmm X86Instructions::vector(int number) const { return {has_masks() ? Operand::ZMM : Operand::YMM, number}; }

Xmm X86Instructions::in_register(Source operand, int temporary_number) {
  if (!operand.isMEM()) {
    return vector(operand.getIdx());
  }
  vmovups(temporary(temporary_number), operand);
  return temporary(temporary_number);
}

void X86Instructions::compute(const VectorInstruction& instruction, const Vector& result, Source a, Source b,
                              Source c) {
  switch (instruction.op) {
    case VectorOp::kMulAdd:
    case VectorOp::kMulSub:
    case VectorOp::kNegMulAdd: return multiply_add(instruction.op, result, a, b, c);
    case VectorOp::kSelect: return select(result, a, b, c);
    case VectorOp::kCompare:
    case VectorOp::kIntEqual:
    case VectorOp::kIntGreater: return compare(instruction, result, in_register(a), b);
    default: break;
  }
  if (instruction.operands[1] == kNoOperand) {
    unary(instruction, result, in_register(a));
  } else if (a.isMEM() && commutes(instruction.op)) {
    binary(instruction.op, result, in_register(b), a);
  } else {
    binary(instruction.op, result, in_register(a), b);
  }
}

void X86Instructions::unary(const VectorInstruction& instruction, const Vector& result, const Vector& x) {
  auto immediate = static_cast<uint8_t>(instruction.immediate);
  switch (instruction.op) {
    case VectorOp::kSqrt: return is_wide_ ? vsqrtpd(result, x) : vsqrtps(result, x);
    case VectorOp::kShiftLeft: return is_wide_ ? vpsllq(result, x, immediate) : vpslld(result, x, immediate);
    case VectorOp::kShiftRight: return is_wide_ ? vpsrlq(result, x, immediate) : vpsrld(result, x, immediate);
    case VectorOp::kIntToFloat: return vcvtdq2ps(result, x);
    case VectorOp::kRound:
      if (has_masks()) {
        return is_wide_ ? vrndscalepd(result, x, immediate) : vrndscaleps(result, x, immediate);
      }
      return is_wide_ ? vroundpd(result, x, immediate) : vroundps(result, x, immediate);
    default: expect(false, "every vector operation has an instruction");
  }
}

void X86Instructions::binary(VectorOp op, const Vector& result, const Vector& a, Source b) {
  switch (op) {
    case VectorOp::kAdd: return is_wide_ ? vaddpd(result, a, b) : vaddps(result, a, b);
    case VectorOp::kSub: return is_wide_ ? vsubpd(result, a, b) : vsubps(result, a, b);
    case VectorOp::kMul: return is_wide_ ? vmulpd(result, a, b) : vmulps(result, a, b);
    case VectorOp::kDiv: return is_wide_ ? vdivpd(result, a, b) : vdivps(result, a, b);
    case VectorOp::kLesserOrSecond: return is_wide_ ? vminpd(result, a, b) : vminps(result, a, b);
    case VectorOp::kGreaterOrSecond: return is_wide_ ? vmaxpd(result, a, b) : vmaxps(result, a, b);
    case VectorOp::kAnd: return vandps(result, a, b);
    case VectorOp::kOr: return vorps(result, a, b);
    case VectorOp::kXor: return vxorps(result, a, b);
    case VectorOp::kIntAdd: return is_wide_ ? vpaddq(result, a, b) : vpaddd(result, a, b);
    case VectorOp::kIntSub: return is_wide_ ? vpsubq(result, a, b) : vpsubd(result, a, b);
    case VectorOp::kIntShiftRight: return vpsravd(result, a, b);
    default: expect(false, "every vector operation has an instruction");
  }
}

void X86Instructions::compare(const VectorInstruction& instruction, const Vector& result, const Vector& a, Source b) {
  auto into = [&](const auto& target) {
    auto how = static_cast<uint8_t>(instruction.immediate);
    switch (instruction.op) {
      case VectorOp::kCompare: return is_wide_ ? vcmppd(target, a, b, how) : vcmpps(target, a, b, how);
      case VectorOp::kIntEqual: return is_wide_ ? vpcmpeqq(target, a, b) : vpcmpeqd(target, a, b);
      default: return is_wide_ ? vpcmpgtq(target, a, b) : vpcmpgtd(target, a, b);
    }
  };
  if (!has_masks()) {
    return into(result);
  }
  into(k1);
  is_wide_ ? vpmovm2q(result, k1) : vpmovm2d(result, k1);
}

void X86Instructions::multiply_add(VectorOp op, const Vector& result, Source a, Source b, Source c) {
  Forms forms = forms_of(op, is_wide_);
  bool swaps = is_in(b, result) || (b.isMEM() && !is_in(a, result));
  Source first = swaps ? b : a;
  Source second = swaps ? a : b;
  if (is_in(c, result)) {
    return (this->*forms.onto_result)(result, in_register(second), first);
  }
  if (!is_in(first, result)) {
    vmovups(result, first);
  }
  if (second.isMEM() && !c.isMEM()) {
    return (this->*forms.result_times_third)(result, in_register(c), second);
  }
  (this->*forms.result_times_second)(result, in_register(second), c);
}

void X86Instructions::select(const Vector& result, Source mask, Source if_true, Source if_false) {
  if (!has_masks()) {
    return vblendvps(result, in_register(if_false, 0), if_true, in_register(mask, 1));
  }
  // Truth tables over the result and the two operands that follow it.
  constexpr uint8_t kFirstChooses = 0xCA;
  constexpr uint8_t kSecondChoosesFirst = 0xE2;
  constexpr uint8_t kSecondChoosesThird = 0xB8;
  if (is_in(if_true, result)) {
    return vpternlogd(result, in_register(mask), if_false, kSecondChoosesFirst);
  }
  if (is_in(if_false, result)) {
    return vpternlogd(result, in_register(mask), if_true, kSecondChoosesThird);
  }
  if (!is_in(mask, result)) {
    vmovups(result, mask);
  }
  vpternlogd(result, in_register(if_true), if_false, kFirstChooses);
}

void X86Instructions::read(const Vector& result, const Xbyak::RegExp& address, Extent extent) {
  if (extent == Extent::kSingle) {
    return is_wide_ ? vpbroadcastq(result, ptr[address]) : vpbroadcastd(result, ptr[address]);
  }
  Vector target = extent == Extent::kMasked ? result | kTailMask | T_z : result;
  is_wide_ ? vmovupd(target, ptr[address]) : vmovups(target, ptr[address]);
}

void X86Instructions::write(const Xbyak::RegExp& address, Source value, Extent extent) {
  Vector lanes = in_register(value);
  if (extent == Extent::kSingle) {
    return is_wide_ ? vmovsd(ptr[address], Xmm(lanes.getIdx())) : vmovss(ptr[address], Xmm(lanes.getIdx()));
  }
  Xbyak::Address target = extent == Extent::kMasked ? ptr[address] | kTailMask : ptr[address];
  is_wide_ ? vmovupd(target, lanes) : vmovups(target, lanes);
}

void X86Instructions::read_bools(const Vector& result, const Xbyak::RegExp& address, Extent extent) {
  if (extent == Extent::kSingle) {
    movzx(r8d, byte[address]);
    neg(r8d);
    vmovd(Xmm(result.getIdx()), r8d);
    return vpbroadcastd(result, Xmm(result.getIdx()));
  }
  Vector target = extent == Extent::kMasked ? result | kTailMask | T_z : result;
  is_wide_ ? vpmovzxbq(target, ptr[address]) : vpmovzxbd(target, ptr[address]);
  vxorps(temporary(0), temporary(0), temporary(0));
  binary(VectorOp::kIntSub, result, temporary(0), result);
}

void X86Instructions::write_bools(const Xbyak::RegExp& address, Source value, Extent extent) {
  Vector ones = temporary(0);
  is_wide_ ? vpsrlq(ones, in_register(value), 63) : vpsrld(ones, in_register(value), 31);
  if (has_masks()) {
    Xbyak::Address target = extent == Extent::kMasked ? ptr[address] | kTailMask : ptr[address];
    return is_wide_ ? vpmovqb(target, ones) : vpmovdb(target, ones);
  }
  Xmm low(ones.getIdx());
  if (extent == Extent::kSingle) {
    vmovd(r8d, low);
    return mov(byte[address], r8b);
  }
  Xmm high(temporary(1).getIdx());
  vextracti128(high, Xbyak::Ymm(ones.getIdx()), 1);
  vpackssdw(low, low, high);
  if (is_wide_) {
    vpackssdw(low, low, low);
  }
  vpacksswb(low, low, low);
  is_wide_ ? vmovd(ptr[address], low) : vmovq(ptr[address], low);
}

}  // namespace graphmill::cpu::native
#endif
