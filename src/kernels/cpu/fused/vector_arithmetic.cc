// Arithmetic on float32 and float64: single steps, and pairs of them in one pass.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/fused/vector_arithmetic.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/cpu/fused/vector_kernels.h"
#include "kernels/cpu/fused/vector_ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::fused::HWY_NAMESPACE {
namespace {

#if GRAPHMILL_TARGET_HAS_FMA

using ir::Opcode;

// A kernel's formula is a tree of the types below. Each is built from the kernel's three operands.
template <class T, int Index>
struct Dense {
  HWY_INLINE Dense(const void* a, const void* b, const void* c)
      : elements(static_cast<const T*>(Index == 0   ? a
                                       : Index == 1 ? b
                                                    : c)) {}

  template <class D>
  HWY_INLINE hn::Vec<D> at(D d, size_t i) const {
    return hn::LoadU(d, elements + i);
  }

  const T* elements;
};

template <class T, int Index>
struct Single {
  HWY_INLINE Single(const void* a, const void* b, const void* c) : element(*Dense<T, Index>(a, b, c).elements) {}

  template <class D>
  HWY_INLINE hn::Vec<D> at(D d, size_t /*i*/) const {
    return hn::Set(d, element);
  }

  T element;
};

template <class Op, class Left, class Right>
struct Binary {
  HWY_INLINE Binary(const void* a, const void* b, const void* c) : left(a, b, c), right(a, b, c) {}

  template <class D>
  HWY_INLINE hn::Vec<D> at(D d, size_t i) const {
    return Op::apply(left.at(d, i), right.at(d, i));
  }

  Left left;
  Right right;
};

template <class T, class Formula>
void evaluate(const void* a, const void* b, const void* c, void* out, size_t count) {
  constexpr hn::ScalableTag<T> kFull;
  constexpr hn::CappedTag<T, 1> kOne;
  constexpr size_t kLanes = hn::MaxLanes(kFull);
  const Formula formula(a, b, c);
  auto* result = static_cast<T*>(out);
  size_t i = 0;
  if (count >= kLanes) {
    for (; i + 4 * kLanes <= count; i += 4 * kLanes) {
      auto first = formula.at(kFull, i);
      auto second = formula.at(kFull, i + kLanes);
      auto third = formula.at(kFull, i + 2 * kLanes);
      auto fourth = formula.at(kFull, i + 3 * kLanes);
      hn::StoreU(first, kFull, result + i);
      hn::StoreU(second, kFull, result + i + kLanes);
      hn::StoreU(third, kFull, result + i + 2 * kLanes);
      hn::StoreU(fourth, kFull, result + i + 3 * kLanes);
    }
    for (; i + kLanes <= count; i += kLanes) {
      hn::StoreU(formula.at(kFull, i), kFull, result + i);
    }
  }
  // An overlapping or masked last vector would stall the next step, whose loads could not take from these stores.
  for (; i < count; ++i) {
    result[i] = hn::GetLane(formula.at(kOne, i));
  }
}

// Calls visit.operator()<Formula>() with Op on operands 0 and 1. Where Op commutes, a splat always goes second.
template <class T, class Op, bool Commutes, class Visit>
MapKernel visit_binary(Splat splat, Visit visit) {
  if (splat == Splat::kNone) {
    return visit.template operator()<Binary<Op, Dense<T, 0>, Dense<T, 1>>>();
  }
  if (splat == Splat::kSecond) {
    return visit.template operator()<Binary<Op, Dense<T, 0>, Single<T, 1>>>();
  }
  if constexpr (Commutes) {
    return nullptr;
  } else {
    return visit.template operator()<Binary<Op, Single<T, 0>, Dense<T, 1>>>();
  }
}

template <class T, class Visit>
MapKernel visit_cheap_step(Opcode opcode, Splat splat, Visit visit) {
  switch (opcode) {
    case Opcode::kAdd: return visit_binary<T, VectorAdd, true>(splat, visit);
    case Opcode::kSub: return visit_binary<T, VectorSub, false>(splat, visit);
    case Opcode::kMul: return visit_binary<T, VectorMul, true>(splat, visit);
    default: return nullptr;
  }
}

template <class T>
MapKernel single_step(Opcode opcode, Splat splat) {
  auto kernel = []<class Formula>() -> MapKernel { return evaluate<T, Formula>; };
  switch (opcode) {
    case Opcode::kDiv: return visit_binary<T, VectorDiv, false>(splat, kernel);
    case Opcode::kMin: return visit_binary<T, VectorMin, false>(splat, kernel);
    case Opcode::kMax: return visit_binary<T, VectorMax, false>(splat, kernel);
    default: return visit_cheap_step<T>(opcode, splat, kernel);
  }
}

template <class T, class First, class Third>
MapKernel second_step(const PairSignature& pair) {
  switch (pair.second) {
    case Opcode::kAdd: return evaluate<T, Binary<VectorAdd, First, Third>>;
    case Opcode::kSub:
      return pair.c_is_left ? evaluate<T, Binary<VectorSub, Third, First>>
                            : evaluate<T, Binary<VectorSub, First, Third>>;
    case Opcode::kMul: return evaluate<T, Binary<VectorMul, First, Third>>;
    default: return nullptr;
  }
}

template <class T>
MapKernel two_steps(const PairSignature& pair) {
  return visit_cheap_step<T>(pair.first, pair.first_splat, [&pair]<class First>() {
    return pair.c_is_splat ? second_step<T, First, Single<T, 2>>(pair) : second_step<T, First, Dense<T, 2>>(pair);
  });
}

MapKernel find_single(const MapSignature& signature) {
  if (signature.operand == DType::kFloat32) {
    return single_step<float>(signature.opcode, signature.splat);
  }
  return signature.operand == DType::kFloat64 ? single_step<double>(signature.opcode, signature.splat) : nullptr;
}

MapKernel find_pair(const PairSignature& pair) {
  if (pair.dtype == DType::kFloat32) {
    return two_steps<float>(pair);
  }
  return pair.dtype == DType::kFloat64 ? two_steps<double>(pair) : nullptr;
}

#else

MapKernel find_single(const MapSignature& /*signature*/) { return nullptr; }
MapKernel find_pair(const PairSignature& /*pair*/) { return nullptr; }

#endif

}  // namespace
}  // namespace graphmill::cpu::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphmill::cpu::fused {

HWY_EXPORT(find_single);
HWY_EXPORT(find_pair);

MapKernel vector_arithmetic_kernel(const MapSignature& signature) {
  return HWY_DYNAMIC_DISPATCH(find_single)(signature);
}
MapKernel vector_pair_kernel(const PairSignature& signature) { return HWY_DYNAMIC_DISPATCH(find_pair)(signature); }

}  // namespace graphmill::cpu::fused
#endif
