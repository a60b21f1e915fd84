// Conversions for the two 16-bit float formats, which are stored as bits and computed in float32.
#pragma once

#include <bit>
#include <cstdint>

namespace graphmill {

inline float float16_to_float(uint16_t half) {
  uint32_t sign = static_cast<uint32_t>(half & 0x8000U) << 16;
  uint32_t magnitude = half & 0x7fffU;
  if (magnitude < 0x0400U) {  // Subnormal: a count of 2^-24.
    return std::bit_cast<float>(sign | std::bit_cast<uint32_t>(static_cast<float>(magnitude) * 0x1p-24F));
  }
  uint32_t exponent_shift = magnitude >= 0x7c00U ? 255 - 31 : 127 - 15;
  return std::bit_cast<float>(sign | ((magnitude << 13) + (exponent_shift << 23)));
}

inline uint16_t float_to_float16(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  uint32_t sign = (bits >> 16) & 0x8000U;
  uint32_t magnitude = bits & 0x7fffffffU;
  if (magnitude >= 0x47800000U) {  // 65536 and beyond, or NaN.
    return static_cast<uint16_t>(sign | (magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U));
  }
  if (magnitude < 0x38800000U) {  // Subnormal: adding 0.5 rounds to a multiple of 2^-24.
    return static_cast<uint16_t>(sign | (std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ffU));
  }
  uint32_t to_nearest_even = 0xfffU + ((magnitude >> 13) & 1U);
  return static_cast<uint16_t>(sign | ((magnitude + to_nearest_even - ((127U - 15U) << 23)) >> 13));
}

inline float bfloat16_to_float(uint16_t half) { return std::bit_cast<float>(static_cast<uint32_t>(half) << 16); }

inline uint16_t float_to_bfloat16(float value) {
  auto bits = std::bit_cast<uint32_t>(value);
  if ((bits & 0x7fffffffU) > 0x7f800000U) {
    return 0x7fc0U;
  }
  return static_cast<uint16_t>((bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16);
}

}  // namespace graphmill
