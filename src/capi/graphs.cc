#include "capi/graphs.h"

#include "capi/tensors.h"
#include "compile/prune.h"
#include "formats/graph/graph_export.h"
#include "graph/graph_state.h"
#include "graph/op_def.h"
#include "runtime/session.h"

namespace graphmill::capi {
namespace {

bool is_constant_expression(Output output) {
  auto is_fixed = [](const Node* node) {
    return node->def != nullptr && !changes_state(*node) && !node->def->calls_out && node->context == nullptr &&
           node->def->role != OpRole::kPlaceholder && node->def->role != OpRole::kVariable;
  };
  return output.info().context == nullptr && std::ranges::all_of(compile::prune({.fetches = {output}}), is_fixed);
}

Graph& engine_of(TF_Graph* graph) { return *required(graph, "the graph").engine; }

}  // namespace

const Node& node_of(const TF_Operation* operation) {
  return required(reinterpret_cast<const Node*>(operation), "an operation");
}

const Node& node_of(const TF_Operation* operation, const Graph& graph) {
  const Node& node = node_of(operation);
  if (node.graph != &graph) {
    invalid("'", node.name, "' is from another graph.");
  }
  return node;
}

Nodes nodes_of(const TF_Operation* const* operations, int count, const Graph& graph) {
  Nodes nodes;
  for (const TF_Operation* operation : array_of(operations, count)) {
    nodes.push_back(&node_of(operation, graph));
  }
  return nodes;
}

Output output_of(TF_Output output) {
  const Node& node = node_of(output.oper);
  if (output.index < 0 || output.index >= std::ssize(node.outputs)) {
    invalid("'", node.name, "' has ", node.outputs.size(), " outputs, so there is no output ", output.index, ".");
  }
  return node.output(output.index);
}

Output output_of(TF_Output output, const Graph& graph) {
  node_of(output.oper, graph);
  return output_of(output);
}

Outputs outputs_of(const TF_Output* outputs, int count, const Graph& graph) {
  Outputs checked;
  for (TF_Output output : array_of(outputs, count)) {
    checked.push_back(output_of(output, graph));
  }
  return checked;
}

Nodes all_nodes(const Graph& graph) {
  Nodes nodes(graph.node_count());
  for (int id = 0; const Node*& node : nodes) {
    node = &graph.node(id++);
  }
  return nodes;
}

bool changes_state(const Node& node) {
  auto writes = [](const ArgDef* arg) { return arg->access == VariableAccess::kWrites; };
  return node.def != nullptr && node.def->role != OpRole::kVariable &&
         (node.def->is_stateful || std::ranges::any_of(node.input_args, writes));
}

bool is_scope_taken(const Graph& graph, const std::string& name) {
  const std::string prefix = name + "/";
  return std::ranges::any_of(all_nodes(graph),
                             [&](const Node* node) { return node->name == name || node->name.starts_with(prefix); });
}

std::string free_scope(const Graph& graph, const std::string& name) {
  std::string scope = name;
  for (int number = 1; is_scope_taken(graph, scope); ++number) {
    scope = text(name, "_", number);
  }
  return scope;
}

void build_all_or_nothing(TF_Graph& graph, FunctionRef<void()> build) {
  const std::lock_guard lock(graph.mutex);
  const FlowBuilder::Mark before = FlowBuilder(*graph.engine).mark();
  try {
    build();
  } catch (...) {
    FlowBuilder(*graph.engine).roll_back(before);
    throw;
  }
}

tensorflow::GraphDef export_part(const TF_Graph& graph, const Nodes& nodes) {
  const std::lock_guard lock(graph.mutex);
  tensorflow::GraphDef file;
  formats::export_graph(*graph.engine, graph.engine->node_count(), /*add_shapes=*/false, file);
  add_missing_functions(graph.library, *file.mutable_library());
  for (const Node* node : nodes) {
    formats::export_node(*node, /*add_shapes=*/true, *file.add_node());
  }
  return file;
}

extern "C" {

TF_Graph* TF_NewGraph() {
  return guarded(nullptr, [] { return new TF_Graph; });
}

void TF_DeleteGraph(TF_Graph* graph) { delete graph; }

TF_Operation* TF_GraphOperationByName(TF_Graph* graph, const char* oper_name) {
  return guarded(nullptr, [&] {
    const std::lock_guard lock(required(graph, "the graph").mutex);
    return operation_of(graph->engine->find_node(name_of(oper_name)));
  });
}

TF_Operation* TF_GraphNextOperation(TF_Graph* graph, size_t* pos) {
  return guarded(nullptr, [&]() -> TF_Operation* {
    const std::lock_guard lock(required(graph, "the graph").mutex);
    // Programs print the position, which in TensorFlow also counts two hidden nodes.
    constexpr size_t kFirstPosition = 2;
    const size_t next = std::max(required(pos, "the position") + 1, kFirstPosition);
    if (next - kFirstPosition >= static_cast<size_t>(graph->engine->node_count())) {
      return nullptr;
    }
    *pos = next;
    return operation_of(&graph->engine->node(static_cast<int>(next - kFirstPosition)));
  });
}

void TF_GraphToGraphDef(TF_Graph* graph, TF_Buffer* output_graph_def, TF_Status* status) {
  guarded(status, [&] {
    const std::lock_guard lock(required(graph, "the graph").mutex);
    tensorflow::GraphDef file;
    formats::export_graph(*graph->engine, 0, /*add_shapes=*/false, file);
    add_missing_functions(graph->library, *file.mutable_library());
    fill_buffer(output_graph_def, file);
  });
}

void TF_GraphVersions(TF_Graph* graph, TF_Buffer* output_version_def, TF_Status* status) {
  guarded(status, [&] { fill_buffer(output_version_def, export_part(required(graph, "the graph"), {}).versions()); });
}

void TF_GraphSetTensorShape(TF_Graph* graph, TF_Output output, const int64_t* dims, int num_dims, TF_Status* status) {
  guarded(status, [&] {
    engine_of(graph).refine_shape(output_of(output, engine_of(graph)), shape_from_array(dims, num_dims));
  });
}

int TF_GraphGetTensorNumDims(TF_Graph* graph, TF_Output output, TF_Status* status) {
  return guarded_or_minus_one(status, [&] { return output_of(output, engine_of(graph)).shape().rank(); });
}

void TF_GraphGetTensorShape(TF_Graph* graph, TF_Output output, int64_t* dims, int num_dims, TF_Status* status) {
  guarded(status, [&] {
    const Output tensor = output_of(output, engine_of(graph));
    if (tensor.shape().rank() != num_dims) {
      invalid("'", tensor.name(), "' has shape ", tensor.shape(), ", whose rank is ", tensor.shape().rank(), ", not ",
              num_dims, ".");
    }
    fill_array(tensor.shape().dims(), dims, num_dims, std::identity());
  });
}

unsigned char TF_TryEvaluateConstant(TF_Graph* graph, TF_Output output, TF_Tensor** result, TF_Status* status) {
  return guarded(status, [&]() -> unsigned char {
    required(result, "the place for the result") = nullptr;
    const Output tensor = output_of(output, engine_of(graph));
    if (tensor.info().constant) {
      hand_over({tensor.info().constant.clone()}, result);
    } else if (is_constant_expression(tensor)) {
      hand_over(Session(graph->engine).run({}, {tensor}), result);
    }
    return *result != nullptr;
  });
}

}  // extern "C"

}  // namespace graphmill::capi
