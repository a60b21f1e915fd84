// From the rows of a tensor to the elements of a TensorList, and back.
#include <algorithm>

#include "ops/array/pieces.h"
#include "ops/lists/list_rules.h"
#include "ops/sparse/entries.h"

namespace graphmill::ops {
namespace {

Tensor piece_of(const Tensor& whole, int64_t offset, const Dims& dims) {
  Tensor piece(whole.dtype(), dims);
  piece.copy_from(0, whole, offset, piece.size());
  return piece;
}

// The list grows to hold every index, and to `least_size`.
Tensors with_rows(TensorList list, const Tensor& rows, const Dims& indices, int64_t least_size = 0) {
  list.resize(std::max({list.size(), least_size, indices.empty() ? 0 : std::ranges::max(indices) + 1}));
  Dims dims = dims_from(rows.dims(), 1);
  for (int64_t row = 0; row < std::ssize(indices); ++row) {
    list.set(indices[row], piece_of(rows, row * element_count(dims), dims));
  }
  return {std::move(list).to_variant()};
}

// Input `rows` is followed by their indices.
ShapeRule scatter_shape(int rows) {
  return [rows](ShapeContext& c) {
    require_compatible(c.input(rows + 1), {c.require_min_rank(rows, 1)[0]}, "there must be an index for each row");
    if (c.input_count() == 4) {
      c.require_rank(3, 0);
    }
    scalar_outputs(c);
  };
}

Tensors scatter_kernel(KernelContext& c) {
  return with_rows(new_list(c, 2), c.input(0), c.input(1).to_ints(), c.input_count() == 4 ? c.input(3).int_at(0) : 0);
}

void rows_to_list_shape(ShapeContext& c) {
  c.require_min_rank(0, 1);
  scalar_outputs(c);
}

Tensors split_kernel(KernelContext& c) {
  Dims lengths = c.input(2).to_ints();
  Dims dims = c.input(0).dims();
  require_lengths_add_up(lengths, dims[0]);
  TensorList list = new_list(c, 1);
  list.resize(std::ssize(lengths));
  int64_t offset = 0;
  for (int64_t index = 0; index < list.size(); ++index) {
    dims[0] = lengths[index];
    list.set(index, piece_of(c.input(0), offset, dims));
    offset += element_count(dims);
  }
  return {std::move(list).to_variant()};
}

// `pieces` match on all axes but the first. `rest` and the list's own element shape serve if there are none.
Tensor joined_pieces(const TensorList& list, const Tensors& pieces, const Shape& rest) {
  if (pieces.empty()) {
    if (!rest.is_full()) {
      invalid("the list is empty, and its element shape ", list.element_shape,
              " is not known fully enough to make an empty result.");
    }
    return {list.dtype, joined({{0}, rest.dims()})};
  }
  for (const Tensor& piece : pieces) {
    require_compatible(dims_from(piece.dims(), 1), dims_from(pieces[0].dims(), 1), "the elements must have one shape");
  }
  return join_rows(pieces);
}

Tensors stacked(const KernelContext& c, const Dims& indices) {
  const TensorList& list = given_list(c);
  Shape shape = require_compatible(stated_shape(c.input(c.input_count() - 1)), list.element_shape,
                                   "element_shape must fit that of the list");
  Tensors rows = elements_at(list, indices, shape);
  for (Tensor& row : rows) {
    row = row.reshaped(with_new_axis(row.dims(), 0, 1));
  }
  return {joined_pieces(list, rows, shape)};
}

Tensors stack_kernel(KernelContext& c) {
  int64_t size = given_list(c).size();
  if (!merge_extents(size, c.attr("num_elements").as_int())) {
    invalid("num_elements is ", c.attr("num_elements"), ", but the list has ", size, ".");
  }
  return stacked(c, first_indices(size));
}

// In version 2, leading_dims gives the lengths of the elements that were never set.
Tensors concat_kernel(KernelContext& c) {
  const TensorList& list = given_list(c);
  bool has_inputs = c.input_count() > 1;
  Shape shape = require_compatible(has_inputs ? stated_shape(c.input(1)) : c.attr("element_shape").as_shape(),
                                   list.element_shape, "element_shape must fit that of the list");
  Dims given_lengths = has_inputs ? c.input(2).to_ints() : Dims();
  Tensors pieces;
  Dims lengths;
  for (int64_t index = 0; index < list.size(); ++index) {
    bool has_length = shape.rank() > 0 && index < std::ssize(given_lengths) && given_lengths[index] >= 0;
    Shape wanted = has_length ? with_extent(shape.dims(), 0, given_lengths[index]) : shape;
    if (pieces.emplace_back(elements_at(list, {index}, wanted)[0]).rank() == 0) {
      invalid("element ", index, " is a scalar, which cannot be concatenated.");
    }
    lengths.push_back(pieces.back().dims()[0]);
  }
  return {joined_pieces(list, pieces, shape.rank() > 0 ? shape_from(shape, 1) : Shape::unknown()),
          int64_vector(lengths)};
}

void add_ops(OpRegistry& ops) {
  const std::string to_list = ") -> (output_handle: variant)";
  const std::string scattered = "(tensor: element_dtype, indices: int32, element_shape: shape_type";
  ops.add(list_op(
      "TensorListFromTensor", "(tensor: element_dtype, element_shape: shape_type" + to_list, true, rows_to_list_shape,
      [](KernelContext& c) { return with_rows(new_list(c, 1), c.input(0), first_indices(c.input(0).dims()[0])); }));
  ops.add(list_op("TensorListScatter", scattered + to_list, true, scatter_shape(0), scatter_kernel));
  ops.add(list_op("TensorListScatterV2", scattered + ", num_elements: int32" + to_list, true, scatter_shape(0),
                  scatter_kernel));
  ops.add(list_op("TensorListScatterIntoExistingList",
                  "(input_handle: variant, tensor: element_dtype, indices: int32" + to_list, false, scatter_shape(1),
                  [](KernelContext& c) { return with_rows(given_list(c), c.input(1), c.input(2).to_ints()); }));
  ops.add(list_op("TensorListSplit", "(tensor: element_dtype, element_shape: shape_type, lengths: int64" + to_list,
                  true, rows_to_list_shape, split_kernel));

  ops.add(list_op(
      "TensorListStack",
      "(input_handle: variant, element_shape: int32; num_elements: int >= -1 = -1) -> (tensor: element_dtype)", false,
      [](ShapeContext& c) { c.output(0) = joined_shapes({c.attr("num_elements").as_int()}, stated_shape(c, 1)); },
      stack_kernel));
  ops.add(list_op(
      "TensorListGather", "(input_handle: variant, indices: int32, element_shape: int32) -> (values: element_dtype)",
      false, [](ShapeContext& c) { c.output(0) = joined_shapes(c.require_rank(1, 1), stated_shape(c, 2)); },
      [](KernelContext& c) { return stacked(c, c.input(1).to_ints()); }));
  const std::string concatenated = ") -> (tensor: element_dtype, lengths: int64)";
  auto concat_shape = [](ShapeContext& c) { c.output(1) = {kUnknown}; };
  ops.add(list_op("TensorListConcat", "(input_handle: variant; element_shape: shape = unknown" + concatenated, false,
                  concat_shape, concat_kernel));
  ops.add(list_op("TensorListConcatV2",
                  "(input_handle: variant, element_shape: shape_type, leading_dims: int64" + concatenated, true,
                  concat_shape, concat_kernel));
}

const OpFamily kFamily(add_ops);

}  // namespace
}  // namespace graphmill::ops
