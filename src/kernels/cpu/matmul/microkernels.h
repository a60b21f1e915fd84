// The inner loops of float matrix products, for one dtype and instruction set. Steps count bytes.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "kernels/cpu/matmul/multiplier.h"

namespace graphmill::cpu::matmul {

// Memory that is needed next, in evenly spaced runs. Each tile asks for a few lines of it, so that it arrives while
// the arithmetic goes on.
struct Lookahead {
  const std::byte* run = nullptr;
  int64_t runs = 0;
  int64_t run_bytes = 0;
  int64_t run_step = 0;
  int64_t lines_per_tile = 0;
  int64_t offset = 0;  // Into the current run.

  void advance();
};

// A stack of register tiles, which all multiply one panel of b: a few vectors of columns, over the whole depth.
// Where the columns do not fill the last vector, it overlaps the one before. So masks are needed only when there is
// less than one vector in all.
struct Strip {
  int64_t a_row_step;
  int64_t a_depth_step;
  int64_t a_tile_step;
  int64_t b_depth_step;
  int64_t b_last_vector;  // From the start of a row of the panel.
  int64_t c_row_step;
  int64_t tiles;
  int64_t depth;
  int64_t columns;
  Lookahead* lookahead;  // May be null.
  bool adds_to_c;
};

// Columns of b, to be copied so that each row of the panel is whole vectors and follows the one before.
struct Panel {
  const std::byte* b;
  int64_t depth_step;
  int64_t column_step;
  int64_t depth;
  int64_t columns;
  std::byte* packed;
};

// One row of a times columns of b, where both are contiguous along the depth.
struct Dots {
  const std::byte* a;
  const std::byte* b;
  int64_t b_column_step;
  std::byte* c;
  int64_t depth;
  int64_t columns;
  bool adds_to_c;
};

inline constexpr int kDotsAtOnce = 8;
inline constexpr int kMostTileRows = 8;
inline constexpr int kMostTileVectors = 8;

struct Microkernels {
  using StripKernel = void (*)(const Strip& strip, const std::byte* a, const std::byte* b, std::byte* c);
  using PackingKernel = void (*)(const Strip& strip, const std::byte* a, const std::byte* b, std::byte* c,
                                 std::byte* packed);

  int64_t lanes;
  int best_vectors;  // The width of the tile that loads least for its arithmetic.
  // By the tile's vectors, where 0 stands for part of one: the most rows that fit in registers, and a kernel for each
  // number of rows up to that.
  std::array<int, kMostTileVectors + 1> most_rows;
  std::array<std::array<StripKernel, kMostTileRows + 1>, kMostTileVectors + 1> strips;
  // By vectors, up to the best: one tile of the best height, which also packs the rows of b as it reads them.
  std::array<PackingKernel, kMostTileVectors + 1> packing_tiles;
  void (*pack)(const Panel&);
  void (*dots)(const Dots&);
};

const Microkernels& microkernels_for(DType dtype);

}  // namespace graphmill::cpu::matmul
