// The C++ types of elements, and dispatch on them.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <type_traits>

#include "base/dtype.h"
#include "base/error.h"

namespace graphmill::cpu::fused {

// A bool is a byte that holds 0 or 1. Unlike C++'s own, compilers vectorise it.
using Bool = uint8_t;

template <class T>
concept Floating = std::is_floating_point_v<T>;
template <class T>
concept Integer = std::is_integral_v<T>;
template <class T>
concept Real = Floating<T> || Integer<T>;
template <class T>
concept Complex = std::is_same_v<T, std::complex<float>> || std::is_same_v<T, std::complex<double>>;
template <class T>
concept Inexact = Floating<T> || Complex<T>;

// Calls visit(T{}) with the type of a compute dtype.
template <class Visit>
auto visit_compute_dtype(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::kFloat32: return visit(float{});
    case DType::kFloat64: return visit(double{});
    case DType::kInt32: return visit(int32_t{});
    case DType::kInt64: return visit(int64_t{});
    case DType::kUInt64: return visit(uint64_t{});
    case DType::kComplex64: return visit(std::complex<float>{});
    case DType::kComplex128: return visit(std::complex<double>{});
    default: expect(dtype == DType::kBool, "arithmetic happens in compute dtypes only"); return visit(Bool{});
  }
}

// Stand-ins for elements of any dtype that are only moved. A complex number is aligned to its parts alone.
using Bits16 [[gnu::may_alias]] = uint16_t;
using Bits32 [[gnu::may_alias]] = uint32_t;
using Bits64 [[gnu::may_alias, gnu::aligned(4)]] = uint64_t;
struct [[gnu::may_alias]] Bits128 {
  std::array<uint64_t, 2> halves;
};

// Attributes do not survive as template arguments, so templates take the size.
template <size_t Size>
struct Opaque;
template <>
struct Opaque<1> {
  using Bits = uint8_t;
};
template <>
struct Opaque<2> {
  using Bits = Bits16;
};
template <>
struct Opaque<4> {
  using Bits = Bits32;
};
template <>
struct Opaque<8> {
  using Bits = Bits64;
};
template <>
struct Opaque<16> {
  using Bits = Bits128;
};

// Calls visit.operator()<Size>().
template <class Visit>
auto visit_element_size(size_t size, Visit visit) {
  switch (size) {
    case 1: return visit.template operator()<1>();
    case 2: return visit.template operator()<2>();
    case 4: return visit.template operator()<4>();
    case 8: return visit.template operator()<8>();
    default: expect(size == 16, "an element has 1, 2, 4, 8 or 16 bytes"); return visit.template operator()<16>();
  }
}

}  // namespace graphmill::cpu::fused
