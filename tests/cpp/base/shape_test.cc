#include "base/shape.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace graphmill {
namespace {

TEST(Shape, MergingKeepsWhatEitherKnows) {
  EXPECT_EQ(merge_shapes({kUnknown, 3}, {2, kUnknown}), Shape({2, 3}));
  EXPECT_EQ(merge_shapes(Shape::unknown(), {2, kUnknown}), Shape({2, kUnknown}));
  EXPECT_FALSE(merge_shapes({2, 3}, {2, 4}));
  EXPECT_FALSE(merge_shapes({2, 3}, {2}));
}

TEST(Shape, TheCommonShapeKeepsWhatBothKnow) {
  EXPECT_EQ(common_shape({2, 3}, {2, 4}), Shape({2, kUnknown}));
  EXPECT_EQ(common_shape({2, 3}, {2}), Shape::unknown());
}

TEST(Shape, BroadcastingSeesThroughUnknownExtents) {
  EXPECT_EQ(broadcast_shapes({5, kUnknown, kUnknown, 1}, {3, 1, 0}), Shape({5, 3, kUnknown, 0}));
  EXPECT_THROW(broadcast_shapes({2}, {3}), Error);
}

TEST(Shape, CountsElementsUnlessTheyOverflow) {
  EXPECT_EQ(element_count({}), 1);
  EXPECT_EQ(Shape({2, kUnknown}).element_count(), kUnknown);
  EXPECT_THROW(element_count({int64_t{1} << 32, int64_t{1} << 31}), Error);
}

TEST(Shape, AxesCountFromEitherEnd) {
  EXPECT_EQ(normalize_axis(-3, 3), 0);
  EXPECT_THROW(normalize_axis(3, 3), Error);
  EXPECT_THROW(normalize_axis(int64_t{1} << 32, 3), Error);
  EXPECT_EQ(unravel(17, {2, 3, 4}), Dims({1, 1, 1}));
}

}  // namespace
}  // namespace graphmill
