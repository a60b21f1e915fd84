#include "base/dtype.h"

#include <array>

namespace graphmill {
namespace {

enum class Family { kNone, kFloating, kComplex, kSigned, kUnsigned, kQuantized, kBool, kBoxed };

struct Traits {
  std::string_view name = "invalid";
  size_t size = 0;
  Family family = Family::kNone;
};

constexpr size_t kCodeCount = static_cast<size_t>(DType::kUInt64) + 1;

constexpr std::array<Traits, kCodeCount> kTraits = [] {
  std::array<Traits, kCodeCount> table{};
  auto set = [&table](DType dtype, Traits traits) { table[static_cast<size_t>(dtype)] = traits; };
  set(DType::kFloat16, {"float16", 2, Family::kFloating});
  set(DType::kBFloat16, {"bfloat16", 2, Family::kFloating});
  set(DType::kFloat32, {"float32", 4, Family::kFloating});
  set(DType::kFloat64, {"float64", 8, Family::kFloating});
  set(DType::kComplex64, {"complex64", 8, Family::kComplex});
  set(DType::kComplex128, {"complex128", 16, Family::kComplex});
  set(DType::kInt8, {"int8", 1, Family::kSigned});
  set(DType::kInt16, {"int16", 2, Family::kSigned});
  set(DType::kInt32, {"int32", 4, Family::kSigned});
  set(DType::kInt64, {"int64", 8, Family::kSigned});
  set(DType::kUInt8, {"uint8", 1, Family::kUnsigned});
  set(DType::kUInt16, {"uint16", 2, Family::kUnsigned});
  set(DType::kUInt32, {"uint32", 4, Family::kUnsigned});
  set(DType::kUInt64, {"uint64", 8, Family::kUnsigned});
  set(DType::kQInt8, {"qint8", 1, Family::kQuantized});
  set(DType::kQUInt8, {"quint8", 1, Family::kQuantized});
  set(DType::kQInt16, {"qint16", 2, Family::kQuantized});
  set(DType::kQUInt16, {"quint16", 2, Family::kQuantized});
  set(DType::kQInt32, {"qint32", 4, Family::kQuantized});
  set(DType::kBool, {"bool", 1, Family::kBool});
  set(DType::kString, {"string", sizeof(void*), Family::kBoxed});
  set(DType::kResource, {"resource", sizeof(void*), Family::kBoxed});
  set(DType::kVariant, {"variant", sizeof(void*), Family::kBoxed});
  return table;
}();

const Traits& traits_of(DType dtype) {
  auto code = static_cast<size_t>(dtype);
  return kTraits[code < kCodeCount ? code : 0];
}

}  // namespace

std::string_view dtype_name(DType dtype) { return traits_of(dtype).name; }

std::optional<DType> dtype_from_name(std::string_view name) {
  for (size_t code = 0; code < kCodeCount; ++code) {
    if (kTraits[code].family != Family::kNone && kTraits[code].name == name) {
      return static_cast<DType>(code);
    }
  }
  return std::nullopt;
}

size_t dtype_size(DType dtype) { return traits_of(dtype).size; }
bool is_floating(DType dtype) { return traits_of(dtype).family == Family::kFloating; }
bool is_complex(DType dtype) { return traits_of(dtype).family == Family::kComplex; }
bool is_unsigned(DType dtype) { return traits_of(dtype).family == Family::kUnsigned; }
bool is_integer(DType dtype) { return traits_of(dtype).family == Family::kSigned || is_unsigned(dtype); }
bool is_inexact(DType dtype) { return is_floating(dtype) || is_complex(dtype); }
bool is_index(DType dtype) { return dtype == DType::kInt32 || dtype == DType::kInt64; }
bool is_quantized(DType dtype) { return traits_of(dtype).family == Family::kQuantized; }
bool is_boxed(DType dtype) { return traits_of(dtype).family == Family::kBoxed; }

DType real_dtype(DType dtype) {
  if (!is_complex(dtype)) {
    return dtype;
  }
  return dtype == DType::kComplex64 ? DType::kFloat32 : DType::kFloat64;
}

DType storage_dtype(DType dtype) {
  switch (dtype) {
    case DType::kQInt8: return DType::kInt8;
    case DType::kQUInt8: return DType::kUInt8;
    case DType::kQInt16: return DType::kInt16;
    case DType::kQUInt16: return DType::kUInt16;
    case DType::kQInt32: return DType::kInt32;
    default: return dtype;
  }
}

void append_text(std::string& out, DType dtype) { out += dtype_name(dtype); }

}  // namespace graphmill
