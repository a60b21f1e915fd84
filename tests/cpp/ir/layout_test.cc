#include "ir/layout.h"

#include <gtest/gtest.h>

#include <numeric>

namespace graphmill::ir {
namespace {

// The offsets that a layout visits, in order.
Dims walk(const Layout& layout) {
  Dims offsets;
  for (int64_t i = 0; i < layout.size(); ++i) {
    Dims position = unravel(i, layout.dims);
    offsets.push_back(std::inner_product(position.begin(), position.end(), layout.strides.begin(), layout.offset));
  }
  return offsets;
}

TEST(Layout, ViewsVisitTheRightElements) {
  Layout matrix = Layout::dense({2, 3});
  EXPECT_EQ(walk(matrix.transposed({1, 0})), Dims({0, 3, 1, 4, 2, 5}));
  EXPECT_EQ(walk(matrix.sliced({0, 2}, {2, 2}, {1, -2})), Dims({2, 0, 5, 3}));
  EXPECT_EQ(walk(Layout::dense({2, 1}).broadcast_to({2, 2, 2})), Dims({0, 0, 1, 1, 0, 0, 1, 1}));
}

TEST(Layout, KnowsRunsAndRepeats) {
  Layout matrix = Layout::dense({4, 3});
  EXPECT_TRUE(matrix.sliced({1, 0}, {2, 3}).is_contiguous());
  EXPECT_FALSE(matrix.sliced({0, 1}, {4, 2}).is_contiguous());
  EXPECT_TRUE(matrix.sliced({1, 1}, {1, 1}).broadcast_to({5, 5}).is_splat());
  EXPECT_FALSE(matrix.is_splat());
}

TEST(Layout, CollapsingAndReshapingKeepTheWalk) {
  Layout block = Layout::dense({4, 1, 3, 4}).sliced({3, 0, 0, 0}, {2, 1, 3, 4}, {-2, 1, 1, 1});
  EXPECT_EQ(block.collapsed().dims, Dims({2, 12}));
  EXPECT_EQ(walk(block.collapsed()), walk(block));
  EXPECT_EQ(walk(block.reshaped({2, 2, 1, 6}).value_or(Layout())), walk(block));
  EXPECT_FALSE(block.reshaped({3, 8}));
}

}  // namespace
}  // namespace graphmill::ir
