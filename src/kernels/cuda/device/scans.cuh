// Running sums and products. A thread takes one chunk of one column, and chunks count in the scan's own direction.
#pragma once

#include "scalars.cuh"

struct Chunks {
  Index size;  // Of [outer, count, inner].
  Divisor count;
  Divisor inner;
  Index extent;
  Index length;
  bool reverse;

  template <class Visit>
  void for_each_element(Index position, Visit visit) const {
    Index outer = position;
    Index column = inner.take_from(outer);
    Index begin = count.take_from(outer) * length;
    for (Index at = begin; at < op_min(begin + length, extent); ++at) {
      visit((outer * extent + (reverse ? extent - 1 - at : at)) * inner.value + column, at == begin, at == 0);
    }
  }
};

template <class T, class Combine>
void total_chunks(Chunks chunks, const T* x, T* totals, Combine combine) {
  FOR_EACH_POSITION(position, chunks.size) {
    T total{};
    chunks.for_each_element(position, [&](Index offset, bool starts_chunk, bool) {
      total = starts_chunk ? x[offset] : combine(total, x[offset]);
    });
    totals[position] = total;
  }
}

// `running` holds the scan of the chunks' totals. A single chunk does not read it.
template <class T, class Combine>
void scan_chunks(Chunks chunks, const T* x, const T* running, T* result, bool exclusive, T identity, Combine combine) {
  FOR_EACH_POSITION(position, chunks.size) {
    T total = identity;
    chunks.for_each_element(position, [&](Index offset, bool starts_chunk, bool starts_scan) {
      T before = starts_chunk && !starts_scan ? running[position - chunks.inner.value] : total;
      total = starts_scan ? x[offset] : combine(before, x[offset]);
      result[offset] = exclusive ? before : total;
    });
  }
}
