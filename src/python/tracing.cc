// What tracing a Python function needs. The other half is graphmill/v1/_framework/function_graph.py.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "graph/function.h"
#include "python/binding.h"

namespace graphmill::python {
namespace {

using Ids = std::vector<int64_t>;

void add_traced_function(const GraphHandle& graph, std::string name, const GraphHandle& body, nb::handle arguments,
                         nb::handle results, nb::handle targets) {
  Function function{std::move(name), body.graph, to_outputs(arguments), to_outputs(results)};
  for (nb::handle target : targets) {
    function.targets.push_back(&to_node(target));
  }
  graph.graph->add_function(std::move(function));
}

void copy_functions(const Node& node, Graph& target) {
  for (const auto& [name, value] : node.attrs) {
    if (value.kind() != AttrKind::kFunc || value.is_list()) {
      continue;
    }
    const Function* function = node.graph->find_function(value.as_function_name());
    if (function != nullptr && target.find_function(function->name) == nullptr) {
      target.add_function(*function);
    }
  }
}

// The copy shares the original's constants and functions, and points at the same line of the user's.
int copy_node(const GraphHandle& target, nb::handle operation, nb::handle inputs, const Ids& control_inputs) {
  const Node& node = to_node(operation);
  NodeSpec spec{.type = node.type,
                .name = target.graph->unique_name(node.name),
                .inputs = to_outputs(inputs),
                .device = node.device,
                .trace = node.trace};
  for (int64_t id : control_inputs) {
    spec.control_inputs.push_back(&target.node(id));
  }
  for (const auto& [name, value] : node.attrs) {
    if (name != "_class") {  // It names nodes of the other graph.
      spec.attrs.set(name, value);
    }
  }
  copy_functions(node, *target.graph);
  const Node& copy = target.graph->add_node(std::move(spec));
  for (Output output : node.all_outputs()) {
    target.graph->refine_shape(copy.output(output.index), output.shape());
  }
  return copy.id;
}

void bind(nb::module_& module) {
  module.def("add_traced_function", add_traced_function);
  module.def("copy_node", copy_node);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
