// The insides of an import, for the files that implement it.
#pragma once

#include <optional>
#include <unordered_map>

#include "formats/graph/graph_import.h"
#include "formats/graph/node_order.h"

namespace graphmill::formats {

// What a graph and all the functions that it calls share while they are imported.
struct Import {
  const Library& library;
  Graph& root;
  Differentiate differentiate;
  Allowance allowance;
  std::vector<const FunctionRecord*> active_calls;
  std::map<std::string, Function> made_functions;  // By the file's names.
  std::set<std::string> function_names;            // That are taken, in any library under the root.
  std::map<const Graph*, int> nodes_paid_for;      // Of the root and of functions' bodies.
};

// Imports one list of nodes: a graph's or a function's.
class NodeImporter {
 public:
  NodeImporter(Import& import, Graph& graph, BuildScope scope, const std::vector<NodeRecord>& nodes,
               std::map<InputName, Output> input_map);

  bool has(const InputName& name) const;
  // Lets a node of the graph stand for one of the file, which is then left out.
  void substitute(const NodeRecord& record, const Node& node);
  void add_nodes();

  Output find(const InputName& name) const;
  // The nodes with effects, apart from those in branches and loops of their own.
  std::vector<const Node*> effects() const;

 private:
  void choose_names();
  bool are_loop_shapes_consistent() const;
  NodeSpec spec_of(const NodeRecord& record);
  void rename_in_attrs(const NodeRecord& record, Attrs& attrs);
  void start_loop_variable(const NodeRecord& merge, NodeSpec& spec);
  void close_loop(const NodeRecord& merge);
  bool is_entry(const NodeRecord& record) const;
  Imported add(const NodeRecord& record);
  const Node& add_plain(const NodeRecord& record, NodeSpec spec);
  void apply_stated_shapes(const NodeRecord& record, const Outputs& outputs);
  void pay_for_new_nodes();

  Import& import_;
  Graph& graph_;
  BuildScope scope_;
  std::map<InputName, Output> input_map_;
  NodeOrder order_;
  bool trusts_shapes_;
  std::unordered_map<std::string_view, std::string> names_;
  std::unordered_map<std::string, std::string> frame_names_;
  std::unordered_map<const NodeRecord*, Imported> imported_;
};

// Adds a node in a context. In none, its place follows from its inputs, as in a file.
const Node& add_in(const FlowContext* context, Graph& graph, NodeSpec spec);

struct CallResults {
  Outputs values;
  std::vector<const Node*> effects;
};

// These build in the current `Building`.
CallResults inline_call(Import& import, const FunctionRecord& function, const Outputs& arguments);
// Adds the node that stands for a call: it gives the results once the effects are done.
Imported finish_call(const std::string& name, CallResults results);
// Nothing if the node calls no function, or one that cannot be inlined; `call` then says why it is lacking.
std::optional<Imported> expand_call(Import& import, NodeSpec& call);

// Makes a Function of the current graph, once, and returns its name there.
std::string add_function(Import& import, const std::string& name);
// The same for all that a node names. Variables among the tensors that they capture become nodes of their bodies.
void add_functions_of(Import& import, NodeSpec& node);

}  // namespace graphmill::formats
