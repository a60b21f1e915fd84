// What a shape function sees. It runs when a node is made, and never in a run.
#pragma once

#include <map>

#include "tensorflow/core/framework/shape_handles.h"

namespace tensorflow {
namespace shape_inference {

class InferenceContext : public ShapeAlgebra, public layer::NodeView {
 public:
  explicit InferenceContext(layer::op::ShapeContext& shapes) : NodeView(shapes), shapes_(shapes) {}

  ShapeHandle input(int64 i) const { return handle_of(shapes_.input(static_cast<int>(i))); }
  ShapeHandle output(int64 i) const { return handle_of(shapes_.output(static_cast<int>(i))); }
  void set_output(int i, const ShapeHandle& shape) { shapes_.output(i) = shape.shape; }

  Status input(const string& name, std::vector<ShapeHandle>* shapes) const {
    const Span span = span_of(name, /*is_output=*/false);
    shapes->clear();
    for (int i = 0; i < span.count; ++i) {
      shapes->push_back(input(span.first + i));
    }
    return Status::OK();
  }
  Status set_output(const string& name, const std::vector<ShapeHandle>& shapes) {
    const Span span = span_of(name, /*is_output=*/true);
    if (static_cast<size_t>(span.count) != shapes.size()) {
      return errors::InvalidArgument("'", name, "' has ", span.count, " tensors, but gets ", shapes.size(), " shapes.");
    }
    for (int i = 0; i < span.count; ++i) {
      set_output(span.first + i, shapes[i]);
    }
    return Status::OK();
  }

  // Null unless the input is a constant.
  const Tensor* input_tensor(int i) {
    const ::graphmill::abi::Tensor& lent = shapes_.raw_input(i);
    return lent.has_value ? &constants_.emplace(i, Tensor(lent)).first->second : nullptr;
  }

  Status MakeShapeFromShapeTensor(int i, ShapeHandle* out) const {
    shapes_.raw_input(i);  // Refuses an input that there is not.
    const ::graphmill::abi::Shape shape = layer::op::detail::host()->input_as_shape(shapes_.call(), i);
    shapes_.check();
    return give(handle_of(layer::op::Shape(shape)), out);
  }

  Status MakeDimForScalarInput(int i, DimensionHandle* out) {
    const Tensor* value = input_tensor(i);
    if (value == nullptr) {
      return give(UnknownDim(), out);
    }
    const int64 extent = value->dtype() == DT_INT32 ? value->scalar<int32>()() : value->scalar<int64>()();
    return extent < 0 ? errors::InvalidArgument("input ", i, " is a dimension, so it cannot be ", extent, ".")
                      : give(MakeDim(extent), out);
  }

 private:
  static ShapeHandle handle_of(const layer::op::Shape& shape) {
    ShapeHandle handle;
    handle.shape = shape;
    return handle;
  }

  layer::op::ShapeContext& shapes_;
  std::map<int, Tensor> constants_;
};

}  // namespace shape_inference
}  // namespace tensorflow
