// A frozen graph's weights are constants of every plan and every set of shapes, and must be on the GPU only once.
#pragma once

#include <memory>

#include "base/tensor.h"

namespace graphmill::cuda {

// The copy of the tensor's elements, which must never change, for as long as anyone holds it.
std::shared_ptr<const Tensor> shared_copy_on(Device& device, const Tensor& constant);

}  // namespace graphmill::cuda
