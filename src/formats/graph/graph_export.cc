#include "formats/graph/graph_export.h"

#include <algorithm>
#include <unordered_map>

#include "base/error.h"
#include "formats/graph/attr_proto.h"
#include "formats/graph/later_attrs.h"
#include "formats/graph/unknown_outputs.h"
#include "formats/tensor_proto.h"
#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/lacking_ops.h"
#include "graphmill/graph.pb.h"

namespace graphmill::formats {
namespace {

// TensorFlow's own mark on a graph with functions.
constexpr int kFirstVersionWithFunctions = 12;

constexpr const char* kGateAttr = "_graphmill_gate";

void write_without_inputs(const NodeRecord& node, bool add_shapes, tensorflow::NodeDef& proto) {
  if (const AttrValue* carried = node.attrs.find(kCarriedAttr)) {
    proto.ParseFromString(carried->as_string());
  }
  proto.set_name(node.name);
  proto.set_op(node.type);
  proto.set_device(node.device);
  auto& attrs = *proto.mutable_attr();
  for (const auto& [name, value] : node.attrs) {
    if (!name.starts_with(kOwnAttrPrefix) && !attrs.contains(name) && !is_needless_later_attr(node.type, name, value)) {
      attr_to_proto(value, attrs[name]);
    }
  }
  // The outputs of a lacking op may be guesses, and those that were stated are carried.
  if (add_shapes && !node.stated_shapes.empty() && node.attrs.find(kCarriedAttr) == nullptr) {
    for (const Shape& shape : node.stated_shapes) {
      shape_to_proto(shape, *attrs[kOutputShapesAttr].mutable_list()->add_shape());
    }
  }
}

// The names by which the nodes of a function refer to each other's outputs.
class FunctionNames {
 public:
  // Arguments get new names, since theirs must be in lower case.
  FunctionNames(FunctionRecord& function, const Graph& body) {
    for (const NodeRecord& node : function.nodes) {
      labels_[node.name] = output_labels(node, Library().find_signature(node.type));
    }
    for (ArgDef& argument : function.signature.inputs) {
      std::string name = text("argument_", arguments_.size());
      while (body.find_node(name) != nullptr) {
        name += '_';
      }
      arguments_[argument.name] = name;
      argument.name = name;
    }
  }

  std::string operator()(const InputName& input) const {
    if (auto argument = arguments_.find(input.node); argument != arguments_.end()) {
      return text(InputName{argument->second, input.index});
    }
    if (input.is_control()) {
      return text(input);
    }
    const std::vector<std::string>& labels = labels_.at(input.node);
    if (input.index >= std::ssize(labels)) {
      fail(ErrorCode::kValueError, "a function uses '", input, "', whose op is unknown, so it cannot be exported.");
    }
    return text(input.node, ":", labels[input.index]);
  }

 private:
  std::unordered_map<std::string, std::string> arguments_;
  std::unordered_map<std::string, std::vector<std::string>> labels_;
};

}  // namespace

void gate_exported_writes(const Node& gate) {
  Graph& graph = *gate.graph;
  for (int id = gate.id + 1, end = graph.node_count(); id < end; ++id) {
    const Node& node = graph.node(id);
    for (size_t i = 0; i < node.input_args.size(); ++i) {
      if (node.input_args[i]->access == VariableAccess::kWrites && node.inputs[i].info().variable->id < gate.id &&
          loop_of(node.context) == loop_of(gate.context)) {
        graph.annotate(node, kGateAttr, gate.name);
      }
    }
  }
}

void export_node(const Node& node, bool add_shapes, tensorflow::NodeDef& proto) {
  NodeRecord record = record_of(node);
  write_without_inputs(record, add_shapes, proto);
  for (const InputName& input : record.inputs) {
    proto.add_input(text(input));
  }
  const AttrValue* gate = node.attrs.find(kGateAttr);
  if (gate != nullptr && node.graph->find_node(gate->as_string()) != nullptr) {
    proto.add_input("^" + gate->as_string());
  }
}

void export_function(const Function& function, tensorflow::FunctionDef& proto) {
  FunctionRecord record = record_of(function);
  FunctionNames name_of(record, *function.body);
  tensorflow::OpDef& signature = *proto.mutable_signature();
  signature.set_name(function.name);
  signature_to_proto(record.signature, signature);
  for (size_t i = function.arguments.size(); i < record.nodes.size(); ++i) {
    tensorflow::NodeDef& node = *proto.add_node_def();
    write_without_inputs(record.nodes[i], /*add_shapes=*/false, node);
    for (const InputName& input : record.nodes[i].inputs) {
      node.add_input(name_of(input));
    }
    const OpDef* def = OpRegistry::global().find(node.op());
    if (def == nullptr || def->is_stateful || def->role == OpRole::kVariable) {
      signature.set_is_stateful(true);
    }
  }
  for (size_t i = 0; i < record.results.size(); ++i) {
    (*proto.mutable_ret())[record.signature.outputs[i].name] = name_of(record.results[i]);
  }
  for (const std::string& target : record.targets) {
    signature.add_control_output(target);
    (*proto.mutable_control_ret())[target] = target;
  }
}

void export_graph(const Graph& graph, int first_node, bool add_shapes, tensorflow::GraphDef& proto) {
  proto.mutable_versions()->set_producer(kGraphDefVersion);
  for (int id = std::max(first_node, 0), end = graph.node_count(); id < end; ++id) {
    export_node(graph.node(id), add_shapes, *proto.add_node());
  }
  for (const Function* function : all_functions(graph)) {
    export_function(*function, *proto.mutable_library()->add_function());
    proto.mutable_versions()->set_min_consumer(kFirstVersionWithFunctions);
  }
}

}  // namespace graphmill::formats
