// What the TensorArray ops of all three versions do.
#pragma once

#include "graph/kernel_context.h"
#include "graph/light_context.h"

namespace graphmill::ops::tensor_array {

Tensors create_kernel(KernelContext& c);
Tensors gradient_kernel(KernelContext& c);
void read_kernel(LightContext& c);
void write_kernel(LightContext& c);
// Without an input for indices, these two take every element.
Tensors gather_kernel(KernelContext& c);
Tensors scatter_kernel(KernelContext& c);
Tensors concat_kernel(KernelContext& c);
Tensors split_kernel(KernelContext& c);

}  // namespace graphmill::ops::tensor_array
