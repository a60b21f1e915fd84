// An operation's names and edges.
#include "capi/graphs.h"
#include "formats/graph/graph_export.h"
#include "formats/tensor_proto.h"
#include "graph/op_def.h"

namespace graphmill::capi {
namespace {

int dtype_number(DType dtype, bool is_ref) {
  return static_cast<int>(dtype) + (is_ref ? formats::kReferenceDTypeOffset : 0);
}

int list_length(const Node& node, const std::vector<ArgDef> Schema::*side, const std::string& name) {
  if (node.def != nullptr) {
    const std::vector<ArgDef>& args = node.def->signature.*side;
    if (auto arg = std::ranges::find(args, name, &ArgDef::name); arg != args.end()) {
      return static_cast<int>(arg->count(node.attrs));
    }
  }
  invalid(node.type, " '", node.name, "' has no ", side == &Schema::inputs ? "input" : "output", " named '", name,
          "'.");
}

std::vector<TF_Input> uses_of(Output output) {
  std::vector<TF_Input> uses;
  for (const Node* consumer : output.node->graph->consumers(output)) {
    for (int i = 0; i < std::ssize(consumer->inputs); ++i) {
      if (consumer->inputs[i] == output) {
        uses.push_back({operation_of(consumer), i});
      }
    }
  }
  return uses;
}

Nodes control_outputs_of(const Node& source) {
  Nodes nodes = all_nodes(*source.graph);
  std::erase_if(nodes, [&](const Node* node) { return std::ranges::count(node->control_inputs, &source) == 0; });
  return nodes;
}

int list_operations(const Nodes& nodes, TF_Operation** operations, int room) {
  fill_array(nodes, operations, room, operation_of);
  return static_cast<int>(nodes.size());
}

}  // namespace

extern "C" {

const char* TF_OperationName(TF_Operation* oper) {
  return guarded(nullptr, [&] { return node_of(oper).name.c_str(); });
}

const char* TF_OperationOpType(TF_Operation* oper) {
  return guarded(nullptr, [&] { return node_of(oper).type.c_str(); });
}

const char* TF_OperationDevice(TF_Operation* oper) {
  return guarded(nullptr, [&] { return node_of(oper).device.c_str(); });
}

void TF_OperationToNodeDef(TF_Operation* oper, TF_Buffer* output_node_def, TF_Status* status) {
  guarded(status, [&] {
    tensorflow::NodeDef node;
    formats::export_node(node_of(oper), /*add_shapes=*/false, node);
    fill_buffer(output_node_def, node);
  });
}

int TF_OperationNumOutputs(TF_Operation* oper) {
  return guarded(nullptr, [&] { return static_cast<int>(node_of(oper).outputs.size()); });
}

TF_DataType TF_OperationOutputType(TF_Output oper_out) {
  return static_cast<TF_DataType>(guarded(nullptr, [&] {
    const OutputInfo& info = output_of(oper_out).info();
    return dtype_number(info.dtype, info.is_ref);
  }));
}

int TF_OperationOutputListLength(TF_Operation* oper, const char* arg_name, TF_Status* status) {
  return guarded_or_minus_one(status, [&] { return list_length(node_of(oper), &Schema::outputs, name_of(arg_name)); });
}

int TF_OperationNumInputs(TF_Operation* oper) {
  return guarded(nullptr, [&] { return static_cast<int>(node_of(oper).inputs.size()); });
}

TF_DataType TF_OperationInputType(TF_Input oper_in) {
  return static_cast<TF_DataType>(guarded(nullptr, [&] {
    const Node& node = node_of(oper_in.oper);
    const OutputInfo& info = node.inputs.at(oper_in.index).info();
    return dtype_number(info.dtype, info.is_ref && node.def != nullptr && node.input_args[oper_in.index]->is_ref);
  }));
}

int TF_OperationInputListLength(TF_Operation* oper, const char* arg_name, TF_Status* status) {
  return guarded_or_minus_one(status, [&] { return list_length(node_of(oper), &Schema::inputs, name_of(arg_name)); });
}

TF_Output TF_OperationInput(TF_Input oper_in) {
  return guarded(nullptr, [&] { return c_output_of(node_of(oper_in.oper).inputs.at(oper_in.index)); });
}

int TF_OperationOutputNumConsumers(TF_Output oper_out) { return TF_OperationOutputConsumers(oper_out, nullptr, 0); }

int TF_OperationOutputConsumers(TF_Output oper_out, TF_Input* consumers, int max_consumers) {
  return guarded(nullptr, [&] {
    const std::vector<TF_Input> uses = uses_of(output_of(oper_out));
    fill_array(uses, consumers, max_consumers, std::identity());
    return static_cast<int>(uses.size());
  });
}

int TF_OperationNumControlInputs(TF_Operation* oper) { return TF_OperationGetControlInputs(oper, nullptr, 0); }

int TF_OperationGetControlInputs(TF_Operation* oper, TF_Operation** control_inputs, int max_control_inputs) {
  return guarded(nullptr,
                 [&] { return list_operations(node_of(oper).control_inputs, control_inputs, max_control_inputs); });
}

int TF_OperationNumControlOutputs(TF_Operation* oper) { return TF_OperationGetControlOutputs(oper, nullptr, 0); }

int TF_OperationGetControlOutputs(TF_Operation* oper, TF_Operation** control_outputs, int max_control_outputs) {
  return guarded(nullptr, [&] {
    return list_operations(control_outputs_of(node_of(oper)), control_outputs, max_control_outputs);
  });
}

}  // extern "C"

}  // namespace graphmill::capi
