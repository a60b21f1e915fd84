// How a fused program's positions are cut into tiles.
#pragma once

#include "ir/fused_program.h"

namespace graphmill::cpu::fused {

struct Tiling {
  int64_t tile = 1;      // The most positions in a tile.
  int64_t unit = 1;      // It divides the tile. Ranges that begin at its multiples have the fastest tiles.
  int64_t long_row = 0;  // If not 0, tiles also end at its multiples.
};

// `bytes_per_position` is the width of all the buffers that are live at once.
Tiling choose_tiling(const ir::FusedProgram& program, size_t bytes_per_position);

// For a generated loop, which walks rows of `row_length` if that is not 0. With no bytes to keep, it needs no tiles.
Tiling choose_loop_tiling(const ir::FusedProgram& program, size_t bytes_per_position, int64_t row_length);

// After how many positions a layout's walk repeats.
int64_t period_of(const ir::Layout& layout);

}  // namespace graphmill::cpu::fused
