// Builds fused programs over buffers that it owns, and runs them.
#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstring>
#include <vector>

#include "kernels/cpu/instruction_sets.h"
#include "kernels/cpu/kernel.h"

namespace graphmill::cpu::fused_test {

using Bytes = std::vector<unsigned char>;
using Bool = uint8_t;

template <class T>
constexpr DType kDTypeOf = DType::kInvalid;
template <>
inline constexpr DType kDTypeOf<float> = DType::kFloat32;
template <>
inline constexpr DType kDTypeOf<double> = DType::kFloat64;
template <>
inline constexpr DType kDTypeOf<int32_t> = DType::kInt32;
template <>
inline constexpr DType kDTypeOf<int64_t> = DType::kInt64;
template <>
inline constexpr DType kDTypeOf<uint64_t> = DType::kUInt64;
template <>
inline constexpr DType kDTypeOf<std::complex<float>> = DType::kComplex64;
template <>
inline constexpr DType kDTypeOf<std::complex<double>> = DType::kComplex128;
template <>
inline constexpr DType kDTypeOf<Bool> = DType::kBool;

template <class T>
Bytes to_bytes(const std::vector<T>& values) {
  Bytes bytes(values.size() * sizeof(T));
  std::memcpy(bytes.data(), values.data(), bytes.size());
  return bytes;
}

template <class T>
std::vector<T> from_bytes(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
  return values;
}

// Loads come before steps, and stores before reductions. Results are numbered: the stores, then the reductions.
class Harness {
 public:
  explicit Harness(int64_t size) { program_.size = size; }

  // The layout may have an offset.
  int load(DType dtype, const Bytes& elements, const ir::Layout& layout);
  int load(DType dtype, const Bytes& elements) { return load(dtype, elements, ir::Layout::dense({program_.size})); }
  int splat(DType dtype, const Bytes& element) { return load(dtype, element, {{program_.size}, {0}}); }
  template <class T>
  int load(const std::vector<T>& elements) {
    return load(kDTypeOf<T>, to_bytes(elements));
  }
  template <class T>
  int splat(T element) {
    return splat(kDTypeOf<T>, to_bytes<T>({element}));
  }

  int step(ir::Opcode opcode, DType dtype, std::array<int, 3> operands, int origin = kNoOrigin);
  int store(int value, int overwrites = -1);
  int reduce(int value, ir::Combiner combiner, ir::AxisSplit split);

  void run();
  // Runs the ranges between consecutive boundaries.
  void run_ranges(const std::vector<int64_t>& boundaries);

  // Fails the test if the kernel wrote outside the result.
  Bytes result_bytes(int index) const;
  template <class T>
  std::vector<T> result(int index = 0) const {
    return from_bytes<T>(result_bytes(index));
  }

 private:
  struct Argument {
    size_t buffer;
    int64_t offset;
  };

  size_t add_buffer(const Bytes& contents);
  std::vector<void*> pointers();

  ir::FusedProgram program_;
  std::vector<DType> dtypes_;
  std::vector<Bytes> buffers_;
  std::vector<Argument> arguments_;
};

// One step over dense operands of one dtype.
Bytes apply(ir::Opcode opcode, DType operand, DType result, const std::vector<Bytes>& operands);

class OnEachInstructionSet : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { use_instruction_set(GetParam()); }
  void TearDown() override { use_instruction_set(""); }
};

inline std::string instruction_set_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

}  // namespace graphmill::cpu::fused_test
