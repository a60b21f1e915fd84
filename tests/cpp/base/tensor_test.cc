#include "base/tensor.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/error.h"
#include "base/half.h"

namespace graphmill {
namespace {

TEST(Tensor, IsExclusiveOnlyWhileNothingElseSeesItsElements) {
  Tensor tensor = Tensor::zeros(DType::kInt32, {2, 3});
  {
    Tensor flat = tensor.reshaped({6});
    EXPECT_EQ(flat.data(), tensor.data());
    EXPECT_FALSE(tensor.is_exclusive());
    EXPECT_FALSE(flat.is_exclusive());
  }
  EXPECT_TRUE(tensor.is_exclusive());
  EXPECT_FALSE(Tensor::borrowing(DType::kInt32, {6}, tensor.data()).is_exclusive());
}

TEST(Tensor, AClonesStringsOutliveTheOriginal) {
  Tensor original = Tensor::of_strings({2}, {"first", ""});
  Tensor copy = original.clone();
  original.set_string(0, "second");
  original = Tensor();
  EXPECT_EQ(copy.string_at(0), "first");
  EXPECT_EQ(copy.string_at(1), "");
}

TEST(Tensor, RefusesImpossibleSizes) {
  EXPECT_THROW(Tensor(DType::kFloat32, {-1}), Error);
  EXPECT_THROW(Tensor(DType::kFloat64, {int64_t{1} << 62}), Error);
}

TEST(Half, EveryNumberComesBackFromFloat) {
  for (uint32_t bits = 0; bits <= UINT16_MAX; ++bits) {
    auto half = static_cast<uint16_t>(bits);
    ASSERT_TRUE(std::isnan(float16_to_float(half)) || float_to_float16(float16_to_float(half)) == half) << bits;
    ASSERT_TRUE(std::isnan(bfloat16_to_float(half)) || float_to_bfloat16(bfloat16_to_float(half)) == half) << bits;
  }
}

TEST(Half, RoundsToTheNearestEven) {
  auto rounded = [](float value) { return float16_to_float(float_to_float16(value)); };
  EXPECT_EQ(rounded(2049), 2048);
  EXPECT_EQ(rounded(2051), 2052);
  EXPECT_EQ(rounded(65519), 65504);
  EXPECT_TRUE(std::isinf(rounded(65520)));
  EXPECT_EQ(rounded(0x1.8p-24F), 0x1p-23F);
}

}  // namespace
}  // namespace graphmill
