// Elementary functions on vectors with a fused multiply-add. Each user includes this inside a namespace of its own:
// every Highway target, and the code generator, whose vectors only record what is done to them.
//
// A lane's result never depends on the other lanes. Each polynomial is a minimax fit over the range stated beside it,
// with its coefficients, lowest first, rounded one at a time.

template <class Lanes>
struct Formulas : Lanes {
  using T = typename Lanes::T;
  using V = typename Lanes::V;
  using Mask = typename Lanes::Mask;
  using Bits = typename Lanes::Bits;
  using Word = typename Lanes::Word;
  using Limits = std::numeric_limits<T>;
  using Lanes::all, Lanes::all_bits, Lanes::bits, Lanes::from_bits, Lanes::greater, Lanes::is_known_true, Lanes::lesser;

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

  static HWY_INLINE V sign_bit_of(V x) { return And(x, all(-0.0)); }
  static HWY_INLINE V magnitude_of(V x) { return And(x, from_bits(all_bits(~Word{0} >> 1))); }
  static HWY_INLINE V negative(V x) { return Xor(x, all(-0.0)); }
  // Both keep a NaN.
  static HWY_INLINE V at_most(V x, T limit) { return lesser(all(limit), x); }
  static HWY_INLINE V at_least(V x, T limit) { return greater(all(limit), x); }
  // 2^(n - bias) for the n in the lowest bits.
  static HWY_INLINE V power_of_two(Bits biased) { return from_bits(ShiftLeft<kFractionBits>(biased)); }

  template <class... Higher>
  static HWY_INLINE V polynomial(V x, T lowest, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
      return all(lowest);
    } else {
      return MulAdd(polynomial(x, higher...), x, all(lowest));
    }
  }

  // exp(x) = 2^n (1 + excess)
  struct Exponential {
    Bits exponent;  // n + offset, in the lowest bits.
    V excess;
  };

  static HWY_INLINE Exponential split_exp(V x, int offset) {
    V rounder = all(kRounder + static_cast<T>(offset));
    V rounded = MulAdd(x, all(std::numbers::log2e_v<T>), rounder);
    V n = rounded - rounder;
    V r = NegMulAdd(n, all(kLn2Rest), NegMulAdd(n, all(kLn2), x));
    V curve;  // (exp(r) - 1 - r) / r^2 for |r| <= ln(2) / 2
    if constexpr (kIsSingle) {
      curve = polynomial(r, 0.49999997F, 0.16666546F, 0.041667435F, 0.008366259F, 0.0013870635F);
    } else {
      curve = polynomial(r, 0.5000000000000006, 0.16666666666666646, 0.04166666666657612, 0.008333333333361876,
                         0.0013888888931455545, 0.0001984126976679367, 2.4801505523222863e-05, 2.7557372314080477e-06,
                         2.7625924940331684e-07, 2.506321137806928e-08);
    }
    return {bits(rounded), MulAdd(r * r, curve, r)};
  }

  static HWY_INLINE V exp(V x) {
    // 2^n comes as two factors, since it need not be a normal number itself.
    auto [exponent, excess] = split_exp(at_least(at_most(x, kExpLimit), kExpVanishes), 2 * kBias);
    Bits half = ShiftRight<1>(exponent);
    V first = power_of_two(half);
    return MulAdd(excess, first, first) * power_of_two(exponent - half);
  }

  static HWY_INLINE V expm1(V x) {
    auto [exponent, excess] = split_exp(at_least(at_most(x, kExpLimit), -kSaturation), kBias - 1);
    V scale = power_of_two(exponent);
    V half = MulAdd(excess, scale, scale - all(0.5));
    return IfThenElse(magnitude_of(x) < all(Limits::epsilon() / 4), x, half + half);
  }

  // (exp(2x) - 1) / (exp(2x) + 1), which keeps its precision near 0 and cannot exceed 1.
  static HWY_INLINE V tanh(V x) {
    V magnitude = magnitude_of(x);
    auto [exponent, excess] = split_exp(at_most(magnitude + magnitude, kSaturation), kBias);
    V scale = power_of_two(exponent);
    V above_one = MulAdd(excess, scale, scale - all(1));
    return Or(above_one / (above_one + all(2)), Xor(x, magnitude));
  }

  // Results that would be subnormal may be 0.
  static HWY_INLINE V sigmoid(V x) {
    auto [exponent, excess] = split_exp(at_least(at_most(negative(x), kExpLimit), -kSaturation), kBias);
    return all(1) / MulAdd(excess + all(1), power_of_two(exponent), all(1));
  }

  // log(x / 2^shift) of a positive normal number, which is 2^k (1 + f) with 1 + f between sqrt(1/2) and sqrt(2).
  static HWY_INLINE V log_of_normal(V x, V shift) {
    constexpr auto kRootOfHalf = std::bit_cast<Word>(std::numbers::sqrt2_v<T> / 2);
    Bits moved = bits(x) + all_bits(std::bit_cast<Word>(T{1}) - kRootOfHalf);
    V k = Or(from_bits(ShiftRight<kFractionBits>(moved)), all(kWhole)) - (all(kWhole + kBias) + shift);
    V f = from_bits(And(moved, all_bits((Word{1} << kFractionBits) - 1)) + all_bits(kRootOfHalf)) - all(1);
    V near_one;
    if constexpr (kIsSingle) {
      V curve = polynomial(f, -0.4999999F, 0.33333948F, -0.25001785F, 0.19962157F, -0.16570027F, 0.14916757F,
                           -0.1430991F, 0.08740634F);
      near_one = MulAdd(f * f, curve, f);
    } else {
      // log(1 + f) = 2 atanh(s) = 2s + s^3 curve(s^2), and 2s = f - sf.
      V s = f / (f + all(2));
      V square = s * s;
      V curve = polynomial(square, 0.6666666666666734, 0.3999999999941634, 0.28571428742143057, 0.22222198589289385,
                           0.18183563846790168, 0.15314055387629807, 0.1479596416341637);
      near_one = MulAdd(s, MulSub(square, curve, f), f);
    }
    return MulAdd(k, all(kLn2), near_one);
  }

  static HWY_INLINE Mask is_positive_normal(V x) { return And(x >= all(Limits::min()), x <= all(Limits::max())); }

  static HWY_NOINLINE V log_of_any(V x) {
    Mask is_small = x < all(Limits::min());
    V result = log_of_normal(IfThenElse(is_small, x * all(kWhole), x), IfThenElseZero(is_small, all(kFractionBits)));
    result = IfThenElse(x <= all(Limits::max()), result, x);
    result = IfThenElse(x == all(0), all(-Limits::infinity()), result);
    return IfThenElse(x < all(0), all(Limits::quiet_NaN()), result);
  }

  static HWY_INLINE V log(V x) {
    return HWY_LIKELY(is_known_true(is_positive_normal(x))) ? log_of_normal(x, all(0)) : log_of_any(x);
  }

  // log(1 + x), and to first order the effect of what rounding 1 + x lost.
  static HWY_INLINE V log1p(V x) {
    V sum = x + all(1);
    V correction = IfThenElseZero(is_positive_normal(sum), (x - (sum - all(1))) / sum);
    return IfThenElse(sum == all(1), x, log(sum) + correction);
  }

  static HWY_INLINE V sqrt(V x) { return Sqrt(x); }
  static HWY_INLINE V rsqrt(V x) { return all(1) / Sqrt(x); }

  // Accurate enough for float32 only.
  static HWY_INLINE V single_erf(V x) {
    // erf(x) / x - 1 in x^2, for |x| <= 1
    V near_zero = MulAdd(x,
                         polynomial(x * x, 0.12837917F, -0.3761263F, 0.11283618F, -0.026855126F, 0.005190734F,
                                    -0.00080307614F, 7.920369e-05F),
                         x);
    // log(erfc(x)) in x - 1, for 1 <= x <= 4
    V magnitude = magnitude_of(x);
    V log_rest = polynomial(at_most(magnitude, 4) - all(1), -1.8496056F, -2.63896F, -0.8432181F, -0.04104715F,
                            0.009046319F, -0.0011569681F);
    auto [exponent, excess] = split_exp(log_rest, kBias);
    V far = NegMulAdd(excess + all(1), power_of_two(exponent), all(1));
    return IfThenElse(magnitude >= all(1), Or(far, sign_bit_of(x)), near_zero);
  }
};
