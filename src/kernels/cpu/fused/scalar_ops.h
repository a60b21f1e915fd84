// The basic operations on single elements. They have no branches, so loops over them vectorise.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "kernels/cpu/fused/elements.h"

namespace graphmill::cpu::fused {

// Integers wrap because their arithmetic happens in the unsigned type.
template <class T>
auto wrapping(T x) {
  if constexpr (Integer<T>) {
    return static_cast<std::make_unsigned_t<T>>(x);
  } else {
    return x;
  }
}

struct Neg {
  template <class T>
  T operator()(T x) const {
    return static_cast<T>(-wrapping(x));
  }
};

struct Abs {
  template <class T>
  auto operator()(T x) const {
    if constexpr (Inexact<T>) {
      return std::abs(x);
    } else {
      return std::max(x, std::is_signed_v<T> ? Neg{}(x) : x);
    }
  }
};

struct Sign {
  template <class T>
  T operator()(T x) const {
    if constexpr (Complex<T>) {
      return x == T{} ? T{} : x / std::abs(x);
    } else if constexpr (Floating<T>) {
      return std::abs(x) > 0 ? std::copysign(T{1}, x) : T{};
    } else {
      return (x > T{} ? T{1} : T{}) - (std::less<T>{}(x, T{}) ? T{1} : T{});
    }
  }
};

struct Not {
  template <Integer T>
  T operator()(T x) const {
    return static_cast<T>(std::is_same_v<T, Bool> ? x ^ 1 : ~x);
  }
};

struct And {
  template <Integer T>
  T operator()(T a, T b) const {
    return a & b;
  }
};

struct Or {
  template <Integer T>
  T operator()(T a, T b) const {
    return a | b;
  }
};

struct Xor {
  template <Integer T>
  T operator()(T a, T b) const {
    return a ^ b;
  }
};

struct Add {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) + wrapping(b));
  }
};

struct Sub {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) - wrapping(b));
  }
};

struct Mul {
  template <class T>
  T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) * wrapping(b));
  }
};

struct Min {
  template <Real T>
  T operator()(T a, T b) const {
    T least = b < a ? b : a;  // a if either is NaN.
    return std::isnan(b) ? b : least;
  }
};

struct Max {
  template <Real T>
  T operator()(T a, T b) const {
    T most = b > a ? b : a;
    return std::isnan(b) ? b : most;
  }
};

template <Integer T>
T shift_count(T count) {
  return std::clamp<T>(count, 0, sizeof(T) * 8 - 1);
}

struct ShiftLeft {
  template <Integer T>
  T operator()(T a, T b) const {
    return static_cast<T>(wrapping(a) << shift_count(b));
  }
};

struct ShiftRight {
  template <Integer T>
  T operator()(T a, T b) const {
    return static_cast<T>(a >> shift_count(b));
  }
};

struct Equal {
  template <class T>
  Bool operator()(T a, T b) const {
    return a == b;
  }
};

struct NotEqual {
  template <class T>
  Bool operator()(T a, T b) const {
    return a != b;
  }
};

struct Less {
  template <Real T>
  Bool operator()(T a, T b) const {
    return a < b;
  }
};

struct LessEqual {
  template <Real T>
  Bool operator()(T a, T b) const {
    return a <= b;
  }
};

// Truncates as x86 does, on every processor: NaN and numbers out of range give the lowest integer.
template <std::signed_integral To, Floating From>
To truncate_to(From x) {
  constexpr auto kLowest = static_cast<From>(std::numeric_limits<To>::min());
  return static_cast<To>(std::abs(x) < -kLowest ? x : kLowest);
}

template <Real To>
struct Convert {
  template <Real From>
  To operator()(From x) const {
    if constexpr (Floating<To> || Integer<From>) {
      return static_cast<To>(x);
    } else if constexpr (std::is_same_v<To, uint64_t>) {
      constexpr auto kTopBit = static_cast<From>(uint64_t{1} << 63);
      return x >= kTopBit ? wrapping(truncate_to<int64_t>(x - kTopBit)) ^ (uint64_t{1} << 63)
                          : wrapping(truncate_to<int64_t>(x));
    } else if constexpr (sizeof(To) == 8 || std::is_same_v<To, uint32_t>) {
      return static_cast<To>(truncate_to<int64_t>(x));
    } else {
      return static_cast<To>(truncate_to<int32_t>(x));
    }
  }
};

struct IsNonzero {
  template <Real T>
  Bool operator()(T x) const {
    return x != T{};
  }
};

}  // namespace graphmill::cpu::fused
