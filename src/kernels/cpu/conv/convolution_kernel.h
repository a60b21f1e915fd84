// What the kernels of all convolutions share: tasks, the epilogue, and filter gradients that are summed in parts.
#pragma once

#include "base/function_ref.h"
#include "kernels/cpu/conv/stage.h"
#include "kernels/cpu/kernel.h"

namespace graphmill::cpu::conv {

inline std::byte* bytes_at(Arguments arguments, int index) { return static_cast<std::byte*>(arguments[index]); }

class ConvolutionKernel : public Kernel {
 protected:
  ConvolutionKernel(const ir::Convolution& convolution, DType dtype, std::unique_ptr<FusedKernel> epilogue);

  int tasks() const { return tasks_; }
  // Is told once of each run of the result's elements, as soon as they are final.
  void finish(Arguments arguments, Span elements) const;
  // Has each part write its own `size` sums, and finishes the result as their total, added in a fixed order.
  void sum_parts(Arguments arguments, int parts, int64_t size, FunctionRef<void(int, std::byte*)> part) const;

 private:
  DType dtype_;
  int tasks_;
  std::unique_ptr<FusedKernel> epilogue_;
};

std::unique_ptr<Kernel> make_depthwise(const ir::Convolution& convolution, DType dtype,
                                       std::unique_ptr<FusedKernel> epilogue);

bool is_worth_transforming(const ir::Convolution& convolution, DType dtype);
std::unique_ptr<Kernel> make_transformed(const ir::Convolution& convolution, std::unique_ptr<FusedKernel> epilogue);

}  // namespace graphmill::cpu::conv
