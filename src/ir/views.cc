#include "ir/views.h"

#include <algorithm>
#include <utility>

#include "ir/program.h"

namespace graphmill::ir {

Walk walk_of(Value x) {
  const Instruction& instruction = x.builder->at(x.id);
  if (const View* view = instruction.as<View>()) {
    return {{x.builder, instruction.operands[0]}, view->layout};
  }
  return {x, Layout::dense(instruction.dims)};
}

Value value_of(Walk walk) {
  Layout& layout = walk.layout;
  const Instruction& base = walk.base.builder->at(walk.base.id);
  if (layout.offset == 0 && layout.dims == base.dims && layout.is_contiguous()) {
    return walk.base;
  }
  for (int axis = 0; axis < layout.rank(); ++axis) {
    if (layout.dims[axis] == 1) {
      layout.strides[axis] = 0;  // Equal views then compare equal.
    }
  }
  Dims dims = layout.dims;
  return walk.base.builder->add({View{std::move(layout)}, {walk.base.id}, base.dtype, std::move(dims)});
}

Value reshape(Value x, const Dims& dims) {
  if (x.builder->at(x.id).dims == dims) {
    return x;
  }
  Walk walk = walk_of(x);
  std::optional<Layout> layout = walk.layout.reshaped(dims);
  return layout ? value_of({walk.base, std::move(*layout)}) : value_of({x, Layout::dense(dims)});
}

Value transpose(Value x, const Dims& permutation) {
  Walk walk = walk_of(x);
  return value_of({walk.base, walk.layout.transposed(permutation)});
}

Value broadcast_to(Value x, const Dims& dims) {
  if (x.builder->at(x.id).dims == dims) {
    return x;
  }
  Walk walk = walk_of(x);
  return value_of({walk.base, walk.layout.broadcast_to(dims)});
}

Value slice(Value x, const Dims& begin, const Dims& sizes, const Dims& steps) {
  Walk walk = walk_of(x);
  return value_of({walk.base, walk.layout.sliced(begin, sizes, steps)});
}

Value slice_axis(Value x, int axis, int64_t begin, int64_t size) {
  axis = normalize_axis(axis, x.rank());
  Dims begins(x.rank(), 0);
  Dims sizes = x.dims();
  begins[axis] = begin;
  sizes[axis] = size;
  return slice(x, begins, sizes);
}

Value view(Value x, Layout layout) {
  if (layout.size() == 0) {
    return value_of({x, std::move(layout)});
  }
  int64_t lowest = layout.offset;
  int64_t highest = layout.offset;
  for (int axis = 0; axis < layout.rank(); ++axis) {
    int64_t reach = (layout.dims[axis] - 1) * layout.strides[axis];
    (reach < 0 ? lowest : highest) += reach;
  }
  expect(lowest >= 0 && highest < x.size(), "a view stays within its operand");
  if (layout.is_contiguous() && layout.size() == x.size()) {
    return reshape(x, layout.dims);
  }
  // A view of evenly spaced elements is a view of their base.
  Walk walk = walk_of(x);
  Layout inner = walk.layout.collapsed();
  if (inner.rank() > 1) {
    return value_of({x, std::move(layout)});
  }
  int64_t spacing = inner.rank() == 1 ? inner.strides[0] : 0;
  for (int64_t& stride : layout.strides) {
    stride *= spacing;
  }
  layout.offset = inner.offset + layout.offset * spacing;
  return value_of({walk.base, std::move(layout)});
}

}  // namespace graphmill::ir
