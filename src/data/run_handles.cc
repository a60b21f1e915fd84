#include "data/run_handles.h"

#include <utility>

namespace graphmill::data {
namespace {

thread_local RunHandles* innermost = nullptr;

}  // namespace

RunHandles::RunHandles() : outer_(std::exchange(innermost, this)) {}

RunHandles::~RunHandles() { innermost = outer_; }

Tensor RunHandles::as_dtype(Tensor handle, DType dtype) {
  if (dtype == DType::kResource) {
    return handle;
  }
  expect(innermost != nullptr, "a handle is named during a run");
  // A count, unlike an address, is the same in every run. The depth keeps a nested run's names apart.
  int depth = 0;
  for (const RunHandles* run = innermost->outer_; run != nullptr; run = run->outer_) {
    ++depth;
  }
  size_t number = innermost->numbers_.try_emplace(handle.box_at(0), innermost->numbers_.size()).first->second;
  std::string name = text(depth, "_", number);
  innermost->named_.try_emplace(name, std::move(handle));
  return Tensor::of_strings({2}, {"_run", name});
}

const Box* RunHandles::box_of(const Tensor& handle) {
  if (handle.dtype() == DType::kResource) {
    return handle.size() > 0 ? handle.box_at(0) : nullptr;
  }
  for (const RunHandles* run = innermost; run != nullptr && handle.size() == 2; run = run->outer_) {
    if (auto entry = run->named_.find(handle.string_at(1)); entry != run->named_.end()) {
      return entry->second.box_at(0);
    }
  }
  return nullptr;
}

Tensor new_run_resource(const Box* resource) {
  Tensor handle(DType::kResource, {2});
  handle.set_box(0, resource);
  handle.set_box(1, resource);
  return handle;
}

}  // namespace graphmill::data
