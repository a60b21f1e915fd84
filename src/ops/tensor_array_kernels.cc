#include "ops/tensor_array_kernels.h"

#include "data/run_handles.h"
#include "data/tensor_array.h"
#include "ops/array/array_rules.h"
#include "ops/array/pieces.h"

namespace graphmill::ops::tensor_array {
namespace {

using data::TensorArray;

Tensor zero_flow() { return Tensor::scalar(DType::kFloat32, 0); }

int64_t index_of(const Tensor& index) {
  if (index.rank() != 0) {
    invalid("index must be a scalar, but its shape is ", index.dims(), ".");
  }
  return index.elements<int32_t>()[0];
}

// The shape of the elements of an array that has none.
Dims dims_of_nothing(const Shape& declared, const Shape& stored) {
  Shape shape = merge_shapes(declared, stored).value_or(declared);
  if (!shape.is_full()) {
    fail(ErrorCode::kUnimplemented, "the TensorArray is empty, and its element shape ", shape, " is not known fully ",
         "enough to make an empty result. Give the TensorArray an element_shape.");
  }
  return shape.dims();
}

// Elements are taken as tensors, which share their memory, since reading the next one may end an Element's life.
struct Piece {
  Tensor holder;
  int64_t offset;
  Dims dims;
  int64_t size;
};

std::vector<Piece> read_all(TensorArray& array, const Dims& indices) {
  std::vector<Piece> pieces;
  pieces.reserve(indices.size());
  for (int64_t index : indices) {
    TensorArray::Element element = array.read(index);
    pieces.push_back({element.holder, element.offset, element.dims, element.size});
  }
  return pieces;
}

Tensor join(const TensorArray& array, const Dims& indices, const std::vector<Piece>& pieces, const Dims& dims) {
  bool are_the_first = true;
  for (size_t i = 0; i < indices.size(); ++i) {
    are_the_first = are_the_first && indices[i] == static_cast<int64_t>(i);
  }
  if (Tensor shared = are_the_first ? array.share_first(static_cast<int64_t>(indices.size()), dims) : Tensor()) {
    return shared;
  }
  Device* device = nullptr;
  for (const Piece& piece : pieces) {
    device = device != nullptr ? device : piece.holder.device();
  }
  Tensor joined(array.dtype(), dims, device);
  int64_t offset = 0;
  for (const Piece& piece : pieces) {
    joined.copy_from(offset, piece.holder, piece.offset, piece.size);
    offset += piece.size;
  }
  return joined;
}

// Before version 3 the handle is a string, and comes without a flow.
Tensors handle_and_flow(const KernelContext& c, Tensor handle) {
  Tensors results = {data::RunHandles::as_dtype(std::move(handle), c.output_dtype(0)), zero_flow()};
  results.resize(c.node().outputs.size());
  return results;
}

}  // namespace

Tensors create_kernel(KernelContext& c) {
  const AttrValue* identical = c.node().attrs.find("identical_element_shapes");
  data::TensorArrayOptions options{.dtype = c.attr("dtype").as_dtype(),
                                   .element_shape = c.attr("element_shape").as_shape(),
                                   .can_grow = c.attr("dynamic_size").as_bool(),
                                   .clears_after_read = c.attr("clear_after_read").as_bool(),
                                   .has_identical_shapes = identical != nullptr && identical->as_bool()};
  if (options.can_grow) {
    using Size = std::atomic<int64_t>;
    options.usual_size = c.session().get<Size>(c.node(), [] { return std::make_shared<Size>(0); });
  }
  return handle_and_flow(c, TensorArray::make_handle(std::move(options), c.input(0).int_at(0)));
}

void read_kernel(LightContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  array.require_dtype(c.node().outputs[0].dtype);
  TensorArray::Element element = array.read(index_of(c.input(1)));
  if (!c.is_needed(0)) {
    return;
  }
  // Sharing an element costs an allocation, and keeps its loop from binding every address once.
  constexpr size_t kLeastSharedBytes = 8 << 10;
  size_t width = dtype_size(array.dtype());
  Device* device = element.holder.device();
  if (element.size * width >= kLeastSharedBytes && !array.is_gradient() && device == nullptr) {
    void* start = static_cast<std::byte*>(element.holder.data()) + element.offset * width;
    c.set_output(0, Tensor::borrowing(array.dtype(), element.dims, start, std::make_shared<Tensor>(element.holder)));
  } else {
    c.output(0, element.dims, device).copy_from(0, element.holder, element.offset, element.size);
  }
}

void write_kernel(LightContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  const Tensor& value = c.input(2);
  array.require_dtype(value.dtype());
  array.write(index_of(c.input(1)), {value, 0, value.dims(), value.size()});
  if (c.is_needed(0)) {
    c.output(0, {}).elements<float>()[0] = 0;
  }
}

Tensors gradient_kernel(KernelContext& c) {
  return handle_and_flow(c, TensorArray::of(c.input(0)).gradient_handle(c.attr("source").as_string()));
}

Tensors gather_kernel(KernelContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  array.require_dtype(c.output_dtype(0));
  Dims indices = c.input_count() == 3 ? c.input(1).to_ints() : first_indices(array.size());
  std::vector<Piece> pieces = read_all(array, indices);
  Dims dims =
      pieces.empty() ? dims_of_nothing(c.attr("element_shape").as_shape(), array.element_shape()) : pieces[0].dims;
  if (const Shape& stated = c.attr("element_shape").as_shape(); !stated.admits(dims)) {
    invalid("element_shape is ", stated, ", but the elements of the TensorArray have shape ", dims, ".");
  }
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (pieces[i].dims != dims) {
      invalid("element ", indices[0], " of the TensorArray has shape ", dims, " but element ", indices[i],
              " has shape ", pieces[i].dims, ", so they cannot be stacked.");
    }
  }
  dims.insert(dims.begin(), static_cast<int64_t>(pieces.size()));
  return {join(array, indices, pieces, dims)};
}

Tensors concat_kernel(KernelContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  array.require_dtype(c.output_dtype(0));
  Dims indices = first_indices(array.size());
  std::vector<Piece> pieces = read_all(array, indices);
  Dims lengths;
  int64_t total = 0;
  for (const Piece& piece : pieces) {
    if (piece.dims.empty() || pieces[0].dims.empty() || dims_from(piece.dims, 1) != dims_from(pieces[0].dims, 1)) {
      invalid("element 0 of the TensorArray has shape ", pieces[0].dims, " and element ", lengths.size(), " has shape ",
              piece.dims, "; to be concatenated they need a first dimension, and must match in all others.");
    }
    total += lengths.emplace_back(piece.dims[0]);
  }
  Dims dims = pieces.empty() ? dims_of_nothing(c.attr("element_shape_except0").as_shape(), Shape::unknown())
                             : dims_from(pieces[0].dims, 1);
  dims.insert(dims.begin(), total);
  return {join(array, indices, pieces, dims), Tensor::of_ints(DType::kInt64, {array.size()}, lengths)};
}

Tensors scatter_kernel(KernelContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  const Tensor& value = c.input(c.input_count() - 2);
  array.require_dtype(value.dtype());
  Dims indices = c.input_count() == 4 ? c.input(1).to_ints() : first_indices(value.dims()[0]);
  Dims dims = dims_from(value.dims(), 1);
  int64_t size = element_count(dims);
  array.learn_element_shape(dims);
  for (int64_t row = 0; row < value.dims()[0]; ++row) {
    array.write(indices[row], {value, row * size, dims, size});
  }
  return {zero_flow()};
}

Tensors split_kernel(KernelContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  const Tensor& value = c.input(1);
  array.require_dtype(value.dtype());
  Dims lengths = c.input(2).to_ints();
  require_lengths_add_up(lengths, value.dims()[0]);
  array.require_room_for_exactly(static_cast<int64_t>(lengths.size()));
  Dims dims = value.dims();
  int64_t offset = 0;
  for (size_t index = 0; index < lengths.size(); ++index) {
    dims[0] = lengths[index];
    array.write(static_cast<int64_t>(index), {value, offset, dims, element_count(dims)});
    offset += element_count(dims);
  }
  return {zero_flow()};
}

}  // namespace graphmill::ops::tensor_array
