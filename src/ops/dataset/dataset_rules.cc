#include "ops/dataset/dataset_rules.h"

#include <algorithm>
#include <map>

#include "graph/function_instance.h"
#include "graph/graph.h"

namespace graphmill::ops {
namespace {

using Callables = std::map<std::string, std::shared_ptr<const Callable>, std::less<>>;

bool names_function(const AttrValue& value) { return value.kind() == AttrKind::kFunc && !value.is_list(); }

const Function& function_of(const Node& node, const AttrValue& value) {
  const Function* function = node.graph->find_function(value.as_function_name());
  if (function == nullptr) {
    fail(ErrorCode::kNotFound, "the graph's library has no function named '", value.as_function_name(), "'.");
  }
  return *function;
}

// Whether it is a random op with a seed, or has one somewhere in its functions.
bool has_seed(const Node& node) {
  for (const auto& [name, value] : node.attrs) {
    if ((name == "seed" || name == "seed2") && value.kind() == AttrKind::kInt && value.as_int() != 0) {
      return true;
    }
    const Graph* body = names_function(value) ? function_of(node, value).body.get() : nullptr;
    for (int id = 0; body != nullptr && id < body->node_count(); ++id) {
      if (has_seed(body->node(id))) {
        return true;
      }
    }
  }
  return false;
}

// A dataset within flat_map is made anew for each element, so plans are kept with the node. But each initialization
// of an iterator starts seeded streams over, and those are part of a plan.
std::shared_ptr<Callables> callables_of(const KernelContext& c) {
  auto make = [&c] {
    auto callables = std::make_shared<Callables>();
    for (const auto& [name, value] : c.node().attrs) {
      if (names_function(value)) {
        (*callables)[name] = instantiate(c, name);
      }
    }
    return callables;
  };
  if (const FunctionInstance* enclosing = FunctionInstance::around(c.node())) {
    return enclosing->get<Callables>(c.node(), make);
  }
  return has_seed(c.node()) ? make() : c.session().get<Callables>(c.node(), make);
}

}  // namespace

std::shared_ptr<const Callable> instantiate(const KernelContext& c, std::string_view attr) {
  return std::make_shared<const FunctionInstance>(function_of(c.node(), c.attr(attr)), c.session());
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
  return {callables_of(c_)->find(attr)->second, list(captures)};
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
        .reaches_outside = op.inputs.find("filename") != std::string::npos,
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
