// Tensors that stand for resources. A `resource` scalar holds one. Older ops pass strings instead: a container and a
// name, or just a name.
#pragma once

#include <memory>
#include <string_view>

#include "base/error.h"
#include "graph/kernel_context.h"

namespace graphmill {

// `dtype` is resource or string.
Tensor handle_to(std::shared_ptr<Resource> resource, DType dtype);

// Raises InvalidArgument for a tensor that is no handle, and NotFound for a name that the session does not know.
std::shared_ptr<Resource> any_resource_of(const Tensor& handle, SessionState& session);

// The resource behind an input, which must be `kind`, such as "a queue".
template <class Wanted>
std::shared_ptr<Wanted> resource_of(const KernelContext& c, int input, std::string_view kind) {
  std::shared_ptr<Resource> resource = any_resource_of(c.input(input), c.session());
  std::shared_ptr<Wanted> wanted = std::dynamic_pointer_cast<Wanted>(resource);
  if (!wanted) {
    invalid("the handle stands for '", resource->name, "', which is not ", kind, ".");
  }
  return wanted;
}

}  // namespace graphmill
