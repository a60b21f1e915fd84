// Running sums and products, strictly in order along the axis.
#include <algorithm>

#include "base/parallel.h"
#include "kernels/cpu/kernel_of.h"
#include "kernels/cpu/plain_scalars.h"

namespace graphmill::cpu {
namespace {

constexpr int64_t kElementsWorthAThread = 8192;

template <bool kMultiplies, class T>
T combined(T total, T next) {
  return kMultiplies ? plain::times(total, next) : total + next;
}

// Scans `width` neighbouring columns, whose successive rows are `step` apart.
template <bool kMultiplies, class T>
void scan_columns(const T* x, T* result, int64_t rows, int64_t step, int64_t width) {
  if (width == 1) {
    T total = result[0] = x[0];
    for (int64_t row = 1; row < rows; ++row) {
      total = result[row * step] = combined<kMultiplies>(total, x[row * step]);
    }
    return;
  }
  std::copy_n(x, width, result);
  for (int64_t row = 1; row < rows; ++row) {
    const T* next = x + row * step;
    T* totals = result + row * step;
#pragma omp simd
    for (int64_t column = 0; column < width; ++column) {
      totals[column] = combined<kMultiplies>(totals[column - step], next[column]);
    }
  }
}

template <bool kMultiplies, class T>
std::unique_ptr<Kernel> make_typed_scan(const ir::Scan& scan) {
  return kernel_of([scan, grain = grain_for(kElementsWorthAThread, scan.split.extent)](Arguments arguments) {
    auto [outer, extent, inner] = scan.split;
    parallel_for(outer * inner, grain, [&, extent = extent, inner = inner](int64_t begin, int64_t end) {
      int64_t step = scan.reverse ? -inner : inner;
      int64_t rows = scan.exclusive ? extent - 1 : extent;
      for (int64_t column = begin % inner; begin < end; column = 0) {
        int64_t width = std::min(inner - column, end - begin);
        int64_t start = (begin - column) * extent + column + (scan.reverse ? (extent - 1) * inner : 0);
        T* result = static_cast<T*>(arguments[1]) + start;
        if (scan.exclusive) {
          std::fill_n(result, width, static_cast<T>(kMultiplies ? 1 : 0));
        }
        if (rows > 0) {
          const T* x = static_cast<const T*>(arguments[0]) + start;
          scan_columns<kMultiplies>(x, scan.exclusive ? result + step : result, rows, step, width);
        }
        begin += width;
      }
    });
  });
}

}  // namespace

std::unique_ptr<Kernel> make_scan(const ir::Scan& scan, DType dtype) {
  return plain::visit_ring_type(dtype, [&]<class T>(T /*zero*/) {
    return scan.combiner == ir::Combiner::kMul ? make_typed_scan<true, T>(scan) : make_typed_scan<false, T>(scan);
  });
}

}  // namespace graphmill::cpu
