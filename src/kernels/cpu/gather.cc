#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "kernels/cpu/index_list.h"
#include "kernels/cpu/kernel_of.h"

namespace graphmill::cpu {
namespace {

constexpr int64_t kBytesWorthAThread = 48 << 10;
constexpr int64_t kLeastRowCost = 32;  // In bytes of copying: what it takes to find a row, however short.
constexpr int64_t kAnySize = 0;

struct Table {
  const std::byte* rows;
  int64_t row_bytes;
  bool prefetches;
};

template <int64_t kRowBytes>
void gather_rows(Table table, IndexList indices, int64_t begin, int64_t end, std::byte* result) {
  int64_t bytes = kRowBytes == kAnySize ? table.row_bytes : kRowBytes;
  int64_t prefetch_end = table.prefetches ? end - kRowsFetchedAhead : 0;
  for (int64_t at = begin; at < end; ++at) {
    if (at < prefetch_end) {
      prefetch_row(table.rows + indices[at + kRowsFetchedAhead] * bytes, bytes);
    }
    std::memcpy(result + at * bytes, table.rows + indices[at] * bytes, bytes);
  }
}

auto* gatherer_of(int64_t row_bytes) {
  switch (row_bytes) {
    case 1: return &gather_rows<1>;
    case 2: return &gather_rows<2>;
    case 4: return &gather_rows<4>;
    case 8: return &gather_rows<8>;
    case 16: return &gather_rows<16>;
    default: return &gather_rows<kAnySize>;
  }
}

}  // namespace

std::unique_ptr<Kernel> make_gather(const ir::Gather& gather, size_t element_size, const Indices& indices) {
  int64_t count = element_count(indices.dims);
  int64_t row_bytes = gather.split.inner * static_cast<int64_t>(element_size);
  int64_t grain = grain_for(kBytesWorthAThread, row_bytes + kLeastRowCost);
  auto* copy_rows = gatherer_of(row_bytes);
  return kernel_of([split = gather.split, indices, count, row_bytes, grain, copy_rows](Arguments arguments) {
    IndexList list(arguments[1], indices.dtype, count);
    list.check(split.extent, indices.dims, /*allows_negative=*/false);
    int64_t table_bytes = split.extent * row_bytes;
    parallel_for(row_bytes == 0 ? 0 : split.outer * count, grain, [&](int64_t begin, int64_t end) {
      for (int64_t outer = begin / count; outer * count < end; ++outer) {
        Table table{static_cast<const std::byte*>(arguments[0]) + outer * table_bytes, row_bytes,
                    is_worth_prefetching(table_bytes)};
        int64_t first = outer * count;
        copy_rows(table, list, std::max<int64_t>(begin - first, 0), std::min(end - first, count),
                  static_cast<std::byte*>(arguments[2]) + first * row_bytes);
      }
    });
  });
}

}  // namespace graphmill::cpu
