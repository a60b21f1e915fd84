// TensorArrays. A flow stands for the array's contents: it orders the ops, and its gradient orders theirs, while the
// gradients themselves add up in an array of their own.
#include "data/tensor_array.h"

#include <algorithm>

#include "graph/graph.h"
#include "graph/light_context.h"
#include "ops/rules.h"

namespace graphmill::ops {
namespace {

using data::TensorArray;

constexpr const char* kFlowOut = " -> (flow_out: float32) where T: any";

Tensor zero_flow() { return Tensor::scalar(DType::kFloat32, 0); }

Shape with_leading(int64_t extent, const Shape& rest) {
  if (!rest.has_rank()) {
    return rest;
  }
  Dims dims = rest.dims();
  dims.insert(dims.begin(), extent);
  return dims;
}

Dims without_leading(const Dims& dims) { return {dims.begin() + 1, dims.end()}; }

int64_t index_of(const Tensor& index) {
  if (index.rank() != 0) {
    invalid("index must be a scalar, but its shape is ", index.dims(), ".");
  }
  return index.elements<int32_t>()[0];
}

void handle_and_flow_shapes(ShapeContext& c) {
  c.output(0) = Shape{2};
  c.output(1) = Shape();
}

Output gradient_array(GradContext& c, Output after) {
  return make("TensorArrayGradV3", {c.input(0), after}, {{"source", Building::current().scope.gradient_source}});
}

Output shaped_like(Output gradient, Output value) {
  gradient.node->graph->refine_shape(gradient, value.shape());
  return gradient;
}

// The gradient of an op that reads: `writer` puts it where the elements came from.
Gradients write_back(GradContext& c, std::string_view writer, Output first, Output second) {
  Output flow = c.input(c.input_count() - 1);
  Gradients gradients(c.input_count());
  gradients.back() = make(writer, {gradient_array(c, flow), first, second, scalar(DType::kFloat32, 0)});
  return gradients;
}

// The gradient of an op that writes `value_input`: `reader` fetches it, given the op's own `arguments`.
Gradients read_back(GradContext& c, std::string_view reader, int value_input, Outputs arguments,
                    const char* row_shape_attr = nullptr) {
  Gradients gradients(c.input_count());
  gradients.back() = c.grad(0);
  if (c.needs(value_input)) {
    arguments.insert(arguments.begin(), gradient_array(c, c.output(0)));
    arguments.push_back(c.grad(0));
    Output value = c.input(value_input);
    Attrs attrs = {{"dtype", value.dtype()}};
    if (row_shape_attr != nullptr && value.shape().has_rank()) {  // It shapes the gradient of no rows.
      attrs.set(row_shape_attr, Shape(without_leading(value.shape().dims())));
    }
    gradients[value_input] = shaped_like(make(reader, std::move(arguments), std::move(attrs)), value);
  }
  return gradients;
}

Tensors create_kernel(KernelContext& c) {
  data::TensorArrayOptions options{.dtype = c.attr("dtype").as_dtype(),
                                   .element_shape = c.attr("element_shape").as_shape(),
                                   .can_grow = c.attr("dynamic_size").as_bool(),
                                   .clears_after_read = c.attr("clear_after_read").as_bool(),
                                   .has_identical_shapes = c.attr("identical_element_shapes").as_bool()};
  if (options.can_grow) {
    using Size = std::atomic<int64_t>;
    options.usual_size = c.session().get<Size>(c.node(), [] { return std::make_shared<Size>(0); });
  }
  return {TensorArray::make_handle(std::move(options), c.input(0).int_at(0)), zero_flow()};
}

void read_kernel(LightContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  array.require_dtype(c.node().outputs[0].dtype);
  TensorArray::Element element = array.read(index_of(c.input(1)));
  if (c.is_needed(0)) {
    c.output(0, element.dims).copy_from(0, element.holder, element.offset, element.size);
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
  Tensor joined(array.dtype(), dims);
  int64_t offset = 0;
  for (const Piece& piece : pieces) {
    joined.copy_from(offset, piece.holder, piece.offset, piece.size);
    offset += piece.size;
  }
  return joined;
}

Tensors gather_kernel(KernelContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  array.require_dtype(c.output_dtype(0));
  Dims indices = c.input(1).to_ints();
  std::vector<Piece> pieces = read_all(array, indices);
  Dims dims =
      pieces.empty() ? dims_of_nothing(c.attr("element_shape").as_shape(), array.element_shape()) : pieces[0].dims;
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
  Dims indices;
  for (int64_t index = 0; index < array.size(); ++index) {
    indices.push_back(index);
  }
  std::vector<Piece> pieces = read_all(array, indices);
  Dims lengths;
  int64_t total = 0;
  for (const Piece& piece : pieces) {
    if (piece.dims.empty() || pieces[0].dims.empty() ||
        without_leading(piece.dims) != without_leading(pieces[0].dims)) {
      invalid("element 0 of the TensorArray has shape ", pieces[0].dims, " and element ", lengths.size(), " has shape ",
              piece.dims, "; to be concatenated they need a first dimension, and must match in all others.");
    }
    total += lengths.emplace_back(piece.dims[0]);
  }
  Dims dims = pieces.empty() ? dims_of_nothing(c.attr("element_shape_except0").as_shape(), Shape::unknown())
                             : without_leading(pieces[0].dims);
  dims.insert(dims.begin(), total);
  return {join(array, indices, pieces, dims), Tensor::of_ints(DType::kInt64, {array.size()}, lengths)};
}

Tensors scatter_kernel(KernelContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  const Tensor& value = c.input(2);
  array.require_dtype(value.dtype());
  Dims dims = without_leading(value.dims());
  int64_t size = element_count(dims);
  array.learn_element_shape(dims);
  for (int64_t row = 0; row < value.dims()[0]; ++row) {
    array.write(c.input(1).int_at(row), {value, row * size, dims, size});
  }
  return {zero_flow()};
}

Tensors split_kernel(KernelContext& c) {
  TensorArray& array = TensorArray::of(c.input(0));
  const Tensor& value = c.input(1);
  array.require_dtype(value.dtype());
  Dims lengths = c.input(2).to_ints();
  int64_t left = value.dims()[0];
  for (int64_t length : lengths) {
    left = length < 0 || length > left ? -1 : left - length;
  }
  if (left != 0) {
    invalid("lengths ", lengths, " must be at least 0 and add up to the ", value.dims()[0], " rows of value.");
  }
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

void add_lifetime_ops(OpRegistry& ops) {
  ops.add({
      .name = "TensorArrayV3",
      .schema = "(size: int32; dtype: type, element_shape: shape = unknown, dynamic_size: bool = false, "
                "clear_after_read: bool = true, identical_element_shapes: bool = false, "
                "tensor_array_name: string = '') -> (handle: resource, flow: float32)",
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(0, 0);
            handle_and_flow_shapes(c);
          },
      .gradient = no_gradient,
      .kernel = create_kernel,
  });
  // Asking again gives the same array, so it counts as pure and a loop asks once.
  ops.add({
      .name = "TensorArrayGradV3",
      .schema =
          "(handle: resource, flow_in: token float32; source: string) -> (grad_handle: resource, flow_out: float32)",
      .shape = handle_and_flow_shapes,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {TensorArray::of(c.input(0)).gradient_handle(c.attr("source").as_string()), zero_flow()};
      },
  });
  ops.add({
      .name = "TensorArraySizeV3",
      .schema = "(handle: resource, flow_in: token float32) -> (size: int32)",
      .is_stateful = true,
      .shape = scalar_outputs,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        return {Tensor::of_ints(DType::kInt32, {}, {TensorArray::of(c.input(0)).size()})};
      },
  });
  // An array is freed with its last handle, so closing has only the handle to check.
  ops.add({
      .name = "TensorArrayCloseV3",
      .schema = "(handle: resource) -> ()",
      .is_stateful = true,
      .gradient = no_gradient,
      .kernel = [](KernelContext& c) -> Tensors {
        TensorArray::of(c.input(0));
        return {};
      },
  });
}

void add_reading_ops(OpRegistry& ops) {
  ops.add({
      .name = "TensorArrayReadV3",
      .schema = "(handle: resource, index: int32, flow_in: token float32) -> (value: dtype) where dtype: any",
      .is_stateful = true,
      .shape = [](ShapeContext& c) { c.require_rank(1, 0); },
      .gradient = [](GradContext& c) { return write_back(c, "TensorArrayWriteV3", c.input(1), c.grad(0)); },
      .light_kernel = read_kernel,
  });
  ops.add({
      .name = "TensorArrayGatherV3",
      .schema = "(handle: resource, indices: int32, flow_in: token float32; element_shape: shape = unknown) -> "
                "(value: dtype) where dtype: any",
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 1);
            // TensorFlow leaves the count open, and a loop that starts from the result may rely on that.
            c.output(0) = with_leading(kUnknown, c.attr("element_shape").as_shape());
          },
      .gradient = [](GradContext& c) { return write_back(c, "TensorArrayScatterV3", c.input(1), c.grad(0)); },
      .kernel = gather_kernel,
  });
  ops.add({
      .name = "TensorArrayConcatV3",
      .schema = "(handle: resource, flow_in: token float32; element_shape_except0: shape = unknown) -> "
                "(value: dtype, lengths: int64) where dtype: any",
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            c.output(0) = with_leading(kUnknown, c.attr("element_shape_except0").as_shape());
            c.output(1) = Shape{kUnknown};
          },
      .gradient = [](GradContext& c) { return write_back(c, "TensorArraySplitV3", c.grad(0), c.output(1)); },
      .kernel = concat_kernel,
  });
}

void add_writing_ops(OpRegistry& ops) {
  ops.add({
      .name = "TensorArrayWriteV3",
      .schema = text("(handle: resource, index: int32, value: T, flow_in: token float32)", kFlowOut),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            c.require_rank(1, 0);
            scalar_outputs(c);
          },
      .gradient = [](GradContext& c) { return read_back(c, "TensorArrayReadV3", 2, {c.input(1)}); },
      .light_kernel = write_kernel,
  });
  ops.add({
      .name = "TensorArrayScatterV3",
      .schema = text("(handle: resource, indices: int32, value: T, flow_in: token float32)", kFlowOut),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            if (!merge_extents(c.require_rank(1, 1)[0], c.require_min_rank(2, 1)[0])) {
              invalid("there are ", c.input(1)[0], " indices but value has ", c.input(2)[0],
                      " rows; the two must match.");
            }
            scalar_outputs(c);
          },
      .gradient = [](GradContext& c) { return read_back(c, "TensorArrayGatherV3", 2, {c.input(1)}, "element_shape"); },
      .kernel = scatter_kernel,
  });
  ops.add({
      .name = "TensorArraySplitV3",
      .schema = text("(handle: resource, value: T, lengths: int64, flow_in: token float32)", kFlowOut),
      .is_stateful = true,
      .shape =
          [](ShapeContext& c) {
            c.require_min_rank(1, 1);
            c.require_rank(2, 1);
            scalar_outputs(c);
          },
      .gradient = [](GradContext& c) { return read_back(c, "TensorArrayConcatV3", 1, {}, "element_shape_except0"); },
      .kernel = split_kernel,
  });
}

const OpFamily kLifetime(add_lifetime_ops);
const OpFamily kReading(add_reading_ops);
const OpFamily kWriting(add_writing_ops);

}  // namespace
}  // namespace graphmill::ops
