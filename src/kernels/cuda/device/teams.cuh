// How a block reduces [outer, extent, inner]. Each of the outer * inner columns gets a team of `lanes` threads in each
// of `slices` blocks. The order in which elements meet depends on those numbers alone, so results repeat.
#pragma once

#include "scalars.cuh"

__shared__ u128 team_values[kBlockThreads];

struct Team {
  Team(Index columns, Index extent, Divisor inner, Index lanes, Divisor slices) : lanes(int(lanes)) {
    int teams = kBlockThreads / this->lanes;
    int thread = threadIdx.x;
    // Neighbouring threads take neighbouring elements.
    bool is_along_extent = inner.value == 1;
    lane = is_along_extent ? thread % this->lanes : thread / teams;
    lane_distance = is_along_extent ? 1 : teams;
    Index block = blockIdx.x;
    Index slice = slices.take_from(block);
    column = block * teams + (is_along_extent ? thread / this->lanes : thread % teams);
    first = slice * lanes + lane;
    step = lanes * slices.value;
    end = column < columns ? extent : 0;
    has_result = column < columns && lane == 0;
    result = slice * columns + column;
    Index outer = column < columns ? column : 0;
    start = inner.take_from(outer);
    start += outer * extent * inner.value;
    stride = inner.value;
  }

  Index position_at(Index along) const { return start + along * stride; }

  // Every thread of the block calls it. The one that `has_result` gets its team's total.
  template <class T, class Combine>
  T total(T value, Combine combine) const {
    T* values = reinterpret_cast<T*>(team_values) + threadIdx.x;
    *values = value;
    for (int half = lanes / 2; half > 0; half /= 2) {
      __syncthreads();
      if (lane < half) {
        *values = value = combine(value, values[half * lane_distance]);
      }
    }
    __syncthreads();
    return value;
  }

  int lanes;
  int lane;
  int lane_distance;
  Index column;
  Index first;  // This thread takes every `step`th element along the extent, up to `end`.
  Index step;
  Index end;
  Index start;
  Index stride;
  bool has_result;
  Index result;  // In [slices, columns].
};

template <class T>
struct Candidate {
  T value;
  i64 position;
};

// A NaN never wins, so a column of nothing else gives 0.
template <bool kSeeksLargest, class T>
void arg_reduce(const Team& team, const T* x, i64* positions) {
  auto better = [](Candidate<T> a, Candidate<T> b) {
    bool beats = kSeeksLargest ? b.value > a.value : b.value < a.value;
    return beats || (b.value == a.value && b.position < a.position) ? b : a;
  };
  Candidate<T> best = {kSeeksLargest ? lowest<T>() : highest<T>(), 0};
  for (Index along = team.first; along < team.end; along += team.step) {
    best = better(best, {x[team.position_at(along)], along});
  }
  best = team.total(best, better);
  if (team.has_result) {
    positions[team.result] = best.position;
  }
}
