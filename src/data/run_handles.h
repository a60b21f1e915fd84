// The oldest stacks and TensorArrays pass their handles as strings. Those name resources that live as long as the run.
#pragma once

#include <map>
#include <string>
#include <typeinfo>

#include "base/error.h"
#include "base/tensor.h"

namespace graphmill::data {

// While one lives, it holds what this thread's run has named. They nest.
class RunHandles {
 public:
  RunHandles();
  RunHandles(const RunHandles&) = delete;
  RunHandles& operator=(const RunHandles&) = delete;
  ~RunHandles();

  // The resource handle itself, or for the dtype string a name for it.
  static Tensor as_dtype(Tensor handle, DType dtype);
  // The box behind either kind of handle, or null.
  static const Box* box_of(const Tensor& handle);

 private:
  RunHandles* outer_;
  std::map<std::string, Tensor, std::less<>> named_;
  std::map<const Box*, size_t> numbers_;
};

// Raises InvalidArgument unless the handle stands for a `kind`, such as "TensorArray".
template <class Resource>
Resource& run_resource_of(const Tensor& handle, std::string_view kind) {
  const Box* box = RunHandles::box_of(handle);
  if (box == nullptr || typeid(*box) != typeid(Resource)) {
    invalid("handle is not the handle of a ", kind, ".");
  }
  return static_cast<Resource&>(const_cast<Box&>(*box));  // A resource is a box that may change.
}

// Takes over a new resource. TensorFlow's handles of these have two elements.
Tensor new_run_resource(const Box* resource);

}  // namespace graphmill::data
