// Tensors from and to NumPy arrays.
#pragma once

#include "base/tensor.h"
#include "python/binding.h"

namespace graphmill::python {

void import_numpy();

// Whatever NumPy can cast to `dtype`, as a tensor that may borrow from `owner`. A string tensor takes str and bytes
// elements only. Raises NumPy's own error for a value that does not convert.
Tensor borrow_array(nb::handle value, DType dtype, nb::object& owner);

// An array that takes over the tensor's elements if nothing else can see them. Strings become an array of bytes
// objects.
nb::object to_array(Tensor tensor);
// The same, but rank 0 gives a NumPy scalar or bytes, as Session.run does.
nb::object to_result(Tensor tensor);

}  // namespace graphmill::python
