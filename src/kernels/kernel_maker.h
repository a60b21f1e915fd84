// What the compiler asks of any device: a kernel for each primitive. kernels/cpu/kernel.h gives their arguments.
#pragma once

#include "kernels/cpu/kernel.h"

namespace graphmill {

class KernelMaker {
 public:
  using Kernel = std::unique_ptr<cpu::Kernel>;

  virtual ~KernelMaker() = default;

  // The next kernels work for this node, and may put their results straight into a variable or a loop's state.
  virtual void begin(int /*origin*/, bool /*writes_state*/) {}

  virtual Kernel fused(const ir::FusedProgram& program) = 0;
  virtual Kernel matmul(DType dtype, const ir::Layout& a, const ir::Layout& b) = 0;
  virtual Kernel convolution(const ir::Convolution& convolution, DType dtype) = 0;
  virtual Kernel window_reduce(const ir::WindowReduce& reduce, DType dtype) = 0;
  virtual Kernel copy(size_t element_size, const ir::Layout& source, const ir::Layout& destination) = 0;
  virtual Kernel iota(DType dtype, int64_t count) = 0;
  virtual Kernel philox(const ir::Philox& philox, int64_t count) = 0;
  virtual Kernel arg_reduce(const ir::ArgReduce& reduce, DType dtype) = 0;
  virtual Kernel scan(const ir::Scan& scan, DType dtype) = 0;
  virtual Kernel sort(const ir::Sort& sort, DType dtype) = 0;
  virtual Kernel gather(const ir::Gather& gather, size_t element_size, const cpu::Indices& indices) = 0;
  virtual Kernel scatter(const ir::Scatter& scatter, DType dtype, const cpu::Indices& indices) = 0;
  virtual Kernel check(const ir::Check& check, DType shown_dtype, const Dims& dims) = 0;
  // Runs a check's own test, on the host, with operands of these sizes in bytes.
  virtual Kernel own_test(const ir::Check& check, const std::vector<size_t>& sizes) = 0;
};

namespace cpu {
KernelMaker& kernel_maker();
}

namespace cuda {
class Sequence;
std::unique_ptr<KernelMaker> kernel_maker(Sequence& sequence);
}  // namespace cuda

}  // namespace graphmill
