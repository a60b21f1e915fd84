// The binary operations on vectors of floats that maps and reductions share. Included once per Highway target.
#if defined(GRAPHMILL_FUSED_VECTOR_OPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHMILL_FUSED_VECTOR_OPS_INL_H
#undef GRAPHMILL_FUSED_VECTOR_OPS_INL_H
#else
#define GRAPHMILL_FUSED_VECTOR_OPS_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::fused::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

struct VectorAdd {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return a + b;
  }
};

struct VectorSub {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return a - b;
  }
};

struct VectorMul {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return a * b;
  }
};

struct VectorDiv {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return a / b;
  }
};

// a < b ? a : b, so b if either is NaN. That is x86's own instruction.
template <class V>
HWY_INLINE V lesser_or_second(V a, V b) {
  return HWY_ARCH_X86 ? hn::Min(a, b) : hn::IfThenElse(a < b, a, b);
}

template <class V>
HWY_INLINE V greater_or_second(V a, V b) {
  return HWY_ARCH_X86 ? hn::Max(a, b) : hn::IfThenElse(a > b, a, b);
}

// A NaN in b sets every bit, which is a NaN too. That test is off the path of a running result in a.
struct VectorMin {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Or(lesser_or_second(b, a), hn::VecFromMask(hn::DFromV<V>(), hn::IsNaN(b)));
  }
};

struct VectorMax {
  template <class V>
  static HWY_INLINE V apply(V a, V b) {
    return hn::Or(greater_or_second(b, a), hn::VecFromMask(hn::DFromV<V>(), hn::IsNaN(b)));
  }
};

}  // namespace graphmill::cpu::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
