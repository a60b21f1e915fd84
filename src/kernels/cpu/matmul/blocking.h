// How a float product is cut up: into blocks for the caches, and into tiles for the registers.
#pragma once

#include "kernels/cpu/matmul/microkernels.h"

namespace graphmill::cpu::matmul {

struct Blocking {
  int64_t tile_rows;
  int64_t panel_columns;
  Extents block;
  bool packs_a;
  bool packs_b;
  bool first_tile_packs_b;
  bool looks_ahead;  // Whether to fetch the next block of b while multiplying this one.
};

Blocking choose_blocking(const Microkernels& kernels, const Steps& steps, Extents extents, bool keeps_b);

}  // namespace graphmill::cpu::matmul
