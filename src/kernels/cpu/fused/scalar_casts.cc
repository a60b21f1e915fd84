// Casts between any two numeric or bool dtypes.
#include "base/half.h"
#include "kernels/cpu/fused/scalar_kernels.h"
#include "kernels/cpu/fused/scalar_ops.h"

namespace graphmill::cpu::fused {
namespace {

// A format says how a dtype is stored, which real number an element stands for, and which element a real number gives.
template <class T>
struct RealFormat {
  using Stored = T;
  static T read(T x) { return x; }
  static T write(auto x) { return Convert<T>{}(x); }
};

template <class T>
struct ComplexFormat {
  using Stored = std::complex<T>;
  static T read(Stored x) { return x.real(); }
  static Stored write(auto x) { return {static_cast<T>(x), T{}}; }
};

template <float (*Widen)(uint16_t), uint16_t (*Narrow)(float)>
struct HalfFormat {
  using Stored = uint16_t;
  static float read(uint16_t x) { return Widen(x); }
  static uint16_t write(auto x) { return Narrow(static_cast<float>(x)); }
};

struct BoolFormat {
  using Stored = Bool;
  static Bool read(Bool x) { return IsNonzero{}(x); }
  static Bool write(auto x) { return IsNonzero{}(x); }
};

template <class From, class To>
void cast_loop(const void* a, const void* /*b*/, const void* /*c*/, void* out, size_t count) {
  const auto* source = static_cast<const typename From::Stored*>(a);
  auto* result = static_cast<typename To::Stored*>(out);
  for (size_t i = 0; i < count; ++i) {
    if constexpr (Complex<typename From::Stored> && Complex<typename To::Stored>) {
      result[i] = static_cast<typename To::Stored>(source[i]);
    } else {
      result[i] = To::write(From::read(source[i]));
    }
  }
}

template <class Visit>
MapKernel visit_format(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::kFloat16: return visit(HalfFormat<float16_to_float, float_to_float16>{});
    case DType::kBFloat16: return visit(HalfFormat<bfloat16_to_float, float_to_bfloat16>{});
    case DType::kFloat32: return visit(RealFormat<float>{});
    case DType::kFloat64: return visit(RealFormat<double>{});
    case DType::kComplex64: return visit(ComplexFormat<float>{});
    case DType::kComplex128: return visit(ComplexFormat<double>{});
    case DType::kInt8: return visit(RealFormat<int8_t>{});
    case DType::kInt16: return visit(RealFormat<int16_t>{});
    case DType::kInt32: return visit(RealFormat<int32_t>{});
    case DType::kInt64: return visit(RealFormat<int64_t>{});
    case DType::kUInt8: return visit(RealFormat<uint8_t>{});
    case DType::kUInt16: return visit(RealFormat<uint16_t>{});
    case DType::kUInt32: return visit(RealFormat<uint32_t>{});
    case DType::kUInt64: return visit(RealFormat<uint64_t>{});
    case DType::kBool: return visit(BoolFormat{});
    default: return nullptr;
  }
}

}  // namespace

MapKernel scalar_cast_kernel(DType from, DType to) {
  return visit_format(from, [to]<class From>(From) {
    return visit_format(to, []<class To>(To) -> MapKernel { return cast_loop<From, To>; });
  });
}

}  // namespace graphmill::cpu::fused
