// What the tests of single kernels share.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <vector>

#include "base/error.h"
#include "kernels/cpu/instruction_sets.h"
#include "kernels/cpu/kernel.h"

namespace graphmill::cpu {

class OnEachInstructionSet : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override { use_instruction_set(GetParam()); }
  void TearDown() override { use_instruction_set(""); }
};

inline std::string instruction_set_label(const testing::TestParamInfo<std::string>& info) { return info.param; }

inline void run_on(const Kernel& kernel, const std::vector<void*>& arguments) { kernel.run(arguments.data()); }

// The message of the InvalidArgument that the run must raise.
inline std::string refusal_of(const Kernel& kernel, const std::vector<void*>& arguments) {
  try {
    run_on(kernel, arguments);
  } catch (const Error& error) {
    EXPECT_EQ(error.code, ErrorCode::kInvalidArgument);
    return error.message;
  }
  return "no error";
}

// From [low, high], and different on every call.
inline std::vector<int64_t> random_integers(int64_t count, int64_t low, int64_t high) {
  static std::minstd_rand generator;  // NOLINT(cert-msc32-c,cert-msc51-cpp): failures must repeat.
  std::vector<int64_t> numbers(count);
  for (int64_t& number : numbers) {
    number = low + static_cast<int64_t>(generator() % (high - low + 1));
  }
  return numbers;
}

inline Tensor random_whole_numbers(DType dtype, const Dims& dims, int64_t low, int64_t high) {
  return Tensor::of_ints(dtype, dims, random_integers(element_count(dims), low, high));
}

// Where each element of the layout lies, in row-major order.
inline std::vector<int64_t> offsets_of(const ir::Layout& layout) {
  std::vector<int64_t> offsets = {layout.offset};
  for (int axis = 0; axis < layout.rank(); ++axis) {
    std::vector<int64_t> longer;
    for (int64_t offset : offsets) {
      for (int64_t at = 0; at < layout.dims[axis]; ++at) {
        longer.push_back(offset + at * layout.strides[axis]);
      }
    }
    offsets = std::move(longer);
  }
  return offsets;
}

// Kernels take the offset in the pointer.
inline void* start_of(const Tensor& buffer, const ir::Layout& layout) {
  return static_cast<std::byte*>(buffer.data()) + layout.offset * dtype_size(buffer.dtype());
}

inline ir::Layout without_offset(const ir::Layout& layout) { return {layout.dims, layout.strides}; }

}  // namespace graphmill::cpu
