// The formulas on Highway's vectors, and the functions that generated code lacks. Included once per Highway target.
#if defined(GRAPHMILL_FUSED_VECTOR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef GRAPHMILL_FUSED_VECTOR_MATH_INL_H
#undef GRAPHMILL_FUSED_VECTOR_MATH_INL_H
#else
#define GRAPHMILL_FUSED_VECTOR_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "kernels/cpu/fused/vector_kernels.h"
#include "kernels/cpu/fused/vector_ops-inl.h"

#if GRAPHMILL_TARGET_HAS_FMA
HWY_BEFORE_NAMESPACE();
namespace graphmill::cpu::fused::HWY_NAMESPACE {

template <class Float>
struct HighwayLanes {
  using T = Float;
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;
  using BitsTag = hn::RebindToUnsigned<Tag>;
  using Bits = hn::Vec<BitsTag>;
  using Word = hn::TFromD<BitsTag>;

  static HWY_INLINE V all(T x) { return hn::Set(Tag(), x); }
  static HWY_INLINE Bits all_bits(Word x) { return hn::Set(BitsTag(), x); }
  static HWY_INLINE Bits bits(V x) { return hn::BitCast(BitsTag(), x); }
  static HWY_INLINE V from_bits(Bits x) { return hn::BitCast(Tag(), x); }
  static HWY_INLINE V lesser(V a, V b) { return lesser_or_second(a, b); }
  static HWY_INLINE V greater(V a, V b) { return greater_or_second(a, b); }
  static HWY_INLINE bool is_known_true(Mask mask) { return hn::AllTrue(Tag(), mask); }
};

#include "kernels/cpu/fused/formulas-inl.h"

template <class T>
struct VectorMath : Formulas<HighwayLanes<T>> {
  using V = typename HighwayLanes<T>::V;
  using Limits = std::numeric_limits<T>;
  using HighwayLanes<T>::all;

  static HWY_INLINE V floor(V x) { return hn::Floor(x); }
  static HWY_INLINE V ceil(V x) { return hn::Ceil(x); }
  static HWY_INLINE V round(V x) { return hn::Round(x); }

  // Powers with the common exponents.
  static HWY_INLINE V identity(V x) { return x; }
  static HWY_INLINE V square(V x) { return x * x; }
  static HWY_INLINE V cube(V x) { return x * x * x; }
  static HWY_INLINE V reciprocal(V x) { return all(1) / x; }
  // Unlike sqrt, pow gives -0 and minus infinity positive results.
  static HWY_INLINE V power_of_half(V x) {
    return hn::IfThenElse(x == all(-Limits::infinity()), all(Limits::infinity()), hn::Sqrt(x) + all(0));
  }
};

// The functions that only float32 has.
struct SingleMath : VectorMath<float> {
  // Three parts of pi / 2 reduce arguments up to here. The C library takes the rest.
  static constexpr float kLargestAngle = 50000;

  template <bool IsCosine>
  static HWY_NOINLINE V with_large_angles(V x, V results) {
    std::array<float, hn::MaxLanes(Tag())> angles;
    std::array<float, hn::MaxLanes(Tag())> lanes;
    hn::StoreU(x, Tag(), angles.data());
    hn::StoreU(results, Tag(), lanes.data());
    for (size_t lane = 0; lane < lanes.size(); ++lane) {
      if (std::abs(angles[lane]) > kLargestAngle) {
        lanes[lane] = IsCosine ? std::cos(angles[lane]) : std::sin(angles[lane]);
      }
    }
    return hn::LoadU(Tag(), lanes.data());
  }

  // A cosine is the sine of a quarter turn more.
  template <bool IsCosine>
  static HWY_INLINE V sine_or_cosine(V x) {
    V magnitude = hn::Abs(x);
    V rounder = all(kRounder + (IsCosine ? 1 : 0));
    V quarters = hn::MulAdd(magnitude, all(2 * std::numbers::inv_pi_v<float>), rounder);
    V n = quarters - rounder;
    V r = hn::NegMulAdd(n, all(0x1.921fb6p0F), magnitude);
    r = hn::NegMulAdd(n, all(-0x1.777a5cp-25F), r);
    r = hn::NegMulAdd(n, all(-0x1.ee59dap-50F), r);
    // For |r| <= 0.79
    V square = r * r;
    V sine = hn::MulAdd(r * square, polynomial(square, -0.16666655F, 0.008332183F, -0.00019516832F), r);
    V cosine = polynomial(square, 1.0F, -0.5F, 0.041666646F, -0.0013887301F, 2.4430661e-05F);
    Mask is_odd = hn::RebindMask(Tag(), hn::TestBit(bits(quarters), all_bits(1)));
    V sign = from_bits(hn::ShiftLeft<kSignBit - 1>(bits(quarters)));
    sign = hn::And(IsCosine ? sign : hn::Xor(sign, x), all(-0.0F));
    V result = hn::Xor(hn::IfThenElse(is_odd, cosine, sine), sign);
    return HWY_LIKELY(hn::AllFalse(Tag(), magnitude > all(kLargestAngle))) ? result
                                                                           : with_large_angles<IsCosine>(x, result);
  }

  static HWY_INLINE V sin(V x) { return sine_or_cosine<false>(x); }
  static HWY_INLINE V cos(V x) { return sine_or_cosine<true>(x); }

  // In float64, because the exponent magnifies the error of the logarithm.
  template <class HalfVector>
  static HWY_INLINE HalfVector positive_pow(HalfVector base, HalfVector exponent) {
    using Wide = VectorMath<double>;
    Wide::V logarithm = Wide::log(hn::PromoteTo(Wide::Tag(), base));
    return hn::DemoteTo(hn::Half<Tag>(), Wide::exp(hn::PromoteTo(Wide::Tag(), exponent) * logarithm));
  }

  static HWY_INLINE V pow(V base, V exponent) {
    constexpr hn::Half<Tag> kHalf;
    V magnitude = hn::Abs(base);
    V result = hn::Combine(Tag(), positive_pow(hn::UpperHalf(kHalf, magnitude), hn::UpperHalf(kHalf, exponent)),
                           positive_pow(hn::LowerHalf(kHalf, magnitude), hn::LowerHalf(kHalf, exponent)));
    result = hn::IfThenElse(hn::Or(exponent == all(0), magnitude == all(1)), all(1), result);
    Mask is_whole = hn::Floor(exponent) == exponent;
    V halved = exponent * all(0.5);
    Mask is_odd = hn::And(is_whole, hn::Floor(halved) < halved);
    Mask is_undefined = hn::AndNot(is_whole, hn::And(base < all(0), magnitude <= all(Limits::max())));
    return hn::IfThenElse(is_undefined, all(Limits::quiet_NaN()),
                          hn::IfThenElse(is_odd, hn::CopySign(result, base), result));
  }
};

}  // namespace graphmill::cpu::fused::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif

#endif
