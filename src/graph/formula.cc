#include "graph/formula.h"

#include <utility>

#include "base/error.h"
#include "graph/flow_context.h"
#include "graph/graph.h"

namespace graphmill {
namespace {

// The variable whose value a resource handle stands for, or null for any other tensor.
const Node* handled_variable(Output x) { return x.dtype() == DType::kResource ? x.info().variable : nullptr; }

const Shape& value_shape(Output x) {
  const Node* variable = handled_variable(x);
  return variable == nullptr ? x.shape() : variable_shape(*variable);
}

// Whether x is a tensor of a loop that is being run backwards, which must save every value that is used.
bool is_replayed(Output x) { return !encloses(loop_of(x.info().context), Building::current().scope.context); }

// Asks beside x, so that a backward loop needs only the answer and not x.
Output query(std::string_view type, Output x, Attrs attrs) {
  if (!is_replayed(x)) {
    return make(type, {x}, std::move(attrs));
  }
  BuildScope scope = Building::current().scope;
  scope.context = x.info().context;
  scope.control_inputs.clear();
  Building beside_x(*x.node->graph, std::move(scope));
  return make(type, {x}, std::move(attrs));
}

Output beside(const Term& term, Output other) { return term.output ? term.output : scalar(other.dtype(), term.number); }

Output filled_like(Output x, double value, std::string_view name) {
  const Node* variable = handled_variable(x);
  DType dtype = variable == nullptr ? x.dtype() : variable_dtype(*variable);
  if (value_shape(x).rank() == 0) {
    return constant(Tensor::scalar(dtype, value), name);
  }
  if (variable == nullptr && !x.shape().is_full() && !is_replayed(x)) {
    return make(value == 0 ? "ZerosLike" : "OnesLike", {x}, {}, name);
  }
  Output filled = make("Fill", {shape_of(x), scalar(dtype, value)}, {}, name);
  x.node->graph->refine_shape(filled, value_shape(x));
  return filled;
}

Output slice_of(Output vector, int64_t begin, int64_t end, Attrs masks) {
  return make("StridedSlice", {vector, int_vector({begin}), int_vector({end}), int_vector({1})}, std::move(masks));
}

}  // namespace

const Node& make_node(std::string_view type, Outputs inputs, Attrs attrs, std::string_view name) {
  Building& building = Building::current();
  const BuildScope& scope = building.scope;
  const Node& node =
      building.graph.add_node({.type = std::string(type),
                               .name = building.graph.unique_name(text(scope.name_prefix, name.empty() ? type : name)),
                               .inputs = std::move(inputs),
                               .control_inputs = scope.control_inputs,
                               .attrs = std::move(attrs),
                               .device = scope.device,
                               .trace = scope.trace},
                              scope.context);
  if (node.def == nullptr) {
    fail(ErrorCode::kNotFound, "the op type '", type, "' is not registered.");
  }
  return node;
}

Output make(std::string_view type, Outputs inputs, Attrs attrs, std::string_view name) {
  const Node& node = make_node(type, std::move(inputs), std::move(attrs), name);
  expect(!node.outputs.empty(), "make() is for ops with an output");
  return node.output();
}

Output constant(Tensor value, std::string_view name) {
  DType dtype = value.dtype();
  return make("Const", {}, {{"value", std::move(value)}, {"dtype", dtype}}, name);
}

Output scalar(DType dtype, double value) { return constant(Tensor::scalar(dtype, value)); }

Output int_scalar(int64_t value, DType dtype) { return constant(Tensor::of_ints(dtype, {}, {value})); }

Output int_vector(const Dims& values, DType dtype) {
  return constant(Tensor::of_ints(dtype, {static_cast<int64_t>(values.size())}, values));
}

Output shape_of(Output x, DType dtype) {
  const Shape& shape = value_shape(x);
  if (shape.is_full()) {
    return int_vector(shape.dims(), dtype);
  }
  return query(handled_variable(x) == nullptr ? "Shape" : "VariableShape", x, {{"out_type", dtype}});
}

Output rank_of(Output x) {
  const Shape& shape = value_shape(x);
  return shape.has_rank() ? int_scalar(shape.rank()) : make("Size", {shape_of(x)});
}

Output size_of(Output x, DType dtype) {
  const Shape& shape = value_shape(x);
  if (shape.is_full()) {
    return int_scalar(shape.element_count(), dtype);
  }
  if (handled_variable(x) != nullptr) {
    return make("Prod", {shape_of(x, dtype), int_scalar(0)});
  }
  return query("Size", x, {{"out_type", dtype}});
}

Output zeros_like(Output x) { return filled_like(x, 0, "zeros_like"); }
Output ones_like(Output x) { return filled_like(x, 1, "ones_like"); }

Output binary(std::string_view type, Term a, Term b) {
  expect(a.output || b.output, "one side of a formula is a tensor");
  return make(type, {beside(a, b.output), beside(b, a.output)});
}

Output cast(Output x, DType dtype) { return x.dtype() == dtype ? x : make("Cast", {x}, {{"DstT", dtype}}); }
Output conj(Output x) { return is_complex(x.dtype()) ? make("Conj", {x}) : x; }
Output reshape(Output x, Output shape) { return make("Reshape", {x, shape}); }
Output expand_dims(Output x, int64_t axis) { return make("ExpandDims", {x, int_scalar(axis)}); }
Output sum(Output x, Output axes, bool keep_dims) { return make("Sum", {x, axes}, {{"keep_dims", keep_dims}}); }
Output sum(Output x, const Dims& axes, bool keep_dims) { return sum(x, int_vector(axes), keep_dims); }
Output stack(Outputs values) { return make("Pack", std::move(values)); }

Output concat(Outputs values, int64_t axis) {
  if (values.size() == 1) {
    return values[0];
  }
  values.push_back(int_scalar(axis));
  return make("ConcatV2", std::move(values));
}

Output range(Output begin, Output end) { return make("Range", {begin, end, scalar(begin.dtype(), 1)}); }

Output element(Output vector, int64_t index) { return slice_of(vector, index, index + 1, {{"shrink_axis_mask", 1}}); }

Output subvector(Output vector, int64_t begin, std::optional<int64_t> end) {
  return slice_of(vector, begin, end.value_or(0), {{"end_mask", end ? 0 : 1}});
}

}  // namespace graphmill
