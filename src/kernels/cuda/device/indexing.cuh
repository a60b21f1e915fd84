// Gathers and scatters along the middle axis of [outer, extent, inner].
#pragma once

#include "scalars.cuh"

template <class Word, class Integer>
void gather(const Word* x, const Integer* indices, Word* result, Index size, Divisor count, Index extent, Divisor inner,
            u64* faults, u64 site) {
  FOR_EACH_POSITION(position, size) {
    Index outer = position;
    Index column = inner.take_from(outer);
    Index at = count.take_from(outer);
    if (check_index(indices[at], extent, false, faults, site, at)) {
      result[position] = x[(outer * extent + Index(indices[at])) * inner.value + column];
    }
  }
}

// `order` sorts the indices stably. The thread at the start of a run of equal ones applies all of their updates, in
// order, so no atomic is needed and floats add up as on the CPU.
template <class T, class Integer, class Combine>
void scatter(const Integer* indices, const i32* order, const T* updates, T* target, Index size, Divisor count,
             Index extent, Divisor inner, Combine combine) {
  FOR_EACH_POSITION(position, size) {
    Index outer = position;
    Index column = inner.take_from(outer);
    Index rank = count.take_from(outer);
    Integer row = indices[order[rank]];
    if (row < 0 || (rank > 0 && indices[order[rank - 1]] == row)) {
      continue;
    }
    T* element = target + (outer * extent + Index(row)) * inner.value + column;
    T value = *element;
    for (; rank < count.value && indices[order[rank]] == row; ++rank) {
      value = combine(value, updates[(outer * count.value + order[rank]) * inner.value + column]);
    }
    *element = value;
  }
}
