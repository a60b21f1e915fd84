// Turns variables into constants.
#include "base/error.h"
#include "formats/graph/editing.h"
#include "formats/graph/records.h"
#include "graphmill/graph.pb.h"

namespace graphmill::formats {
namespace {

using tensorflow::GraphDef;
using tensorflow::NodeDef;

// Makes a node that took a variable's handle take its value. Returns whether it passes that on.
bool take_value(GraphDef& graph, NodeDef& node, tensorflow::DataType dtype, bool is_direct) {
  auto& attrs = *node.mutable_attr();
  const std::string type = node.op();
  if (type == "Identity" || type == "Switch" || type == "Enter") {
    attrs["T"].set_type(dtype);
    attrs.erase(kOutputShapesAttr);
    return true;
  }
  if (type == "ReadVariableOp") {
    retype(node, "Identity", {});
    attrs["T"].set_type(dtype);
  } else if (type == "VariableShape") {
    retype(node, "Shape", {"out_type"});
    attrs["T"].set_type(dtype);
  } else if (type == "ResourceGatherNd") {
    retype(node, "GatherNd", {"Tindices"});
    attrs["Tparams"].set_type(dtype);
  } else if (type == "ResourceGather" && node.input_size() >= 2) {
    int64_t axis = attrs.contains("batch_dims") ? attrs.at("batch_dims").i() : 0;
    retype(node, "GatherV2", {"Tindices", "batch_dims"});
    attrs["Tparams"].set_type(dtype);
    attrs["Taxis"].set_type(tensorflow::DT_INT32);
    NodeDef& constant = *graph.add_node();
    make_constant(constant, node.name() + "/axis", Tensor::of_ints(DType::kInt32, {}, {axis}));
    Names inputs(node.input().begin(), node.input().end());
    if (!is_direct) {
      constant.add_input("^" + parse_input_name(inputs[0]).node);  // That puts it in the gather's loop.
    }
    inputs.insert(inputs.begin() + 2, constant.name());
    node.mutable_input()->Assign(inputs.begin(), inputs.end());
  } else {
    fail(ErrorCode::kValueError, "the ", type, " '", node.name(), "' needs a variable, so that variable cannot become ",
         "a constant. Freeze a graph that was built for inference, or name it in variable_names_blacklist.");
  }
  return false;
}

}  // namespace

void freeze_variables(GraphDef& graph, const std::map<std::string, Tensor>& values) {
  NodesByName nodes = nodes_by_name(graph);
  auto users = users_of_nodes(graph);
  for (const auto& [name, value] : values) {
    if (!nodes.contains(name)) {
      fail(ErrorCode::kValueError, "'", name, "' is not in the graph.");
    }
    Names handles = nodes.at(name)->op() == "VarHandleOp" ? Names{name} : Names{};
    make_constant(*nodes.at(name), name, value);
    while (!handles.empty()) {
      bool is_direct = handles.back() == name;
      std::vector<NodeDef*> readers = std::move(users[handles.back()]);
      handles.pop_back();
      for (NodeDef* reader : readers) {
        if (take_value(graph, *reader, static_cast<tensorflow::DataType>(value.dtype()), is_direct)) {
          handles.push_back(reader->name());
        }
      }
    }
  }
}

}  // namespace graphmill::formats
