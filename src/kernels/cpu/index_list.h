// What gather and scatter share: reading and checking indices, and fetching the rows that they name ahead of time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "kernels/cpu/kernel.h"

namespace graphmill::cpu {

// Indices of either width. The branch always goes the same way, and halves the number of loops to compile.
class IndexList {
 public:
  IndexList(const void* data, DType dtype, int64_t size) : data_(data), size_(size), is_wide_(dtype == DType::kInt64) {}

  int64_t size() const { return size_; }
  int64_t operator[](int64_t at) const {
    return is_wide_ ? static_cast<const int64_t*>(data_)[at] : static_cast<const int32_t*>(data_)[at];
  }

  // Raises InvalidArgument at the first index outside [0, extent), and words its position by `dims`.
  void check(int64_t extent, const Dims& dims, bool allows_negative) const;

 private:
  const void* data_;
  int64_t size_;
  bool is_wide_;
};

[[noreturn]] void refuse_index(int64_t index, int64_t at, const Dims& dims, int64_t extent);
// For a scatter that divides integers.
[[noreturn]] void refuse_zero_update(int64_t index);

inline constexpr int64_t kRowsFetchedAhead = 8;

// Whether the rows of a table of this size are likely to be outside the core's own caches.
inline bool is_worth_prefetching(int64_t table_bytes) { return table_bytes > (256 << 10); }

inline void prefetch_row(const void* row, int64_t bytes) {
  constexpr int64_t kCacheLine = 64;
  int64_t fetched = std::min(bytes, 8 * kCacheLine);  // The processor follows a longer row by itself.
  for (int64_t offset = 0; offset < fetched; offset += kCacheLine) {
    __builtin_prefetch(static_cast<const std::byte*>(row) + offset);
  }
}

}  // namespace graphmill::cpu
