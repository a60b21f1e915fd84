#include "base/parallel.h"

#include <gtest/gtest.h>

#include <limits>
#include <vector>

#include "base/error.h"

namespace graphmill {
namespace {

TEST(Parallel, VisitsEachElementOnceEvenWhenNested) {
  constexpr int64_t kSide = 101;
  std::vector<int> visits(kSide * kSide);
  parallel_for(kSide, 1, [&](int64_t first_row, int64_t end_row) {
    parallel_for((end_row - first_row) * kSide, 7, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        ++visits[first_row * kSide + i];
      }
    });
  });
  EXPECT_EQ(visits, std::vector<int>(kSide * kSide, 1));
}

TEST(Parallel, RethrowsTheFailureOfTheLowestTask) {
  try {
    parallel_tasks(8, [](int task) {
      if (task >= 3) {
        invalid("task ", task);
      }
    });
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.message, "task 3");
  }
}

TEST(ComputeScope, LimitsThreadsAndFlushesDenormalsUntilItEnds) {
  volatile float smallest_normal = std::numeric_limits<float>::min();
  int threads = thread_count();
  {
    ComputeScope scope(1);
    EXPECT_EQ(thread_count(), 1);
    EXPECT_EQ(smallest_normal / 2, 0);
  }
  EXPECT_EQ(thread_count(), threads);
  EXPECT_GT(smallest_normal / 2, 0);
}

}  // namespace
}  // namespace graphmill
