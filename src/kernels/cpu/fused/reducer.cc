#include "kernels/cpu/fused/reducer.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <new>

#include "kernels/cpu/fused/elements.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu::fused {
namespace {

using ir::Combiner;

// A running total of floats takes this many additions, and is then itself added to a total one level up. Rounding
// errors then grow with the number of levels, where a single total would stop counting ones at 2^24.
constexpr int64_t kAdditionsPerLevel = 128;

ir::Opcode opcode_of(Combiner combiner) {
  switch (combiner) {
    case Combiner::kAdd: return ir::Opcode::kAdd;
    case Combiner::kMul: return ir::Opcode::kMul;
    case Combiner::kMin: return ir::Opcode::kMin;
    default: return ir::Opcode::kMax;
  }
}

template <class T>
T identity_of(Combiner combiner) {
  using Limits = std::numeric_limits<T>;
  if (combiner == Combiner::kAdd) {
    return T{};
  }
  if constexpr (Floating<T>) {
    if (combiner != Combiner::kMul) {
      return combiner == Combiner::kMin ? Limits::infinity() : -Limits::infinity();
    }
  } else if constexpr (std::is_same_v<T, Bool>) {
    return combiner == Combiner::kMax ? 0 : 1;
  } else if constexpr (Integer<T>) {
    if (combiner != Combiner::kMul) {
      return combiner == Combiner::kMin ? Limits::max() : Limits::min();
    }
  }
  return T{1};
}

}  // namespace

Reducer::Reducer(Combiner combiner, DType dtype, const ir::AxisSplit& split, int64_t tile)
    : split_(split),
      element_size_(dtype_size(dtype)),
      reduce_(reduce_kernel(combiner, dtype)),
      combine_(map_kernel({opcode_of(combiner), dtype, dtype})),
      fill_(fill_kernel(element_size_)),
      folds_rows_(2 * split.inner <= tile) {
  visit_compute_dtype(dtype, [&]<class T>(T) {
    T identity = identity_of<T>(combiner);
    std::memcpy(identity_.data(), &identity, sizeof(T));
  });
  if (combiner == Combiner::kAdd && (is_floating(dtype) || is_complex(dtype))) {
    int64_t additions = split.extent / std::max<int64_t>(tile / split.inner, 1);
    for (; additions > kAdditionsPerLevel; additions /= kAdditionsPerLevel) {
      ++lower_levels_;
    }
  }
}

// The state is the progress, the lower levels' rows, and a row for what one tile folds to.
size_t Reducer::state_bytes() const {
  return kCacheLine + (lower_levels_ + (folds_rows_ ? 1 : 0)) * whole_cache_lines(row_bytes());
}

// A partial result costs as much as a few rows, in time and in memory.
int64_t Reducer::most_parts() const {
  constexpr int64_t kLeastRowsPerPart = 8;
  return is_single_group() ? split_.extent / kLeastRowsPerPart : split_.outer;
}

void Reducer::start(std::byte* state) { new (state) Progress; }

std::byte* Reducer::level_row(int level, std::byte* state, std::byte* total) const {
  return level == lower_levels_ ? total : state + kCacheLine + level * whole_cache_lines(row_bytes());
}

void Reducer::open_group(std::byte* state, std::byte* total) const {
  for (int level = 0; level <= lower_levels_; ++level) {
    fill_(identity_.data(), nullptr, nullptr, level_row(level, state, total), split_.inner);
  }
  new (state) Progress{.is_open = true};
}

void Reducer::carry(int level, std::byte* state, std::byte* total) const {
  std::byte* lower = level_row(level, state, total);
  merge(lower, level_row(level + 1, state, total));
  fill_(identity_.data(), nullptr, nullptr, lower, split_.inner);
}

void Reducer::accumulate(const std::byte* values, int64_t column, int64_t count, std::byte* state,
                         std::byte* total) const {
  auto& progress = *std::launder(reinterpret_cast<Progress*>(state));
  std::byte* running = level_row(0, state, total);
  while (count > 0) {
    int64_t taken = std::min(count, split_.inner - column);
    if (column == 0 && count >= 2 * split_.inner) {
      int64_t rows = count / split_.inner;
      std::byte* folded = state + state_bytes() - whole_cache_lines(row_bytes());
      reduce_(values, 1, rows, split_.inner, folded);
      merge(folded, running);
      taken = rows * split_.inner;
    } else {
      std::byte* part = running + column * element_size_;
      combine_(part, values, nullptr, part, taken);
    }
    if (column + taken >= split_.inner) {
      int64_t additions = ++progress.additions;
      for (int level = 0; level < lower_levels_ && additions % kAdditionsPerLevel == 0; ++level) {
        carry(level, state, total);
        additions /= kAdditionsPerLevel;
      }
    }
    values += taken * element_size_;
    count -= taken;
    column = 0;
  }
}

void Reducer::take(const void* values, int64_t position, int64_t count, bool ends_range, std::byte* state,
                   void* result) const {
  auto& progress = *std::launder(reinterpret_cast<Progress*>(state));
  const auto* next = static_cast<const std::byte*>(values);
  int64_t group = position / group_size();
  int64_t offset = position % group_size();
  while (count > 0) {
    std::byte* total = static_cast<std::byte*>(result) + group * row_bytes();
    int64_t groups = offset == 0 ? count / group_size() : 0;
    int64_t taken = groups > 0 ? groups * group_size() : std::min(count, group_size() - offset);
    if (groups > 0) {
      reduce_(next, groups, split_.extent, split_.inner, total);
    } else {
      if (!progress.is_open) {
        open_group(state, total);
      }
      accumulate(next, offset % split_.inner, taken, state, total);
      if (ends_range || offset + taken == group_size()) {
        for (int level = 0; level < lower_levels_; ++level) {
          merge(level_row(level, state, total), level_row(level + 1, state, total));
        }
        progress.is_open = false;
      }
    }
    next += taken * element_size_;
    count -= taken;
    group += std::max<int64_t>(groups, 1);
    offset = 0;
  }
}

void Reducer::merge(const void* partial, void* result) const {
  combine_(result, partial, nullptr, result, split_.inner);
}

}  // namespace graphmill::cpu::fused
