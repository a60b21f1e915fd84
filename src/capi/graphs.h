// A TF_Graph is the engine's graph and a library of functions. A TF_Operation* is the address of a Node.
#pragma once

#include <memory>
#include <mutex>

#include "base/function_ref.h"
#include "capi/boundary.h"
#include "formats/graph/graph_import.h"
#include "graphmill/graph.pb.h"

struct TF_Graph {
  std::shared_ptr<graphmill::Graph> engine = std::make_shared<graphmill::Graph>();
  // The engine inlines calls and keeps only what datasets name, so the functions that may yet be called are here.
  tensorflow::FunctionDefLibrary library;
  // Guards the library, and hides the nodes of a call that may still fail and take them back.
  mutable std::recursive_mutex mutex;
};

struct TF_Function {
  tensorflow::FunctionDef definition;
};

namespace graphmill::capi {

using Nodes = std::vector<const Node*>;

inline TF_Operation* operation_of(const Node* node) { return reinterpret_cast<TF_Operation*>(const_cast<Node*>(node)); }
inline TF_Output c_output_of(Output output) { return {operation_of(output.node), output.index}; }

// These refuse a null, an output that does not exist, and a node of another graph than the one given.
const Node& node_of(const TF_Operation* operation);
const Node& node_of(const TF_Operation* operation, const Graph& graph);
Nodes nodes_of(const TF_Operation* const* operations, int count, const Graph& graph);
Output output_of(TF_Output output);
Output output_of(TF_Output output, const Graph& graph);
Outputs outputs_of(const TF_Output* outputs, int count, const Graph& graph);

Nodes all_nodes(const Graph& graph);
// Whether running it twice differs from running it once.
bool changes_state(const Node& node);

// Whether a node has this name or lies within it.
bool is_scope_taken(const Graph& graph, const std::string& name);
// `name` if no node has it or lies within it, or else the first such name_1, name_2, ...
std::string free_scope(const Graph& graph, const std::string& name);
// If `build` raises, it leaves no node behind.
void build_all_or_nothing(TF_Graph& graph, FunctionRef<void()> build);

// Null if there is none.
const tensorflow::FunctionDef* find_function(const tensorflow::FunctionDefLibrary& library, const std::string& name);
// Adds the functions and gradients whose names `library` lacks.
void add_missing_functions(const tensorflow::FunctionDefLibrary& from, tensorflow::FunctionDefLibrary& library);
// Some nodes of a graph with their static shapes, and all its functions.
tensorflow::GraphDef export_part(const TF_Graph& graph, const Nodes& nodes);

// The file's nodes may call the graph's functions, and its functions join them.
Outputs import_into(TF_Graph& graph, tensorflow::GraphDef file, formats::ImportOptions options,
                    const tensorflow::OpList& producer_ops = {});
// What lets an import use this tensor of the graph under its own name.
std::pair<formats::InputName, Output> mapping_to_itself(Output output);

}  // namespace graphmill::capi
