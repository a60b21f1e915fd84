// A plain loop for every step and reduction, compiled once. They serve whatever has no vector kernel.
#pragma once

#include "kernels/cpu/fused/micro_kernel.h"

namespace graphmill::cpu::fused {

// Every opcode but kCast and kSelect. Null if the opcode does not apply to the dtype.
MapKernel scalar_map_kernel(ir::Opcode opcode, DType operand);
MapKernel scalar_cast_kernel(DType from, DType to);
ReduceKernel scalar_reduce_kernel(ir::Combiner combiner, DType dtype);

}  // namespace graphmill::cpu::fused
