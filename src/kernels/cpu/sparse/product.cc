// Each thread owns a band of the product's rows. When the entries are sorted by row it reads only its own share of
// them. Otherwise it reads them all and keeps those of its band, which costs less than sorting them would.
#include "kernels/cpu/sparse/product.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "base/parallel.h"
#include "kernels/cpu/plain_scalars.h"
#include "kernels/cpu/sparse/row_sums.h"

namespace graphmill::cpu {
namespace {

constexpr int64_t kBlock = 256;            // Entries checked at a time; their terms stay in the first-level cache.
constexpr int64_t kEntryCost = 32;         // Reading an entry takes as long as this many columns of it.
constexpr int64_t kWorkPerTask = 1 << 17;  // In columns: about ten microseconds.
constexpr int64_t kSortednessSamples = 16;
constexpr size_t kCacheBytes = 1 << 20;  // About a core's second level.

template <class Number>
void add_plain_terms(const RowOperands& operands, std::span<const RowTerm> terms) {
  for (const RowTerm& term : terms) {
    Number scale = static_cast<const Number*>(operands.values)[term.entry];
    const Number* source = static_cast<const Number*>(operands.dense) + term.source * operands.width;
    Number* target = static_cast<Number*>(operands.product) + term.target * operands.width;
    for (int64_t column = 0; column < operands.width; ++column) {
      target[column] += plain::times(scale, source[column]);
    }
  }
}

AddRowTerms row_sums_for(DType dtype) {
  if (is_floating(dtype)) {
    return vectorised_row_sums(dtype);
  }
  return plain::visit_ring_type(dtype, []<class Number>(Number /*zero*/) { return &add_plain_terms<Number>; });
}

struct Boundary {
  int64_t row;
  int64_t entry;
};

class SparseProduct {
 public:
  SparseProduct(const Tensor& indices, const Tensor& values, bool transposes, const Tensor& b, const Tensor& product)
      : coordinates_(indices.elements<const int64_t>().data()),
        target_axis_(transposes ? 1 : 0),
        end_{product.dims()[0], values.size()},
        depth_(b.dims()[0]),
        row_bytes_(product.byte_size() / end_.row),
        operands_{values.data(), b.data(), product.data(), product.dims()[1], b.byte_size() > kCacheBytes},
        add_terms_(row_sums_for(product.dtype())) {}

  bool run() const {
    int64_t work = end_.entry * (operands_.width + kEntryCost) + end_.row * operands_.width;
    auto tasks = static_cast<int>(std::clamp<int64_t>(work / kWorkPerTask, 1, thread_count()));
    return (looks_sorted() && run_sorted(tasks)) || run_unsorted(tasks);
  }

 private:
  int64_t target_of(int64_t entry) const { return coordinates_[2 * entry + target_axis_]; }

  bool looks_sorted() const {
    int64_t step = end_.entry / kSortednessSamples + 1;
    for (int64_t entry = step; entry < end_.entry; entry += step) {
      if (target_of(entry) < target_of(entry - step)) {
        return false;
      }
    }
    return end_.entry > 0;
  }

  // Gives each task as many entries. Fails if one of them finds an entry that is not of its band.
  bool run_sorted(int tasks) const {
    std::vector<Boundary> bounds = {{0, 0}};
    for (int task = 1; task < tasks; ++task) {
      int64_t entry = end_.entry * task / tasks;
      int64_t row = std::clamp(target_of(entry), bounds.back().row, end_.row);
      while (entry > bounds.back().entry && target_of(entry - 1) == row) {
        --entry;
      }
      bounds.push_back({row, entry});
    }
    bounds.push_back(end_);
    std::atomic<bool> is_done = true;
    parallel_tasks(tasks, [&](int task) {
      if (!fill_band(bounds[task], bounds[task + 1], /*skips_others=*/false)) {
        is_done = false;
      }
    });
    return is_done;
  }

  bool run_unsorted(int tasks) const {
    std::atomic<bool> is_done = true;
    parallel_tasks(tasks, [&](int task) {
      if (!fill_band({end_.row * task / tasks, 0}, {end_.row * (task + 1) / tasks, end_.entry},
                     /*skips_others=*/true)) {
        is_done = false;
      }
    });
    return is_done;
  }

  bool fill_band(Boundary first, Boundary last, bool skips_others) const {
    std::memset(static_cast<std::byte*>(operands_.product) + first.row * row_bytes_, 0,
                (last.row - first.row) * row_bytes_);
    // Compared without a sign, a negative index is a very large one.
    const auto first_row = static_cast<uint64_t>(first.row);
    const auto band_rows = static_cast<uint64_t>(last.row - first.row);
    const int64_t* targets = coordinates_ + target_axis_;
    const int64_t* sources = coordinates_ + 1 - target_axis_;
    std::array<RowTerm, kBlock> terms;
    for (int64_t begin = first.entry; begin < last.entry; begin += kBlock) {
      const int64_t end = std::min(begin + kBlock, last.entry);
      int64_t kept = 0;
      uint64_t highest_target = 0;
      uint64_t highest_source = 0;
      for (int64_t entry = begin; entry < end; ++entry) {
        const RowTerm term = {targets[2 * entry], sources[2 * entry], entry};
        terms[kept] = term;
        kept += static_cast<int64_t>(static_cast<uint64_t>(term.target) - first_row < band_rows);
        highest_target = std::max(highest_target, static_cast<uint64_t>(term.target));
        highest_source = std::max(highest_source, static_cast<uint64_t>(term.source));
      }
      if (highest_target >= static_cast<uint64_t>(end_.row) || highest_source >= static_cast<uint64_t>(depth_) ||
          (kept < end - begin && !skips_others)) {
        return false;
      }
      add_terms_(operands_, std::span(terms).first(kept));
    }
    return true;
  }

  const int64_t* coordinates_;
  int target_axis_;
  Boundary end_;
  int64_t depth_;
  size_t row_bytes_;
  RowOperands operands_;
  AddRowTerms add_terms_;
};

}  // namespace

bool multiply_sparse(const Tensor& indices, const Tensor& values, bool transposes, const Tensor& b,
                     const Tensor& product) {
  return SparseProduct(indices, values, transposes, b, product).run();
}

}  // namespace graphmill::cpu
