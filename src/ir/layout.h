// Where the elements of a strided view lie in a dense buffer. Strides and offsets count elements.
#pragma once

#include <optional>

#include "base/shape.h"

namespace graphmill::ir {

struct Layout {
  Dims dims;
  Dims strides;  // Zero repeats an element; a negative stride runs backwards.
  int64_t offset = 0;

  static Layout dense(Dims dims);

  int rank() const { return static_cast<int>(dims.size()); }
  int64_t size() const { return element_count(dims); }
  // Whether it walks consecutive elements, from any offset.
  bool is_contiguous() const;
  // Whether it repeats one element.
  bool is_splat() const;

  // The same walk with no axes of extent 1 and with neighbouring axes joined where they can be.
  Layout collapsed() const;
  // The same walk over other extents, if strides can express it.
  std::optional<Layout> reshaped(const Dims& new_dims) const;
  Layout transposed(const Dims& permutation) const;
  Layout broadcast_to(const Dims& new_dims) const;
  // `sizes[i]` elements from `begin[i]`, `steps[i]` apart. No steps means 1 on every axis.
  Layout sliced(const Dims& begin, const Dims& sizes, const Dims& steps = {}) const;

  bool operator==(const Layout& other) const = default;
};

}  // namespace graphmill::ir
