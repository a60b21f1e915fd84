// Steps that mix element widths or work on integers. Their plain loops are compiled, and so vectorised, per target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fused/vectorised_loops.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/fused/scalar_ops.h"
#include "kernels/cpu/fused/vector_kernels.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::fused::HWY_NAMESPACE {
namespace {

using ir::Opcode;

template <class T, class Op>
void unary(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    static_cast<std::invoke_result_t<Op, T>*>(out)[i] = Op{}(static_cast<const T*>(a)[i]);
  }
}

template <class T, class Op, Splat Which>
void binary(const void* a, const void* b, const void* /*c*/, void* out, size_t count) {
  const auto* left = static_cast<const T*>(a);
  const auto* right = static_cast<const T*>(b);
  auto* result = static_cast<std::invoke_result_t<Op, T, T>*>(out);
  T splat = Which == Splat::kFirst ? *left : *right;
  if (count == 1) {  // A loop's counter or condition.
    *result = Op{}(*left, *right);
    return;
  }
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    result[i] = Op{}(Which == Splat::kFirst ? splat : left[i], Which == Splat::kSecond ? splat : right[i]);
  }
}

template <size_t Size>
void select(const void* a, const void* b, const void* c, void* out, size_t count) {
  using Bits = typename Opaque<Size>::Bits;
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    auto mask = static_cast<Bits>(Bits{0} - static_cast<const Bool*>(a)[i]);
    static_cast<Bits*>(out)[i] = (static_cast<const Bits*>(b)[i] & mask) | (static_cast<const Bits*>(c)[i] & ~mask);
  }
}

template <size_t Size>
void fill(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  using Bits = typename Opaque<Size>::Bits;
  Bits value = *static_cast<const Bits*>(a);
#pragma omp simd
  for (size_t i = 0; i < count; ++i) {
    static_cast<Bits*>(out)[i] = value;
  }
}

// For an operation that commutes, or whose first operand is rarely a splat.
template <class T, class Op>
MapKernel splat_second(Splat splat) {
  if (splat == Splat::kFirst) {
    return nullptr;
  }
  return splat == Splat::kNone ? binary<T, Op, Splat::kNone> : binary<T, Op, Splat::kSecond>;
}

template <class T, class Op>
MapKernel splat_either(Splat splat) {
  return splat == Splat::kFirst ? binary<T, Op, Splat::kFirst> : splat_second<T, Op>(splat);
}

template <class T>
MapKernel cast_kernel(DType result) {
  switch (result) {
    case DType::kFloat32: return unary<T, Convert<float>>;
    case DType::kFloat64: return unary<T, Convert<double>>;
    case DType::kInt32: return unary<T, Convert<int32_t>>;
    case DType::kInt64: return unary<T, Convert<int64_t>>;
    default: return nullptr;
  }
}

template <class T>
MapKernel bitwise_kernel(Opcode opcode, Splat splat) {
  switch (opcode) {
    case Opcode::kNot: return unary<T, Not>;
    case Opcode::kAnd: return splat_second<T, And>(splat);
    case Opcode::kOr: return splat_second<T, Or>(splat);
    case Opcode::kXor: return splat_second<T, Xor>(splat);
    default: return nullptr;
  }
}

template <class T>
MapKernel arithmetic_kernel(Opcode opcode, Splat splat) {
  switch (opcode) {
    case Opcode::kAdd: return splat_second<T, Add>(splat);
    case Opcode::kSub: return splat_second<T, Sub>(splat);
    case Opcode::kMul: return splat_second<T, Mul>(splat);
    case Opcode::kMin: return splat_second<T, Min>(splat);
    case Opcode::kMax: return splat_second<T, Max>(splat);
    default: break;
  }
  if constexpr (Floating<T>) {
    return opcode == Opcode::kDiv ? splat_second<T, std::divides<T>>(splat) : nullptr;
  } else if constexpr (std::is_same_v<T, int32_t>) {  // Random numbers are made from such words.
    return opcode == Opcode::kShiftRight ? splat_second<T, ShiftRight>(splat) : bitwise_kernel<T>(opcode, splat);
  } else {
    return nullptr;
  }
}

template <class T>
MapKernel number_kernel(const MapSignature& signature) {
  switch (signature.opcode) {
    case Opcode::kCast: return cast_kernel<T>(signature.result);
    case Opcode::kNeg: return unary<T, Neg>;
    case Opcode::kAbs: return unary<T, Abs>;
    case Opcode::kSign: return unary<T, Sign>;
    case Opcode::kEqual: return splat_second<T, Equal>(signature.splat);
    case Opcode::kNotEqual: return splat_second<T, NotEqual>(signature.splat);
    case Opcode::kLess: return splat_either<T, Less>(signature.splat);
    case Opcode::kLessEqual: return splat_either<T, LessEqual>(signature.splat);
    default:
      if constexpr (Floating<T> && GRAPHMILL_TARGET_HAS_FMA) {
        return nullptr;  // See vector_arithmetic.cc.
      } else {
        return arithmetic_kernel<T>(signature.opcode, signature.splat);
      }
  }
}

MapKernel select_kernel(size_t element_size) {
  return visit_element_size(element_size, []<size_t Size>() -> MapKernel {
    if constexpr (Size <= sizeof(uint64_t)) {
      return select<Size>;
    }
    return nullptr;
  });
}

MapKernel find_map(const MapSignature& signature) {
  if (signature.opcode == Opcode::kSelect) {
    return select_kernel(dtype_size(signature.result));
  }
  switch (signature.operand) {
    case DType::kFloat32: return number_kernel<float>(signature);
    case DType::kFloat64: return number_kernel<double>(signature);
    case DType::kInt32: return number_kernel<int32_t>(signature);
    case DType::kInt64: return number_kernel<int64_t>(signature);
    case DType::kBool:
    case DType::kUInt8:
      return signature.opcode == Opcode::kCast ? cast_kernel<uint8_t>(signature.result)
                                               : bitwise_kernel<Bool>(signature.opcode, signature.splat);
    default: return nullptr;
  }
}

MapKernel find_fill(size_t element_size) {
  return visit_element_size(element_size, []<size_t Size>() -> MapKernel { return fill<Size>; });
}

}  // namespace
}  // namespace graphmill::cpu::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::fused {

HWY_EXPORT(find_map);
HWY_EXPORT(find_fill);

MapKernel vectorised_loop_kernel(const MapSignature& signature) { return HWY_DYNAMIC_DISPATCH(find_map)(signature); }
MapKernel vectorised_fill_kernel(size_t element_size) { return HWY_DYNAMIC_DISPATCH(find_fill)(element_size); }

}  // namespace graphmill::cpu::fused
#endif
