#include "ops/dataset/dataset_rules.h"

#include <algorithm>
#include <map>

#include "graph/function.h"
#include "graph/graph.h"

namespace graphmill::ops {
namespace {

using Callables = std::map<std::string, std::shared_ptr<const Callable>, std::less<>>;

std::shared_ptr<Callables> instantiate_functions(const KernelContext& c) {
  auto callables = std::make_shared<Callables>();
  for (const auto& [name, value] : c.node().attrs) {
    if (value.kind() == AttrKind::kFunc && !value.is_list()) {
      (*callables)[name] = instantiate(c, name);
    }
  }
  return callables;
}

}  // namespace

std::shared_ptr<const Callable> instantiate(const KernelContext& c, std::string_view attr) {
  const std::string& name = c.attr(attr).as_function_name();
  const Function* function = c.node().graph->find_function(name);
  if (function == nullptr) {
    fail(ErrorCode::kNotFound, "the graph's library has no function named '", name, "'.");
  }
  return c.session().instantiate(*function);
}

bool Arguments::has(std::string_view name) const {
  return std::ranges::any_of(c_.node().input_args, [name](const ArgDef* arg) { return arg->name == name; });
}

Element Arguments::list(std::string_view name) const {
  Element tensors;
  for (int i = 0; i < c_.input_count(); ++i) {
    if (c_.node().input_args[i]->name == name) {
      // A constant never changes, and is often the whole of the data.
      const Tensor& input = c_.input(i);
      const Tensor& constant = c_.node().inputs[i].info().constant;
      bool is_constant = constant && constant.data() == input.data() && constant.dims() == input.dims();
      tensors.push_back(is_constant ? constant : input.clone());
    }
  }
  return tensors;
}

std::vector<Dataset> Arguments::datasets(std::string_view name) const {
  std::vector<Dataset> all;
  for (const Tensor& variant : list(name)) {
    all.push_back(Dataset::from_variant(variant));
  }
  return all;
}

Closure Arguments::function(std::string_view attr, std::string_view captures) const {
  // A dataset within flat_map is made anew for each element, so its plans are kept with the node.
  auto callables = c_.session().get<Callables>(c_.node(), [this] { return instantiate_functions(c_); });
  return {callables->find(attr)->second, list(captures)};
}

Tensor Arguments::scalar(std::string_view name) const {
  Tensor value = tensor(name);
  if (value.rank() != 0) {
    invalid(name, " must be a scalar, but its shape is ", value.dims(), ".");
  }
  return value;
}

int64_t Arguments::at_least(int64_t minimum, std::string_view name) const {
  int64_t value = integer(name);
  if (value < minimum) {
    invalid(name, " must be at least ", minimum, ", but it is ", value, ".");
  }
  return value;
}

int64_t Arguments::positive_or_autotune(std::string_view name) const {
  return integer(name) == kAutotune ? kAutotune : at_least(1, name);
}

std::string Arguments::string(std::string_view name) const {
  return has(name) ? std::string(scalar(name).string_at(0)) : "";
}

void add_dataset_op(OpRegistry& ops, const DatasetOp& op) {
  std::string attrs = text(op.attrs, op.attrs.empty() || op.element_attrs.empty() ? "" : ", ", op.element_attrs);
  for (const std::string& name : op.names) {
    ops.add({
        .name = name,
        .schema = text("(", op.inputs, attrs.empty() ? "" : "; ", attrs, ") -> (handle: variant)",
                       op.where.empty() ? "" : " where ", op.where),
        .is_stateful = op.is_stateful,
        .shape = scalar_outputs,
        .gradient = no_gradient,
        .kernel = [make = op.make](KernelContext& c) -> Tensors {
          return {Dataset(make(Arguments(c)), c.node()).to_variant()};
        },
    });
  }
}

void declared_shapes(ShapeContext& c) {
  const std::vector<AttrValue>& shapes = c.attr("output_shapes").items();
  if (std::ssize(shapes) != c.output_count()) {
    invalid("it has ", c.output_count(), " output_types but ", shapes.size(), " output_shapes.");
  }
  for (int i = 0; i < c.output_count(); ++i) {
    c.output(i) = shapes[i].as_shape();
  }
}

Element as_outputs(Element element, const KernelContext& c) {
  const std::vector<AttrValue>& shapes = c.attr("output_shapes").items();
  if (element.size() != shapes.size()) {
    invalid("its elements are declared to have ", shapes.size(), " components, but this one has ", element.size(), ".");
  }
  for (int i = 0; i < std::ssize(shapes); ++i) {
    if (element[i].dtype() != c.output_dtype(i) || !shapes[i].as_shape().admits(element[i].dims())) {
      invalid("component ", i, " is declared as ", c.output_dtype(i), shapes[i].as_shape(), ", but the dataset gave ",
              element[i].dtype(), element[i].dims(), ". Is a set_shape or an output_shapes wrong?");
    }
  }
  return element;
}

Tensor int64_scalar(int64_t value) {
  Tensor scalar(DType::kInt64, {});
  scalar.elements<int64_t>()[0] = value;
  return scalar;
}

}  // namespace graphmill::ops
