#include "kernels/cpu/matmul/partition.h"

#include <algorithm>
#include <cstdlib>

namespace graphmill::cpu::matmul {
namespace {

constexpr double kCyclesWorthAThread = 10000;  // Starting and joining the team takes 1 to 3 microseconds.
constexpr int64_t kLeastDepthShare = 256;      // Below this, adding up the partial sums costs more than a few percent.
constexpr int64_t kLeastColumnShare = 2 * kColumnUnit;
constexpr int64_t kLeastRowShare = 16;
constexpr int64_t kLargestSharedB = 512 << 10;

// The same boundaries as parallel_for's, so that a core meets the rows that it has in other kernels.
Range even_range(int64_t size, int64_t parts, int64_t part) {
  return {size / parts * part + std::min(part, size % parts), size / parts + (part < size % parts ? 1 : 0)};
}

int64_t largest_prime_factor(int64_t number) {
  for (int64_t divisor = 2; divisor < number; ++divisor) {
    while (divisor < number && number % divisor == 0) {
      number /= divisor;
    }
  }
  return number;
}

// Roughly, for a core that multiplies 64 bytes and moves 16 in a cycle.
double cycles_of(Extents extents, int64_t element_size, bool has_epilogue) {
  auto rows = static_cast<double>(extents.rows);
  auto depth = static_cast<double>(extents.depth);
  auto columns = static_cast<double>(extents.columns);
  double moved = rows * depth + depth * columns + rows * columns * (has_epilogue ? 3 : 1);
  return 50 + (rows * depth * columns / 64 + moved / 16) * static_cast<double>(element_size);
}

}  // namespace

Partition::Partition(int64_t batches, Extents extents, const Steps& steps, bool has_epilogue, bool keeps_b,
                     int most_threads)
    : batches_(batches), extents_(extents) {
  double worth = static_cast<double>(batches) * cycles_of(extents, steps.element, has_epilogue) / kCyclesWorthAThread;
  auto threads = static_cast<int64_t>(std::min<double>(worth, most_threads));
  while (threads > 1) {  // The largest factors go first, while the extents are long.
    int64_t factor = largest_prime_factor(threads);
    split(factor, steps, keeps_b);
    threads /= factor;
  }
}

// Each core should read its own part of the largest matrix, and the part that other kernels leave in its cache: a
// range of the axis that is outermost in memory. For weights, that is also the part that the core has just updated.
void Partition::split(int64_t factor, const Steps& steps, bool keeps_b) {
  int64_t batches = batches_ / batch_parts_;
  if (batches % factor == 0 || batches >= 4 * factor) {
    batch_parts_ *= factor;
    return;
  }
  int64_t rows = extents_.rows / parts_.rows;
  int64_t depth = extents_.depth / parts_.depth;
  int64_t columns = extents_.columns / parts_.columns;
  // A b that is packed once can sit in every core's cache. Then no row changes core between the kernels of a loop's
  // body, which saves an LSTM a tenth of its time when the cores are far apart.
  if (keeps_b && depth * columns * steps.element <= kLargestSharedB && rows >= factor * kLeastRowShare) {
    parts_.rows *= factor;
    return;
  }
  bool b_is_larger = columns > rows;
  bool depth_is_outermost = b_is_larger ? std::abs(steps.b_depth) > std::abs(steps.b_column)
                                        : std::abs(steps.a_depth) > std::abs(steps.a_row);
  bool depth_can_split = depth >= factor * kLeastDepthShare;
  bool columns_can_split = columns >= factor * kLeastColumnShare;
  bool is_mostly_depth = depth_is_outermost && depth >= 4 * std::min(rows, columns) && depth >= std::max(rows, columns);
  bool has_few_rows = rows < 4 * factor;
  bool prefers_columns = columns_can_split && (has_few_rows || (columns >= 2 * rows && depth >= rows));
  if (depth_can_split && (is_mostly_depth || (has_few_rows && !prefers_columns))) {
    parts_.depth *= factor;
  } else if (prefers_columns) {
    parts_.columns *= factor;
  } else if (rows >= factor) {
    parts_.rows *= factor;
  } else if (batches >= factor) {
    batch_parts_ *= factor;
  }
}

Share Partition::share_of(int64_t task) const {
  Range units = even_range(extents_.columns / kColumnUnit, parts_.columns, task % parts_.columns);
  bool is_last = task % parts_.columns == parts_.columns - 1;
  Range columns{units.begin * kColumnUnit, units.size * kColumnUnit + (is_last ? extents_.columns % kColumnUnit : 0)};
  task /= parts_.columns;
  Range rows = even_range(extents_.rows, parts_.rows, task % parts_.rows);
  task /= parts_.rows;
  int64_t depth_part = task % parts_.depth;
  Range depth = even_range(extents_.depth, parts_.depth, depth_part);
  return {.batches = even_range(batches_, batch_parts_, task / parts_.depth),
          .skipped = {rows.begin, depth.begin, columns.begin},
          .extents = {rows.size, depth.size, columns.size},
          .depth_part = depth_part};
}

}  // namespace graphmill::cpu::matmul
