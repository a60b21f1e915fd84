// Every dtype is sorted as unsigned keys of the same order. Ties go by position, which makes any algorithm stable.
#include <algorithm>
#include <bit>
#include <cmath>

#include "base/parallel.h"
#include "kernels/cpu/kernel_of.h"
#include "kernels/cpu/plain_scalars.h"
#include "kernels/cpu/scratch.h"

namespace graphmill::cpu {
namespace {

constexpr int64_t kElementsWorthAThread = 2048;
constexpr int64_t kHeapShare = 8;  // A heap selects when no more than one in this many elements is kept.
constexpr uint64_t kSignBit = uint64_t{1} << 63;

struct Entry {
  uint64_t key;
  int32_t position;

  bool operator<(const Entry& other) const { return key != other.key ? key < other.key : position < other.position; }
};

template <class T>
uint64_t ascending_key(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) {
      return ~uint64_t{0};
    }
    auto bits = std::bit_cast<uint64_t>(static_cast<double>(value) + 0.0);  // The sum turns -0 into 0.
    return (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
  } else {
    return static_cast<uint64_t>(value) ^ (std::is_signed_v<T> ? kSignBit : 0);
  }
}

// Puts the first `kept` entries of a row in order, in `entries`, which has room for `held`.
template <class T>
void sort_row(const T* row, const ir::Sort& sort, Entry* entries, int64_t held) {
  uint64_t flip = sort.descending ? ~uint64_t{0} : 0;
  auto entry_at = [&](int64_t at) { return Entry{ascending_key(row[at]) ^ flip, static_cast<int32_t>(at)}; };
  for (int64_t at = 0; at < held; ++at) {
    entries[at] = entry_at(at);
  }
  if (held < sort.extent) {
    std::make_heap(entries, entries + held);
    for (int64_t at = held; at < sort.extent; ++at) {
      if (Entry entry = entry_at(at); entry.key < entries[0].key) {
        std::pop_heap(entries, entries + held);
        entries[held - 1] = entry;
        std::push_heap(entries, entries + held);
      }
    }
  } else if (sort.kept < held) {
    std::nth_element(entries, entries + sort.kept, entries + held);
  }
  std::sort(entries, entries + sort.kept);
}

}  // namespace

std::unique_ptr<Kernel> make_sort(const ir::Sort& sort, DType dtype) {
  int64_t held = sort.kept * kHeapShare <= sort.extent ? sort.kept : sort.extent;
  int64_t grain = grain_for(kElementsWorthAThread, sort.extent);
  return plain::visit_ordered_type(dtype, [&]<class T>(T /*zero*/) {
    return kernel_of([sort, held, grain](Arguments arguments) {
      parallel_for(sort.rows, grain, [&](int64_t begin, int64_t end) {
        Scratch scratch(held * sizeof(Entry));
        auto* entries = scratch.as<Entry>();
        for (int64_t row = begin; row < end; ++row) {
          sort_row(static_cast<const T*>(arguments[0]) + row * sort.extent, sort, entries, held);
          std::transform(entries, entries + sort.kept, static_cast<int32_t*>(arguments[1]) + row * sort.kept,
                         [](const Entry& entry) { return entry.position; });
        }
      });
    });
  });
}

}  // namespace graphmill::cpu
