// The kernels that compute on no operand: iota, Philox and check.
#include <numeric>

#include "kernels/kernel_testing.h"

namespace graphmill::cpu {
namespace {

TEST(IotaKernel, CountsFromZero) {
  std::vector<int64_t> expected(37);
  std::iota(expected.begin(), expected.end(), 0);
  for (DType dtype : {DType::kInt32, DType::kInt64}) {
    Tensor result(dtype, {37});
    run_on(*make_iota(dtype, 37), {result.data()});
    EXPECT_EQ(result.to_ints(), expected);
  }
}

using PhiloxKernel = OnEachInstructionSet;

TEST_P(PhiloxKernel, GivesTheWordsOfTheStreamAndMovesOn) {
  constexpr uint64_t kStart = (uint64_t{1} << 32) - 3;  // The counter carries inside a vector.
  constexpr uint64_t kReserved = 5000;
  constexpr uint32_t kUntouched = 7;
  for (int64_t count : {0, 1, 4, 7, 64, 133, 10002}) {
    auto stream = std::make_shared<PhiloxStream>(0xfedcba9876543210U, 0x0123456789abcdefU);
    stream->reserve(kStart);
    std::vector<uint32_t> expected(count + 2, kUntouched);
    std::vector<uint32_t> words = expected;
    for (int64_t at = 0; at < count; ++at) {
      expected[at + 1] = stream->block_at(kStart + at / 4)[at % 4];
    }
    run_on(*make_philox({stream, kReserved}, count), {words.data() + 1});
    EXPECT_EQ(words, expected);
    EXPECT_EQ(stream->reserve(0), kStart + kReserved);
  }
}

INSTANTIATE_TEST_SUITE_P(, PhiloxKernel, testing::ValuesIn(instruction_sets()), instruction_set_label);

TEST(CheckKernel, WordsTheFirstFault) {
  ir::Check check{[](const Dims& position, const std::string& value) { return text(position, " is ", value); },
                  ErrorCode::kInvalidArgument};
  Tensor shown = Tensor::of_ints(DType::kInt64, {2, 3}, {10, 11, 12, 13, 14, 15});
  auto kernel = make_check(check, DType::kInt64, {2, 3});
  Tensor holds = Tensor::of_ints(DType::kBool, {2, 3}, {1, 1, 1, 0, 1, 0});
  EXPECT_EQ(refusal_of(*kernel, {holds.data(), shown.data()}), "[1, 0] is 13");
  holds = Tensor::of_ints(DType::kBool, {2, 3}, {1, 1, 1, 1, 1, 1});
  EXPECT_NO_THROW(run_on(*kernel, {holds.data(), shown.data()}));
}

}  // namespace
}  // namespace graphmill::cpu
