// Toom-Cook (Winograd) transforms along one axis. They turn the `outputs * taps` products that a tile of a correlation
// takes into `outputs + taps - 1`, by evaluating polynomials at that many points:
//   y = transposed(outputs) * ((taps * filter) . (inputs * x))
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace graphmill::cpu::conv {

inline constexpr int kMostPoints = 8;  // Rounding errors grow quickly with more.

// A small matrix whose elements each weigh a whole line of float32s.
struct LineMix {
  int64_t rows;
  int64_t columns;
  std::array<std::array<float, kMostPoints>, kMostPoints> weights;

  LineMix transposed() const;
  LineMix corner(int64_t kept_rows, int64_t kept_columns) const { return {kept_rows, kept_columns, weights}; }
};

// Each has a row for each point.
struct LineTransforms {
  LineTransforms(int64_t output_count, int64_t tap_count);

  LineMix inputs;
  LineMix taps;
  LineMix outputs;
};

// Evenly spaced lines. The step counts bytes.
struct Lines {
  std::byte* first;
  int64_t step;
};

// to = mix * from, over `bytes` of each line, or to += that.
using MixLines = void (*)(const LineMix& mix, Lines from, Lines to, int64_t bytes, bool adds);
MixLines line_mixer();

}  // namespace graphmill::cpu::conv
