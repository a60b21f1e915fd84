#include <cmath>
#include <limits>

#include "base/half.h"
#include "base/parallel.h"
#include "kernels/fused/harness.h"

namespace graphmill::cpu::fused_test {
namespace {

using FusedCasts = OnEachInstructionSet;

const std::vector<DType> kDTypes = {DType::kFloat16,   DType::kBFloat16,   DType::kFloat32, DType::kFloat64,
                                    DType::kComplex64, DType::kComplex128, DType::kInt8,    DType::kInt16,
                                    DType::kInt32,     DType::kInt64,      DType::kUInt8,   DType::kUInt16,
                                    DType::kUInt32,    DType::kUInt64,     DType::kBool};

Bytes encode(DType dtype, double x) {
  auto single = static_cast<float>(x);
  switch (dtype) {
    case DType::kFloat16: return to_bytes<uint16_t>({float_to_float16(single)});
    case DType::kBFloat16: return to_bytes<uint16_t>({float_to_bfloat16(single)});
    case DType::kFloat32: return to_bytes<float>({single});
    case DType::kFloat64: return to_bytes<double>({x});
    case DType::kComplex64: return to_bytes<float>({single, 0});
    case DType::kComplex128: return to_bytes<double>({x, 0});
    case DType::kBool: return to_bytes<Bool>({static_cast<Bool>(x != 0)});
    default:
      Bytes low_first = to_bytes<int64_t>({static_cast<int64_t>(x)});
      low_first.resize(dtype_size(dtype));
      return low_first;
  }
}

// Repeats the values, so that each meets both a vector loop and its tail.
Bytes encode_all(DType dtype, const std::vector<double>& values) {
  Bytes bytes;
  for (size_t i = 0; i < 159; ++i) {
    Bytes element = encode(dtype, values[i % values.size()]);
    bytes.insert(bytes.end(), element.begin(), element.end());
  }
  return bytes;
}

std::vector<double> values_of(DType dtype) {
  if (dtype == DType::kBool) {
    return {0, 1, 1};
  }
  if (is_unsigned(dtype)) {
    return {0, 1, 2, 127, 200};
  }
  if (is_integer(dtype)) {
    return {0, 1, -1, 127, -128};
  }
  return {0, 1, -1, 0.5, -0.75, 2.5, -99.5, 200, 512};
}

TEST_P(FusedCasts, EveryPairOfDTypes) {
  for (DType from : kDTypes) {
    for (DType to : kDTypes) {
      EXPECT_EQ(apply(ir::Opcode::kCast, from, to, {encode_all(from, values_of(from))}),
                encode_all(to, values_of(from)))
          << dtype_name(from) << " to " << dtype_name(to);
    }
  }
}

template <class From, class To>
void expect_cast(From x, To expected) {
  Bytes actual = apply(ir::Opcode::kCast, kDTypeOf<From>, kDTypeOf<To>, {to_bytes(std::vector<From>(67, x))});
  EXPECT_EQ(actual, to_bytes(std::vector<To>(67, expected))) << x << " to " << dtype_name(kDTypeOf<To>);
}

template <class From>
void check_out_of_range() {
  using Limits = std::numeric_limits<From>;
  for (From x : {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), From{0x1p63}, Limits::lowest()}) {
    expect_cast(x, std::numeric_limits<int32_t>::min());
    expect_cast(x, std::numeric_limits<int64_t>::min());
    expect_cast(x, Bool{1});
  }
  expect_cast(From{0x1p31}, std::numeric_limits<int32_t>::min());
  expect_cast(From{0x1p31}, int64_t{1} << 31);
  expect_cast(From{2147483520}, int32_t{2147483520});
  expect_cast(From{0x1.8p63}, uint64_t{3} << 62);
  expect_cast(-From{0}, Bool{0});
}

TEST_P(FusedCasts, FloatsOutOfRangeGiveTheLowestInteger) {
  check_out_of_range<float>();
  check_out_of_range<double>();
}

TEST_P(FusedCasts, Float16KeepsSubnormalsAndRoundsTiesToEven) {
  constexpr uint16_t kInfinity = 0x7c00;
  std::vector<uint16_t> halves;
  std::vector<float> singles;
  std::vector<float> ties;
  std::vector<uint16_t> evens;
  for (uint16_t half = 0; half < kInfinity; ++half) {
    halves.push_back(half);
    singles.push_back(float16_to_float(half));
    ties.push_back((singles.back() + (half + 1 == kInfinity ? 65536 : float16_to_float(half + 1))) / 2);
    evens.push_back(half + half % 2);
  }
  ComputeScope flushes_denormals(1);
  EXPECT_TRUE(apply(ir::Opcode::kCast, DType::kFloat16, DType::kFloat32, {to_bytes(halves)}) == to_bytes(singles));
  EXPECT_TRUE(apply(ir::Opcode::kCast, DType::kFloat32, DType::kFloat16, {to_bytes(ties)}) == to_bytes(evens));
}

TEST_P(FusedCasts, WideIntegersRoundOnceAndWrap) {
  // Through float64 this would first become a tie, and then round down.
  expect_cast((int64_t{1} << 60) + (int64_t{1} << 36) + 1, 0x1.000002p60F);
  expect_cast(std::numeric_limits<uint64_t>::max(), 0x1p64);
  expect_cast((int64_t{1} << 32) + 5, int32_t{5});
  expect_cast(int64_t{1} << 32, Bool{1});
}

TEST_P(FusedCasts, OnlyComplexNumbersKeepAnImaginaryPart) {
  expect_cast(std::complex<float>(1.5, -2), std::complex<double>(1.5, -2));
  expect_cast(std::complex<double>(1.5, -2), std::complex<float>(1.5, -2));
  expect_cast(std::complex<double>(1.5, -2), 1.5F);
}

INSTANTIATE_TEST_SUITE_P(Cpu, FusedCasts, testing::ValuesIn(instruction_sets()), instruction_set_name);

}  // namespace
}  // namespace graphmill::cpu::fused_test
