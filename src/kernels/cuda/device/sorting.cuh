// A merge sort in which each thread finds the place of one element, by counting in a short run and then by bisection
// in each longer one. Ties go by position, which makes it stable. Only the first `kept` of a run are kept.
#pragma once

#include "scalars.cuh"

// Unsigned keys of the same order, in which NaN is the largest number.
template <class T>
u64 sort_key(T value, bool descending) {
  constexpr u64 kSignBit = u64(1) << 63;
  u64 key;
  if constexpr (kIsFloat<T>) {
    u64 bits = value == 0 ? 0 : u64(__double_as_longlong(double(value)));
    key = value != value ? ~u64(0) : (bits & kSignBit) != 0 ? ~bits : bits | kSignBit;
  } else {
    key = u64(value) ^ (kIsSigned<T> ? kSignBit : 0);
  }
  return descending ? ~key : key;
}

template <class T>
struct Rows {
  const T* x;
  Index size;
  Divisor extent;
  Index kept;
  bool descending;

  u64 key(Index row, Index at) const { return sort_key(x[row * extent.value + at], descending); }
};

// `sorted` has rows of `width`. `run` is a power of two.
template <class T>
void sort_runs(Rows<T> rows, Index run, i32* sorted, Index width) {
  FOR_EACH_POSITION(position, rows.size) {
    Index row = position;
    Index at = rows.extent.take_from(row);
    Index begin = at & -run;
    Index end = op_min(begin + run, rows.extent.value);
    u64 key = rows.key(row, at);
    Index rank = 0;
    for (Index other = begin; other < end; ++other) {
      rank += other < at ? rows.key(row, other) <= key : rows.key(row, other) < key;
    }
    if (rank < rows.kept) {
      sorted[row * width + begin + rank] = i32(at);
    }
  }
}

template <class T>
void merge_runs(Rows<T> rows, Index run, const i32* runs, i32* merged, Index width) {
  FOR_EACH_POSITION(position, rows.size) {
    Index row = position;
    Index at = rows.extent.take_from(row);
    Index rank = at & (run - 1);
    if (rank >= rows.kept) {
      continue;
    }
    Index partner = (at - rank) ^ run;
    bool is_second = (at & run) != 0;
    u64 key = rows.key(row, runs[position]);
    Index low = 0;
    Index high = op_min(op_min(run, rows.kept), rows.extent.value - partner);
    while (low < high) {
      Index middle = (low + high) / 2;
      u64 other = rows.key(row, runs[row * rows.extent.value + partner + middle]);
      if (is_second ? other <= key : other < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (rank + low < rows.kept) {
      merged[row * width + (at & -(2 * run)) + rank + low] = runs[position];
    }
  }
}
