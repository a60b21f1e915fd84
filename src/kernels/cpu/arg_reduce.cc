// The position of the first extreme along an axis. A NaN never wins, so an axis of nothing else gives 0.
#include <algorithm>
#include <array>
#include <functional>
#include <limits>

#include "base/parallel.h"
#include "kernels/cpu/kernel_of.h"
#include "kernels/cpu/plain_scalars.h"

namespace graphmill::cpu {
namespace {

constexpr int64_t kElementsWorthAThread = 8192;
constexpr int64_t kColumnTile = 128;

// The value that beats no other.
template <class T, class Beats>
constexpr T worst_value() {
  using Limits = std::numeric_limits<T>;
  T lowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  return Beats()(lowest, highest) ? highest : lowest;
}

template <class T, class Beats>
int64_t best_of_row(const T* row, int64_t extent) {
  T best = worst_value<T, Beats>();
  int64_t position = 0;
  for (int64_t at = 0; at < extent; ++at) {
    // Written as arithmetic, since a branch on rows as short as ten classes is mostly mispredicted.
    position += (at - position) & -static_cast<int64_t>(Beats()(row[at], best));
    best = Beats()(row[at], best) ? row[at] : best;
  }
  return position;
}

template <class T, class Beats>
void best_of_columns(const T* x, ir::AxisSplit split, int64_t width, int64_t* positions) {
  std::array<T, kColumnTile> best;
  std::fill_n(best.begin(), width, worst_value<T, Beats>());
  std::fill_n(positions, width, 0);
  for (int64_t at = 0; at < split.extent; ++at) {
    const T* row = x + at * split.inner;
    for (int64_t column = 0; column < width; ++column) {
      if (Beats()(row[column], best[column])) {
        best[column] = row[column];
        positions[column] = at;
      }
    }
  }
}

template <class T, class Beats>
std::unique_ptr<Kernel> make_typed_arg_reduce(ir::AxisSplit split) {
  return kernel_of([split, grain = grain_for(kElementsWorthAThread, split.extent)](Arguments arguments) {
    const auto* x = static_cast<const T*>(arguments[0]);
    auto* result = static_cast<int64_t*>(arguments[1]);
    parallel_for(split.outer * split.inner, grain, [&](int64_t begin, int64_t end) {
      if (split.inner == 1) {
        for (int64_t row = begin; row < end; ++row) {
          result[row] = best_of_row<T, Beats>(x + row * split.extent, split.extent);
        }
        return;
      }
      while (begin < end) {
        int64_t column = begin % split.inner;
        int64_t width = std::min({kColumnTile, split.inner - column, end - begin});
        best_of_columns<T, Beats>(x + (begin - column) * split.extent + column, split, width, result + begin);
        begin += width;
      }
    });
  });
}

}  // namespace

std::unique_ptr<Kernel> make_arg_reduce(const ir::ArgReduce& reduce, DType dtype) {
  return plain::visit_ordered_type(dtype, [&]<class T>(T /*zero*/) {
    return reduce.combiner == ir::Combiner::kMax ? make_typed_arg_reduce<T, std::greater<T>>(reduce.split)
                                                 : make_typed_arg_reduce<T, std::less<T>>(reduce.split);
  });
}

}  // namespace graphmill::cpu
