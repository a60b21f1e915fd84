// The passes that take a lowered program to one that kernels can run, in order. Each is linear in its size.
#pragma once

#include "ir/program.h"

namespace graphmill::compile {

// Drops what no output and no effect needs.
void remove_dead_code(ir::Program& program);

// Folds small constants, applies rewrites that change no result, and merges common subexpressions.
void simplify(ir::Program& program);

// Adds the copies that kernels need. Afterwards no view looks at another view, an operand that must be dense is
// contiguous, and every output is a whole buffer. A copy is a cast to the same dtype.
// The operands of convolutions and pooling also start at a multiple of `window_alignment` bytes.
void legalize(ir::Program& program, size_t window_alignment);

// For a device. An output that is a view of a few constant integers becomes a constant, which stays on the host, and
// no output owns its elements, which only serves the CPU's steady loops.
void spare_output_copies(ir::Program& program);

// Computes a large, cheap map again where it is used much later, in place of keeping it. The program must be legal.
void recompute_cheap_maps(ir::Program& program);

// Takes a large batch through the stretches in which its rows do not meet a few rows at a time, so that the values in
// between stay in one core's cache and never exist whole. The program must be legal, and stays so.
void form_micro_batches(ir::Program& program, int threads);

// Moves the instructions that write variables behind all that do not depend on them, so that the old values have been
// read and the checks have passed by then. Scalars that follow from the inputs alone move to the front.
void delay_writes(ir::Program& program);

}  // namespace graphmill::compile
