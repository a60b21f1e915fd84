// Strided arrays in device memory, as cuBLAS and cuDNN take them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <vector>

#include "driver/context.h"

namespace simulated_gpu {

struct Axis {
  int64_t extent;
  int64_t stride;  // In elements, and not negative.

  bool operator==(const Axis&) const = default;
};

using Layout = std::vector<Axis>;

inline int64_t element_count(const Layout& layout) {
  int64_t count = 1;
  for (const Axis& axis : layout) {
    count *= axis.extent;
  }
  return count;
}

// The number of elements from the first to the last.
inline int64_t reach(const Layout& layout) {
  int64_t last = 0;
  for (const Axis& axis : layout) {
    last += (axis.extent - 1) * axis.stride;
  }
  return element_count(layout) == 0 ? 0 : last + 1;
}

inline bool overlaps_itself(Layout layout) {
  std::ranges::sort(layout, {}, &Axis::stride);
  Layout inner;
  for (const Axis& axis : layout) {
    if (axis.extent > 1 && axis.stride < reach(inner)) {
      return true;
    }
    inner.push_back(axis);
  }
  return false;
}

// Calls `visit` with the offset of each element. The last axis is the fastest.
template <class Visit>
void for_each_offset(const Layout& layout, const Visit& visit, size_t axis = 0, int64_t offset = 0) {
  for (int64_t i = 0; i < layout[axis].extent; ++i, offset += layout[axis].stride) {
    if (axis + 1 == layout.size()) {
      visit(offset);
    } else {
      for_each_offset(layout, visit, axis + 1, offset);
    }
  }
}

struct Array {
  const void* address;
  size_t element_size;
  Layout layout;

  bool overlaps(const Array& other) const {
    return overlap(reinterpret_cast<uint64_t>(address), reach(layout) * element_size,
                   reinterpret_cast<uint64_t>(other.address), reach(other.layout) * other.element_size);
  }

  // The elements, packed in the order of the layout's axes.
  template <class T>
  std::vector<T> gather(Memory& memory) const {
    std::vector<T> values(element_count(layout));
    if (!values.empty()) {
      const T* elements = access_array<T>(memory, address, reach(layout));
      T* next = values.data();
      for_each_offset(layout, [&](int64_t offset) { *next++ = elements[offset]; });
    }
    return values;
  }

  // Stores alpha * values + beta * itself. With a beta of 0 it is not read, so it may hold NaN.
  template <class T>
  void blend(Memory& memory, const std::vector<T>& values, T alpha, T beta) const {
    T* elements = access_array<T>(memory, address, reach(layout));
    const T* next = values.data();
    for_each_offset(layout, [&](int64_t offset) {
      const T scaled = alpha == T{1} ? *next : alpha * *next;
      elements[offset] = beta == T{0} ? scaled : scaled + beta * elements[offset];
      ++next;
    });
  }
};

// A library may leave anything in its workspace. Only the two ends of a large one are written, to save time.
inline void scribble(Memory& memory, const Array& workspace) {
  const size_t size = reach(workspace.layout);
  if (size > 0) {
    std::byte* bytes = access_array<std::byte>(memory, workspace.address, size);
    const size_t end_size = std::min<size_t>(size, 32 << 10);
    std::memset(bytes, kGarbage, end_size);
    std::memset(bytes + size - end_size, kGarbage, end_size);
  }
}

// Alpha and beta are read from the host during the call.
template <class T, class Status>
T host_scalar(const void* address, Status invalid) {
  require(address != nullptr && current_context().memory.find(reinterpret_cast<uint64_t>(address), 1) == nullptr,
          invalid, "alpha and beta must be in host memory");
  T value;
  std::memcpy(&value, address, sizeof(T));
  return value;
}

// Keeps 10 bits of the fraction, as tensor cores do with their inputs.
inline float to_tf32(float x) {
  return std::isnan(x) ? x : std::bit_cast<float>((std::bit_cast<uint32_t>(x) + 0x1000) & ~uint32_t{0x1FFF});
}

template <class T>
void add_multiple(T* sums, T factor, const T* terms, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) {
    sums[i] += factor * terms[i];
  }
}

}  // namespace simulated_gpu
