// Kernels for the functions of vector_math-inl.h, and for casts of float16.

// Interleaves the long dependency chains of neighbouring vectors, which GCC does not do on x86 unless asked.
#if !defined(__clang__)
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fused/vector_math.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>

#include "base/half.h"
#include "kernels/cpu/fused/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::fused::HWY_NAMESPACE {
namespace {

#if GRAPHMILL_TARGET_HAS_FMA

using ir::Opcode;

template <class T>
using Vector = hn::Vec<hn::ScalableTag<T>>;

template <class T>
constexpr size_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());

// A tail goes through a whole vector too, so that an element's result does not depend on its position.
template <class T>
HWY_NOINLINE Vector<T> load_tail(const T* elements, size_t count) {
  constexpr hn::ScalableTag<T> kTag;
  Vector<T> lanes = hn::Set(kTag, elements[count - 1]);
  for (size_t lane = count - 1; lane > 0; --lane) {
    lanes = hn::IfThenElse(hn::FirstN(kTag, lane), hn::Set(kTag, elements[lane - 1]), lanes);
  }
  return lanes;
}

template <class T>
HWY_INLINE Vector<T> load_up_to(const T* elements, size_t count) {
  return count >= kLanes<T> ? hn::LoadU(hn::ScalableTag<T>(), elements) : load_tail(elements, count);
}

template <class D, class T>
HWY_INLINE void store_up_to(D d, hn::Vec<D> lanes, T* elements, size_t count) {
  if (count >= hn::MaxLanes(d)) {
    hn::StoreU(lanes, d, elements);
  } else if constexpr (hn::MaxLanes(D()) > 1) {
    constexpr hn::Half<D> kHalf;
    auto rest = hn::LowerHalf(kHalf, lanes);
    if (count > hn::MaxLanes(kHalf)) {
      hn::StoreU(rest, kHalf, elements);
      rest = hn::UpperHalf(kHalf, lanes);
      elements += hn::MaxLanes(kHalf);
      count -= hn::MaxLanes(kHalf);
    }
    store_up_to(kHalf, rest, elements, count);
  }
}

template <class T, Vector<T> (*Function)(Vector<T>)>
void unary(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  constexpr hn::ScalableTag<T> kTag;
  const auto* in = static_cast<const T*>(a);
  auto* result = static_cast<T*>(out);
  size_t i = 0;
  for (; i + 4 * kLanes<T> <= count; i += 4 * kLanes<T>) {
    Vector<T> first = Function(hn::LoadU(kTag, in + i));
    Vector<T> second = Function(hn::LoadU(kTag, in + i + kLanes<T>));
    Vector<T> third = Function(hn::LoadU(kTag, in + i + 2 * kLanes<T>));
    Vector<T> fourth = Function(hn::LoadU(kTag, in + i + 3 * kLanes<T>));
    hn::StoreU(first, kTag, result + i);
    hn::StoreU(second, kTag, result + i + kLanes<T>);
    hn::StoreU(third, kTag, result + i + 2 * kLanes<T>);
    hn::StoreU(fourth, kTag, result + i + 3 * kLanes<T>);
  }
  for (; i < count; i += kLanes<T>) {
    store_up_to(kTag, Function(load_up_to(in + i, count - i)), result + i, count - i);
  }
}

template <bool ExponentIsSplat>
void power(const void* a, const void* b, const void* /*c*/, void* out, size_t count) {
  const auto* exponents = static_cast<const float*>(b);
  for (size_t i = 0; i < count; i += kLanes<float>) {
    Vector<float> base = load_up_to(static_cast<const float*>(a) + i, count - i);
    Vector<float> exponent = ExponentIsSplat ? SingleMath::all(*exponents) : load_up_to(exponents + i, count - i);
    store_up_to(SingleMath::Tag(), SingleMath::pow(base, exponent), static_cast<float*>(out) + i, count - i);
  }
}

template <class T>
void power_of_splat(const void* a, const void* b, const void* c, void* out, size_t count) {
  using Math = VectorMath<T>;
  T exponent = *static_cast<const T*>(b);
  if (exponent == 1) {
    unary<T, Math::identity>(a, b, c, out, count);
  } else if (exponent == 2) {
    unary<T, Math::square>(a, b, c, out, count);
  } else if (exponent == 3) {
    unary<T, Math::cube>(a, b, c, out, count);
  } else if (exponent == -1) {
    unary<T, Math::reciprocal>(a, b, c, out, count);
  } else if (exponent == T{0.5}) {
    unary<T, Math::power_of_half>(a, b, c, out, count);
  } else if constexpr (Math::kIsSingle) {
    power<true>(a, b, c, out, count);
  } else {
    for (size_t i = 0; i < count; ++i) {
      static_cast<T*>(out)[i] = std::pow(static_cast<const T*>(a)[i], exponent);
    }
  }
}

constexpr hn::Rebind<hwy::float16_t, SingleMath::Tag> kFloat16Tag;

void widen_float16(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  size_t i = 0;
  for (; i + kLanes<float> <= count; i += kLanes<float>) {
    auto narrow = hn::LoadU(kFloat16Tag, static_cast<const hwy::float16_t*>(a) + i);
    hn::StoreU(hn::PromoteTo(SingleMath::Tag(), narrow), SingleMath::Tag(), static_cast<float*>(out) + i);
  }
  for (; i < count; ++i) {
    static_cast<float*>(out)[i] = float16_to_float(static_cast<const uint16_t*>(a)[i]);
  }
}

void narrow_to_float16(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  size_t i = 0;
  for (; i + kLanes<float> <= count; i += kLanes<float>) {
    Vector<float> wide = hn::LoadU(SingleMath::Tag(), static_cast<const float*>(a) + i);
    hn::StoreU(hn::DemoteTo(kFloat16Tag, wide), kFloat16Tag, static_cast<hwy::float16_t*>(out) + i);
  }
  for (; i < count; ++i) {
    static_cast<uint16_t*>(out)[i] = float_to_float16(static_cast<const float*>(a)[i]);
  }
}

template <class T>
MapKernel kernel_of(const MapSignature& signature) {
  using Math = VectorMath<T>;
  switch (signature.opcode) {
    case Opcode::kSqrt: return unary<T, Math::sqrt>;
    case Opcode::kRsqrt: return unary<T, Math::rsqrt>;
    case Opcode::kExp: return unary<T, Math::exp>;
    case Opcode::kExpm1: return unary<T, Math::expm1>;
    case Opcode::kLog: return unary<T, Math::log>;
    case Opcode::kLog1p: return unary<T, Math::log1p>;
    case Opcode::kTanh: return unary<T, Math::tanh>;
    case Opcode::kSigmoid: return unary<T, Math::sigmoid>;
    case Opcode::kFloor: return unary<T, Math::floor>;
    case Opcode::kCeil: return unary<T, Math::ceil>;
    case Opcode::kRound: return unary<T, Math::round>;
    case Opcode::kPow: return signature.splat == Splat::kSecond ? power_of_splat<T> : nullptr;
    default: return nullptr;
  }
}

MapKernel single_kernel_of(const MapSignature& signature) {
  switch (signature.opcode) {
    case Opcode::kCast: return signature.result == DType::kFloat16 ? narrow_to_float16 : nullptr;
    case Opcode::kErf: return unary<float, SingleMath::single_erf>;
    case Opcode::kSin: return unary<float, SingleMath::sin>;
    case Opcode::kCos: return unary<float, SingleMath::cos>;
    case Opcode::kPow: return signature.splat == Splat::kNone ? power<false> : kernel_of<float>(signature);
    default: return kernel_of<float>(signature);
  }
}

MapKernel find_function(const MapSignature& signature) {
  if (signature.opcode == Opcode::kCast && signature.operand == DType::kFloat16) {
    return signature.result == DType::kFloat32 ? widen_float16 : nullptr;
  }
  if (signature.operand == DType::kFloat32) {
    return single_kernel_of(signature);
  }
  return signature.operand == DType::kFloat64 ? kernel_of<double>(signature) : nullptr;
}

#else

MapKernel find_function(const MapSignature& /*signature*/) { return nullptr; }

#endif

}  // namespace
}  // namespace graphmill::cpu::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::fused {

HWY_EXPORT(find_function);

MapKernel vector_math_kernel(const MapSignature& signature) { return HWY_DYNAMIC_DISPATCH(find_function)(signature); }

}  // namespace graphmill::cpu::fused
#endif
