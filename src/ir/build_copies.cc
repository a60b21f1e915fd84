// Primitives that move elements without arithmetic on the way.
#include <utility>

#include "ir/axis_split.h"
#include "ir/program.h"
#include "ir/views.h"

namespace graphmill::ir {
namespace {

Value as_indices(Value indices) {
  expect(is_integer(indices.dtype()), "indices are integers");
  return indices.dtype() == DType::kInt32 ? indices : cast(indices, DType::kInt64);
}

Dims gathered_dims(Dims dims, const Dims& index_dims, int axis) {
  dims.insert(dims.erase(dims.begin() + axis), index_dims.begin(), index_dims.end());
  return dims;
}

}  // namespace

Value concat(const Values& pieces, int axis) {
  expect(!pieces.empty(), "a concat has a piece");
  Dims dims = pieces[0].dims();
  axis = normalize_axis(axis, pieces[0].rank());
  dims[axis] = 0;
  for (Value piece : pieces) {
    expect(piece.dtype() == pieces[0].dtype(), "the pieces of a concat share one dtype");
    dims[axis] += piece.dim(axis);
  }
  Layout whole = Layout::dense(dims);
  Assemble assemble{.has_base = false};
  std::vector<int> operands;
  Dims begin(dims.size(), 0);
  int64_t covered = 0;
  for (Value piece : pieces) {
    if (piece.dims() == dims) {
      return piece;
    }
    if (piece.size() > 0) {
      assemble.windows.push_back(whole.sliced(begin, piece.dims()));
      operands.push_back(piece.id);
    }
    begin[axis] += piece.dim(axis);
    covered += piece.size();
  }
  expect(covered == whole.size(), "the pieces of a concat fit together");
  return pieces[0].builder->add({std::move(assemble), std::move(operands), pieces[0].dtype(), std::move(dims)});
}

Value overwrite(Value base, Value piece, Layout window) {
  expect(base.dtype() == piece.dtype(), "a piece has its base's dtype");
  if (window.size() == 0) {
    return base;
  }
  piece = piece.size() == window.size() ? reshape(piece, window.dims) : broadcast_to(piece, window.dims);
  if (window.is_contiguous() && window.size() == base.size()) {
    return reshape(piece, base.dims());
  }
  Assemble assemble{.has_base = true, .windows = {std::move(window)}};
  return base.builder->add({std::move(assemble), {base.id, piece.id}, base.dtype(), base.dims()});
}

Value gather(Value x, Value indices, int axis) {
  axis = normalize_axis(axis, x.rank());
  Gather primitive{split_at(x.dims(), axis, axis + 1)};
  Dims dims = gathered_dims(x.dims(), indices.dims(), axis);
  return x.builder->add({primitive, {x.id, as_indices(indices).id}, x.dtype(), std::move(dims)});
}

Value scatter(Combiner combiner, Value base, Value indices, Value updates, int axis, bool skips_negative) {
  expect(base.dtype() == updates.dtype(), "updates have their base's dtype");
  axis = normalize_axis(axis, base.rank());
  updates = broadcast_to(updates, gathered_dims(base.dims(), indices.dims(), axis));
  if (updates.size() == 0) {
    return base;
  }
  if (base.size() == 0) {  // No kernel will run to refuse the indices.
    Value is_skipped = skips_negative ? indices < 0 : base.builder->full(DType::kBool, {}, 0);
    check(is_skipped, indices, [](const Dims& position, const std::string& value) {
      return text("indices", position, " = ", value, " is not in [0, 0)");
    });
    return base;
  }
  Scatter primitive{combiner, split_at(base.dims(), axis, axis + 1), skips_negative};
  return base.builder->add({primitive, {base.id, as_indices(indices).id, updates.id}, base.dtype(), base.dims()});
}

}  // namespace graphmill::ir
