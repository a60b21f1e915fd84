// The C API's tensors are plain bytes, even those of strings. These convert them from and to the engine's.
#pragma once

#include <memory>
#include <vector>

#include "base/tensor.h"
#include "capi/boundary.h"

struct TF_Tensor {
  TF_DataType dtype;
  graphmill::Dims dims;
  std::shared_ptr<void> data;
  size_t byte_size;
  bool is_callers_memory = false;
};

namespace graphmill::capi {

// Numbers are shared, not copied.
Tensor tensor_of(const TF_Tensor* tensor);
// Gives the caller all of them, or after an exception none. Their elements must be shared with nothing.
void hand_over(const std::vector<Tensor>& tensors, TF_Tensor** results);

// A negative rank is unknown.
Shape shape_from_array(const int64_t* dims, int rank);

}  // namespace graphmill::capi
