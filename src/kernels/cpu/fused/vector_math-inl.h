// Elementary functions on vectors, for targets with a fused multiply-add. Included once per Highway target.
//
// A lane's result never depends on the other lanes. Each polynomial is a minimax fit over the range stated beside it,
// with its coefficients, lowest first, rounded one at a time.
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

template <class T>
struct VectorMath {
  using Tag = hn::ScalableTag<T>;
  using V = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;
  using BitsTag = hn::RebindToUnsigned<Tag>;
  using Bits = hn::Vec<BitsTag>;
  using Word = hn::TFromD<BitsTag>;
  using Limits = std::numeric_limits<T>;

  static constexpr bool kIsSingle = sizeof(T) == sizeof(float);
  static constexpr int kFractionBits = Limits::digits - 1;
  static constexpr int kSignBit = sizeof(T) * 8 - 1;
  static constexpr int kBias = Limits::max_exponent - 1;
  // From here on floats are whole numbers. Adding kRounder rounds to one, and leaves it in the lowest bits.
  static constexpr T kWhole = Word{1} << kFractionBits;
  static constexpr T kRounder = kWhole * 3 / 2;
  static constexpr T kLn2 = std::numbers::ln2_v<T>;
  static constexpr T kLn2Rest = kIsSingle ? -1.904654299957768e-09 : 2.3190468138462996e-17;
  // The exponential overflows before kExpLimit, whose nearest power of two is the first that is infinite.
  static constexpr T kExpLimit = kIsSingle ? 89 : 710;
  static constexpr T kExpVanishes = kIsSingle ? -104 : -746;
  // Beyond this, exp(-x) is lost when added to 1.
  static constexpr T kSaturation = kIsSingle ? 20 : 40;

  static HWY_INLINE V all(T x) { return hn::Set(Tag(), x); }
  static HWY_INLINE Bits all_bits(Word x) { return hn::Set(BitsTag(), x); }
  static HWY_INLINE Bits bits(V x) { return hn::BitCast(BitsTag(), x); }
  static HWY_INLINE V from_bits(Bits x) { return hn::BitCast(Tag(), x); }
  // Both keep a NaN.
  static HWY_INLINE V at_most(V x, T limit) { return lesser_or_second(all(limit), x); }
  static HWY_INLINE V at_least(V x, T limit) { return greater_or_second(all(limit), x); }
  // 2^(n - bias) for the n in the lowest bits.
  static HWY_INLINE V power_of_two(Bits biased) { return from_bits(hn::ShiftLeft<kFractionBits>(biased)); }

  template <class... Higher>
  static HWY_INLINE V polynomial(V x, T lowest, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
      return all(lowest);
    } else {
      return hn::MulAdd(polynomial(x, higher...), x, all(lowest));
    }
  }

  // exp(x) = 2^n (1 + excess)
  struct Exponential {
    Bits exponent;  // n + offset, in the lowest bits.
    V excess;
  };

  static HWY_INLINE Exponential split_exp(V x, int offset) {
    V rounder = all(kRounder + static_cast<T>(offset));
    V rounded = hn::MulAdd(x, all(std::numbers::log2e_v<T>), rounder);
    V n = rounded - rounder;
    V r = hn::NegMulAdd(n, all(kLn2Rest), hn::NegMulAdd(n, all(kLn2), x));
    V curve;  // (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 2
    if constexpr (kIsSingle) {
      curve = polynomial(r, 0.49999997F, 0.16666546F, 0.041667435F, 0.008366259F, 0.0013870635F);
    } else {
      curve = polynomial(r, 0.5000000000000006, 0.16666666666666646, 0.04166666666657612, 0.008333333333361876,
                         0.0013888888931455545, 0.0001984126976679367, 2.4801505523222863e-05, 2.7557372314080477e-06,
                         2.7625924940331684e-07, 2.506321137806928e-08);
    }
    return {bits(rounded), hn::MulAdd(r * r, curve, r)};
  }

  static HWY_INLINE V exp(V x) {
    // 2^n comes as two factors, since it need not be a normal number itself.
    auto [exponent, excess] = split_exp(at_least(at_most(x, kExpLimit), kExpVanishes), 2 * kBias);
    Bits half = hn::ShiftRight<1>(exponent);
    V first = power_of_two(half);
    return hn::MulAdd(excess, first, first) * power_of_two(exponent - half);
  }

  static HWY_INLINE V expm1(V x) {
    auto [exponent, excess] = split_exp(at_least(at_most(x, kExpLimit), -kSaturation), kBias - 1);
    V scale = power_of_two(exponent);
    V half = hn::MulAdd(excess, scale, scale - all(0.5));
    return hn::IfThenElse(hn::Abs(x) < all(Limits::epsilon() / 4), x, half + half);
  }

  // (exp(2x) - 1) / (exp(2x) + 1), which keeps its precision near 0 and cannot exceed 1.
  static HWY_INLINE V tanh(V x) {
    V magnitude = hn::Abs(x);
    auto [exponent, excess] = split_exp(at_most(magnitude + magnitude, kSaturation), kBias);
    V scale = power_of_two(exponent);
    V above_one = hn::MulAdd(excess, scale, scale - all(1));
    return hn::Or(above_one / (above_one + all(2)), hn::Xor(x, magnitude));
  }

  // Results that would be subnormal may be 0.
  static HWY_INLINE V sigmoid(V x) {
    auto [exponent, excess] = split_exp(at_least(at_most(hn::Neg(x), kExpLimit), -kSaturation), kBias);
    return all(1) / hn::MulAdd(excess + all(1), power_of_two(exponent), all(1));
  }

  // log(x / 2^shift) of a positive normal number, which is 2^k (1 + f) with 1 + f between sqrt(1/2) and sqrt(2).
  static HWY_INLINE V log_of_normal(V x, V shift) {
    constexpr auto kRootOfHalf = std::bit_cast<Word>(std::numbers::sqrt2_v<T> / 2);
    Bits moved = bits(x) + all_bits(std::bit_cast<Word>(T{1}) - kRootOfHalf);
    V k = hn::Or(from_bits(hn::ShiftRight<kFractionBits>(moved)), all(kWhole)) - (all(kWhole + kBias) + shift);
    V f = from_bits(hn::And(moved, all_bits((Word{1} << kFractionBits) - 1)) + all_bits(kRootOfHalf)) - all(1);
    V near_one;
    if constexpr (kIsSingle) {
      V curve = polynomial(f, -0.4999999F, 0.33333948F, -0.25001785F, 0.19962157F, -0.16570027F, 0.14916757F,
                           -0.1430991F, 0.08740634F);
      near_one = hn::MulAdd(f * f, curve, f);
    } else {
      // log(1 + f) = 2 atanh(s) = 2s + s^3 curve(s^2), and 2s = f - sf.
      V s = f / (f + all(2));
      V square = s * s;
      V curve = polynomial(square, 0.6666666666666734, 0.3999999999941634, 0.28571428742143057, 0.22222198589289385,
                           0.18183563846790168, 0.15314055387629807, 0.1479596416341637);
      near_one = hn::MulAdd(s, hn::MulSub(square, curve, f), f);
    }
    return hn::MulAdd(k, all(kLn2), near_one);
  }

  static HWY_INLINE Mask is_positive_normal(V x) { return hn::And(x >= all(Limits::min()), x <= all(Limits::max())); }

  static HWY_NOINLINE V log_of_any(V x) {
    Mask is_small = x < all(Limits::min());
    V result =
        log_of_normal(hn::IfThenElse(is_small, x * all(kWhole), x), hn::IfThenElseZero(is_small, all(kFractionBits)));
    result = hn::IfThenElse(x <= all(Limits::max()), result, x);
    result = hn::IfThenElse(x == all(0), all(-Limits::infinity()), result);
    return hn::IfThenElse(x < all(0), all(Limits::quiet_NaN()), result);
  }

  static HWY_INLINE V log(V x) {
    return HWY_LIKELY(hn::AllTrue(Tag(), is_positive_normal(x))) ? log_of_normal(x, all(0)) : log_of_any(x);
  }

  // log(1 + x), and to first order the effect of what rounding 1 + x lost.
  static HWY_INLINE V log1p(V x) {
    V sum = x + all(1);
    V correction = hn::IfThenElseZero(is_positive_normal(sum), (x - (sum - all(1))) / sum);
    return hn::IfThenElse(sum == all(1), x, log(sum) + correction);
  }

  static HWY_INLINE V sqrt(V x) { return hn::Sqrt(x); }
  static HWY_INLINE V rsqrt(V x) { return all(1) / hn::Sqrt(x); }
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
  static HWY_INLINE V erf(V x) {
    // erf(x) / x - 1 in x^2, for |x| <= 1
    V near_zero = hn::MulAdd(x,
                             polynomial(x * x, 0.12837917F, -0.3761263F, 0.11283618F, -0.026855126F, 0.005190734F,
                                        -0.00080307614F, 7.920369e-05F),
                             x);
    // log(erfc(x)) in x - 1, for 1 <= x <= 4
    V magnitude = hn::Abs(x);
    V log_rest = polynomial(at_most(magnitude, 4) - all(1), -1.8496056F, -2.63896F, -0.8432181F, -0.04104715F,
                            0.009046319F, -0.0011569681F);
    auto [exponent, excess] = split_exp(log_rest, kBias);
    V far = hn::NegMulAdd(excess + all(1), power_of_two(exponent), all(1));
    return hn::IfThenElse(magnitude >= all(1), hn::CopySignToAbs(far, x), near_zero);
  }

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
