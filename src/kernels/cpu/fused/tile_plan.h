// A fused program as flat lists of calls to micro-kernels, or to one generated loop.
//
// Calls name their buffers by slot. A run keeps a table of pointers: first one for each load and store, which follow
// the current tile, and then one for each register, which lies in the thread's scratch memory.
#pragma once

#include "ir/fused_program.h"
#include "kernels/cpu/fused/micro_kernel.h"
#include "kernels/cpu/fused/native_loop.h"
#include "kernels/cpu/fused/reducer.h"
#include "kernels/cpu/fused/strided_reader.h"
#include "kernels/cpu/fused/tiling.h"

namespace graphmill::cpu::fused {

struct Call {
  MapKernel kernel;
  std::array<int, 3> operands;
  int result;
  int origin = kNoOrigin;
};

// Points a load's slot at dense elements.
struct Gather {
  StridedReader reader;
  int load;
  int buffer;
  bool fills_store;  // Whether the buffer is a store's, which must be written even if the elements lie densely.
};

struct Reduction {
  Reducer reducer;
  int value;
  int argument;
  size_t state_offset;    // In the scratch memory.
  size_t partial_offset;  // In a thread's partial results, for a reducer of a single group.
};

struct TilePlan {
  int64_t size = 0;
  Tiling tiling;
  std::vector<int64_t> argument_steps;  // How many bytes each load and store moves on by per position.
  std::vector<size_t> register_offsets;
  size_t scratch_bytes = 0;  // The table of slots comes first.
  size_t partial_bytes = 0;
  int64_t position_cost = 0;  // In picoseconds, roughly.

  // Once for a range of positions, in this order:
  std::vector<Call> uniform_calls;  // Steps whose value is the same everywhere, on one element.
  std::vector<Call> fills;          // Such values, spread over a tile for kernels that need that.
  std::vector<Gather> periodic_gathers;
  // For each tile, in this order:
  std::vector<Gather> gathers;
  std::optional<NativeLoop> loop;  // In place of the calls and the late stores.
  std::vector<Call> calls;
  std::vector<Reduction> reductions;
  std::vector<Call> late_stores;  // Those that must wait until nothing needs the old elements.
};

TilePlan plan_tiles(const ir::FusedProgram& program);

}  // namespace graphmill::cpu::fused
