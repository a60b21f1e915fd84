// The steps of each primitive. Operands and results are the kernel's arguments, as kernels/kernel_maker.h orders them,
// unless they are given as places.
#pragma once

#include "kernels/cuda/launch.h"

namespace graphmill::cuda {

// Its reductions all have one split.
void add_fused(Sequence& sequence, const ir::FusedProgram& program, const std::vector<Place>& places);
void add_copy(Sequence& sequence, size_t element_size, Place from, const ir::Layout& source, Place to,
              const ir::Layout& destination);
void add_zeros(Sequence& sequence, size_t element_size, Place to, int64_t count);
void add_iota(Sequence& sequence, DType dtype, int64_t count);
void add_philox(Sequence& sequence, const ir::Philox& philox, int64_t count);
void add_check(Sequence& sequence, const ir::Check& check, DType shown_dtype, const Dims& dims);

void add_arg_reduce(Sequence& sequence, const ir::ArgReduce& reduce, DType dtype);
void add_scan(Sequence& sequence, const ir::Scan& scan, DType dtype, Place x, Place result);
void add_sort(Sequence& sequence, const ir::Sort& sort, DType dtype, Place x, Place result);
void add_gather(Sequence& sequence, const ir::Gather& gather, size_t element_size, const cpu::Indices& indices);
void add_scatter(Sequence& sequence, const ir::Scatter& scatter, DType dtype, const cpu::Indices& indices);

void add_matmul(Sequence& sequence, DType dtype, const ir::Layout& a, const ir::Layout& b);
void add_convolution(Sequence& sequence, const ir::Convolution& convolution, DType dtype);
void add_window_reduce(Sequence& sequence, const ir::WindowReduce& reduce, DType dtype);

}  // namespace graphmill::cuda
