// What the compiler asks of the CPU: one factory per primitive. A kernel is made once for its shapes, in microseconds,
// and then runs many times, from any number of threads at once, on bare pointers and without allocating.
// No result is empty. Pointers are aligned to their element only. Buffers are dense unless a layout is given, and a
// layout's offset is 0, since it is already in the pointer.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ir/program.h"

namespace graphmill::cpu {

using Arguments = void* const*;

class Kernel {
 public:
  virtual ~Kernel() = default;
  virtual void run(Arguments arguments) const = 0;
};

class FusedKernel : public Kernel {
 public:
  // Runs positions [begin, end) on this thread. Only for programs without reductions.
  virtual void run_range(Arguments arguments, int64_t begin, int64_t end) const = 0;
};

// (loads..., stores..., reductions...)
std::unique_ptr<FusedKernel> make_fused(const ir::FusedProgram& program);

// (a, b, product, the epilogue's arguments...). `a` is [batch..., m, k] and `b` [batch..., k, n], with k > 0 and any
// strides; the dtype is a compute dtype other than bool. The epilogue, if any, has one position per element of the
// product and runs on each part of it while that is still in cache. It may overwrite the product, but not a or b.
std::unique_ptr<Kernel> make_matmul(DType dtype, const ir::Layout& a, const ir::Layout& b,
                                    std::unique_ptr<FusedKernel> epilogue);

// (source, destination): two layouts of the same extents.
std::unique_ptr<Kernel> make_copy(size_t element_size, const ir::Layout& source, const ir::Layout& destination);

// (result)
std::unique_ptr<Kernel> make_iota(DType dtype, int64_t count);
std::unique_ptr<Kernel> make_philox(const ir::Philox& philox, int64_t count);  // Here alone, count may be 0.

// (x, result), for compute dtypes.
std::unique_ptr<Kernel> make_arg_reduce(const ir::ArgReduce& reduce, DType dtype);
std::unique_ptr<Kernel> make_scan(const ir::Scan& scan, DType dtype);
std::unique_ptr<Kernel> make_sort(const ir::Sort& sort, DType dtype);

struct Indices {
  DType dtype;  // int32 or int64.
  Dims dims;
};

// (x, indices, result)
std::unique_ptr<Kernel> make_gather(const ir::Gather& gather, size_t element_size, const Indices& indices);
// (indices, updates, target), in place. kReplace takes any dtype; the other combiners take every numeric one.
std::unique_ptr<Kernel> make_scatter(const ir::Scatter& scatter, DType dtype, const Indices& indices);

// (holds, shown)
std::unique_ptr<Kernel> make_check(const ir::Check& check, DType shown_dtype, const Dims& dims);

}  // namespace graphmill::cpu
