// Conversions that are more than a C++ cast.
#pragma once

#include "scalars.cuh"

inline float from_float16(u16 bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}

inline u16 to_float16(float value) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

inline float from_bfloat16(u16 bits) { return __uint_as_float(u32(bits) << 16); }

inline u16 to_bfloat16(float value) {
  u32 bits = __float_as_uint(value);
  return value != value ? u16(0x7fc0) : u16((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

// A GPU saturates. As on the CPU, NaN and numbers out of range give the lowest integer instead.
template <class Signed, class From>
Signed truncated_to_signed(From x) {
  return fabs(x) < -From(lowest<Signed>()) ? Signed(x) : lowest<Signed>();
}

template <class To, class From>
To truncated(From x) {
  if constexpr (sizeof(To) == 8 && !kIsSigned<To>) {
    constexpr u64 kTopBit = u64(1) << 63;
    return x >= From(kTopBit) ? u64(truncated_to_signed<i64>(x - From(kTopBit))) ^ kTopBit
                              : u64(truncated_to_signed<i64>(x));
  } else if constexpr (sizeof(To) == 8 || (sizeof(To) == 4 && !kIsSigned<To>)) {
    return To(truncated_to_signed<i64>(x));
  } else {
    return To(truncated_to_signed<i32>(x));
  }
}
