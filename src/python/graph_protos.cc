// Graphs, functions, op types and tensors from and to their protocol buffers.
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "autodiff/dense_gradients.h"
#include "formats/graph/attr_proto.h"
#include "formats/graph/context_export.h"
#include "formats/graph/graph_export.h"
#include "formats/graph/graph_import.h"
#include "formats/graph/graph_reader.h"
#include "formats/tensor_proto.h"
#include "graphmill/control_flow.pb.h"
#include "graphmill/graph.pb.h"
#include "python/arrays.h"
#include "python/messages.h"

namespace graphmill::python {
namespace {

// Outside a run, TensorFlow reports a malformed message with Python's own class.
template <class Work>
auto raising_value_errors(Work work) {
  try {
    return work();
  } catch (Error& error) {
    error.code = error.code == ErrorCode::kInvalidArgument ? ErrorCode::kValueError : error.code;
    throw;
  }
}

formats::GraphRecord read_graph(const nb::bytes& graph_def, const nb::bytes& producer_ops) {
  return raising_value_errors([&] {
    return formats::read_graph(from_bytes<tensorflow::GraphDef>(graph_def),
                               from_bytes<tensorflow::OpList>(producer_ops));
  });
}

nb::list import_graph(nb::handle graph, const nb::bytes& graph_def, const nb::bytes& producer_ops,
                      const nb::dict& input_map, const std::vector<std::string>& wanted) {
  PythonBuilding building(graph);
  formats::ImportOptions options{.scope = Building::current().scope, .differentiate = autodiff::dense_gradients};
  for (auto [name, tensor] : input_map) {
    options.input_map[formats::parse_input_name(nb::cast<std::string>(name))] = to_output(tensor);
  }
  for (const std::string& name : wanted) {
    options.wanted.push_back(formats::parse_input_name(name));
  }
  nb::list found;
  Outputs outputs = formats::import_graph(read_graph(graph_def, producer_ops), Building::current().graph, options);
  for (size_t i = 0; i < outputs.size(); ++i) {
    found.append(options.wanted[i].is_control() ? wrap(graph, *outputs[i].node) : wrap(graph, outputs[i]));
  }
  return found;
}

std::vector<std::string> lacking_ops(const nb::bytes& graph_def, const nb::bytes& producer_ops) {
  std::set<std::string> names = formats::lacking_ops(read_graph(graph_def, producer_ops));
  return {names.begin(), names.end()};
}

const Function& function_of(const GraphHandle& graph, const std::string& name) {
  const Function* function = graph.graph->find_function(name);
  expect(function != nullptr, "a function that is called has been traced");
  return *function;
}

nb::tuple inline_function(nb::handle graph, const GraphHandle& owner, const std::string& name, nb::handle arguments) {
  PythonBuilding building(graph);
  formats::Imported call =
      raising_value_errors([&] { return formats::inline_function(function_of(owner, name), to_outputs(arguments)); });
  nb::list outputs;
  for (Output output : call.outputs) {
    outputs.append(wrap(graph, output));
  }
  return nb::make_tuple(wrap(graph, *call.node), outputs);
}

void bind_exports(nb::module_& module) {
  module.def("export_graph", [](const GraphHandle& graph, int first_node, bool add_shapes) {
    tensorflow::GraphDef proto;
    raising_value_errors([&] { formats::export_graph(*graph.graph, first_node, add_shapes, proto); });
    return to_bytes(proto);
  });
  module.def("export_contexts", [](const GraphHandle& graph) {
    tensorflow::ControlFlowContextDef top_level;
    formats::export_contexts(*graph.graph, top_level);
    return to_bytes(top_level);
  });
  module.def("gate_exported_writes", [](nb::handle gate) { formats::gate_exported_writes(to_node(gate)); });
  module.def("export_node", [](nb::handle operation) {
    tensorflow::NodeDef proto;
    raising_value_errors([&] { formats::export_node(to_node(operation), /*add_shapes=*/false, proto); });
    return to_bytes(proto);
  });
  module.def("export_function", [](const GraphHandle& graph, const std::string& name) {
    tensorflow::FunctionDef proto;
    formats::export_function(function_of(graph, name), proto);
    return to_bytes(proto);
  });
  module.def("export_op", [](const std::string& type) {
    const OpDef* op = OpRegistry::global().find(type);
    if (op == nullptr) {
      fail(ErrorCode::kValueError, "graphmill has no op of type '", type, "'.");
    }
    tensorflow::OpDef proto;
    formats::op_to_proto(*op, proto);
    return to_bytes(proto);
  });
}

void bind_tensors(nb::module_& module) {
  module.def("export_tensor", [](nb::handle array, int dtype, bool as_fields) {
    nb::object owner;
    tensorflow::TensorProto proto;
    raising_value_errors([&] {
      formats::tensor_to_proto(borrow_array(array, formats::dtype_from_proto(dtype), owner), proto,
                               as_fields ? formats::TensorEncoding::kFields : formats::TensorEncoding::kUsual);
    });
    return to_bytes(proto);
  });
  module.def("import_tensor", [](const nb::bytes& bytes) {
    return to_array(raising_value_errors([&] { return formats::parse_tensor({bytes.c_str(), bytes.size()}); }));
  });
}

void bind(nb::module_& module) {
  module.def("import_graph", import_graph);
  module.def("lacking_ops", lacking_ops);
  module.def("inline_function", inline_function);
  bind_exports(module);
  bind_tensors(module);
}

const Bindings kBindings(bind);

}  // namespace
}  // namespace graphmill::python
