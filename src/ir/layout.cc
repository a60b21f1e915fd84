#include "ir/layout.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace graphmill::ir {

Layout Layout::dense(Dims dims) {
  element_count(dims);  // Refuses extents whose strides would overflow.
  Dims strides(dims.size());
  int64_t stride = 1;
  for (size_t axis = dims.size(); axis-- > 0;) {
    strides[axis] = stride;
    stride *= dims[axis];
  }
  return {std::move(dims), std::move(strides)};
}

bool Layout::is_contiguous() const {
  int64_t expected = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    if (dims[axis] != 1 && strides[axis] != expected) {
      return false;
    }
    expected *= dims[axis];
  }
  return true;
}

bool Layout::is_splat() const {
  for (int axis = 0; axis < rank(); ++axis) {
    if (dims[axis] != 1 && strides[axis] != 0) {
      return false;
    }
  }
  return true;
}

Layout Layout::collapsed() const {
  Layout result{.offset = offset};
  for (int axis = 0; axis < rank(); ++axis) {
    if (dims[axis] == 1) {
      continue;
    }
    if (!result.dims.empty() && result.strides.back() == strides[axis] * dims[axis]) {
      result.dims.back() *= dims[axis];
      result.strides.back() = strides[axis];
    } else {
      result.dims.push_back(dims[axis]);
      result.strides.push_back(strides[axis]);
    }
  }
  return result;
}

std::optional<Layout> Layout::reshaped(const Dims& new_dims) const {
  expect(element_count(new_dims) == size(), "a reshape keeps the number of elements");
  if (size() == 0) {
    return dense(new_dims);
  }
  // Each new axis must divide what is left of one collapsed axis, from the innermost outwards.
  Layout source = collapsed();
  Layout result{new_dims, Dims(new_dims.size(), 0), offset};
  for (int axis = result.rank() - 1; axis >= 0; --axis) {
    if (new_dims[axis] == 1) {
      continue;
    }
    if (source.dims.back() % new_dims[axis] != 0) {
      return std::nullopt;
    }
    result.strides[axis] = source.strides.back();
    source.strides.back() *= new_dims[axis];
    source.dims.back() /= new_dims[axis];
    if (source.dims.back() == 1) {
      source.dims.pop_back();
      source.strides.pop_back();
    }
  }
  return result;
}

Layout Layout::transposed(const Dims& permutation) const {
  expect(permutation.size() == dims.size(), "a permutation names every axis");
  Layout result{.offset = offset};
  for (int64_t axis : permutation) {
    result.dims.push_back(dims.at(axis));
    result.strides.push_back(strides.at(axis));
  }
  return result;
}

Layout Layout::broadcast_to(const Dims& new_dims) const {
  expect(new_dims.size() >= dims.size(), "a broadcast drops no axis");
  Layout result{new_dims, Dims(new_dims.size(), 0), offset};
  size_t added = new_dims.size() - dims.size();
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    expect(dims[axis] == 1 || dims[axis] == new_dims[added + axis], "only an extent of 1 is broadcast");
    result.strides[added + axis] = dims[axis] == 1 ? 0 : strides[axis];
  }
  return result;
}

Layout Layout::sliced(const Dims& begin, const Dims& sizes, const Dims& steps) const {
  expect(begin.size() == dims.size() && sizes.size() == dims.size(), "a slice names every axis");
  Layout result{sizes, strides, offset};
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    expect(sizes[axis] >= 0, "a slice has no negative size");
    if (sizes[axis] == 0) {
      continue;
    }
    int64_t step = steps.empty() || sizes[axis] == 1 ? 1 : steps[axis];
    int64_t last = begin[axis] + (sizes[axis] - 1) * step;
    expect(std::min(begin[axis], last) >= 0 && std::max(begin[axis], last) < dims[axis], "a slice stays in bounds");
    result.offset += begin[axis] * strides[axis];
    result.strides[axis] *= step;
  }
  return result;
}

}  // namespace graphmill::ir
