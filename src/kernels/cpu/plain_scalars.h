// Element types and their arithmetic, for the kernels that are plain loops.
#pragma once

#include <complex>
#include <cstdint>
#include <type_traits>

#include "base/dtype.h"
#include "base/error.h"

namespace graphmill::cpu::plain {

template <class T>
inline constexpr bool kIsComplex = false;
template <class Part>
inline constexpr bool kIsComplex<std::complex<Part>> = true;

// Calls `visit` with a zero of the dtype's C++ type.
template <class Visitor>
auto visit_ordered_type(DType dtype, const Visitor& visit) {
  switch (dtype) {
    case DType::kFloat32: return visit(float{});
    case DType::kFloat64: return visit(double{});
    case DType::kInt32: return visit(int32_t{});
    case DType::kInt64: return visit(int64_t{});
    case DType::kUInt64: return visit(uint64_t{});
    default:
      expect(dtype == DType::kBool, "the kernel is given a compute dtype that it supports");
      return visit(uint8_t{});
  }
}

// The same for sums and products, which wrap alike with and without a sign.
template <class Visitor>
auto visit_ring_type(DType dtype, const Visitor& visit) {
  switch (dtype) {
    case DType::kFloat32: return visit(float{});
    case DType::kFloat64: return visit(double{});
    case DType::kComplex64: return visit(std::complex<float>{});
    case DType::kComplex128: return visit(std::complex<double>{});
    case DType::kInt32: return visit(uint32_t{});
    default:
      expect(dtype == DType::kInt64 || dtype == DType::kUInt64, "sums and products are of a numeric compute dtype");
      return visit(uint64_t{});
  }
}

// Calls `visit` with the size as a compile-time constant.
template <class Visitor>
auto visit_element_size(size_t size, const Visitor& visit) {
  switch (size) {
    case 1: return visit(std::integral_constant<int64_t, 1>{});
    case 2: return visit(std::integral_constant<int64_t, 2>{});
    case 4: return visit(std::integral_constant<int64_t, 4>{});
    case 8: return visit(std::integral_constant<int64_t, 8>{});
    default:
      expect(size == 16, "an element has 1, 2, 4, 8 or 16 bytes");
      return visit(std::integral_constant<int64_t, 16>{});
  }
}

template <class T>
T times(T a, T b) {
  if constexpr (kIsComplex<T>) {  // The library's operator is a call that rescues infinities.
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else if constexpr (std::is_integral_v<T>) {  // Narrow types would be promoted to int, and overflow it.
    using Unsigned = std::make_unsigned_t<decltype(a * b)>;
    return static_cast<T>(static_cast<Unsigned>(a) * static_cast<Unsigned>(b));
  } else {
    return a * b;
  }
}

}  // namespace graphmill::cpu::plain
