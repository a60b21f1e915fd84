// Convolution and pooling on cuDNN. The caller holds the GPU's turn.
#pragma once

#include <functional>
#include <optional>

#include "base/dtype.h"
#include "ir/window.h"

namespace graphmill::cuda {

// Whether cuDNN can describe the windows, given padding that is the same on both sides of each axis.
bool is_within_cudnn_limits(const ir::Window& window, int64_t filters);
bool has_even_padding(const ir::WindowAxis& axis);

class Dnn {
 public:
  struct Convolution {
    // The operands and the result of ir::Convolution, but the filter is [filters, taps..., channels].
    std::function<void(const void* first, const void* second, void* result, void* workspace)> run;
    size_t workspace_bytes;
  };
  using Pooling = std::function<void(const void* operand, void* result)>;

  explicit Dnn(void* stream);

  // These take windows within the limits, with even padding, and give nothing if cuDNN still has no way.
  // A convolution's algorithm is the best by cuDNN's heuristics among the plain sums whose results repeat.
  std::optional<Convolution> plan(const ir::Convolution& convolution, DType dtype, bool allows_tf32) const;
  // A mean, or its gradient.
  std::optional<Pooling> plan(const ir::WindowReduce& reduce, DType dtype) const;

 private:
  void* handle_ = nullptr;
};

}  // namespace graphmill::cuda
