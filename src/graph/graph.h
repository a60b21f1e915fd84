// A graph only grows, and a node never moves. One thread may add nodes while others add nodes or run sessions.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "graph/node.h"

namespace graphmill {

struct Function;

// A node exactly as a GraphDef states it.
struct NodeSpec {
  std::string type;
  std::string name;
  Outputs inputs;
  std::vector<const Node*> control_inputs;
  Attrs attrs;  // Defaults, type attributes and list lengths are filled in.
  std::string device;
  std::shared_ptr<const SourceTrace> trace;
  std::vector<DType> unknown_op_outputs;  // Used only if the type is not registered.
};

// What new nodes take from their surroundings.
struct BuildScope {
  std::string name_prefix;  // Empty, or ends in a slash.
  std::vector<const Node*> control_inputs;
  std::string device;
  const FlowContext* context = nullptr;
  std::shared_ptr<const SourceTrace> trace;
  std::string gradient_source;  // Tells the gradients being built from all others.
};

class Graph {
 public:
  Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph();

  // Checks dtypes and attributes (TypeError, ValueError) and infers shapes (ValueError). The name must be free.
  const Node& add_node(NodeSpec spec);
  // The same within a branch or loop, into which inputs from outside are first captured.
  const Node& add_node(NodeSpec spec, const FlowContext* context);

  // `name` if it is free, or else the first free name_1, name_2, ... Case does not tell names apart.
  std::string unique_name(const std::string& name, bool mark_as_used = true);

  int node_count() const;
  const Node& node(int id) const;
  const Node* find_node(std::string_view name) const;
  std::vector<const Node*> consumers(Output output) const;

  // Merges more into a static shape, or raises ValueError.
  void refine_shape(Output output, const Shape& shape);
  void set_device(const Node& node, std::string device);
  // For attributes that no rule reads, whose names start with an underscore.
  void annotate(const Node& node, std::string_view name, AttrValue value);

  // Raises ValueError if the name is taken. Like a node, a function never moves.
  const Function& add_function(Function function);
  const Function* find_function(std::string_view name) const;
  std::vector<const Function*> functions() const;  // In the order in which they were added.

  void finalize(bool is_final = true);  // Adding a node is then a RuntimeError.
  bool is_finalized() const;

  // The context in which `predicate`, a tensor of `parent`, has the value `side`.
  const FlowContext* branch(const FlowContext* parent, Output predicate, bool side);
  // Brings a tensor into a context, through the Switch and Enter nodes that this takes. They are made once, with the
  // name prefix given.
  Output capture(Output output, const FlowContext* context, const std::string& name_prefix);

 private:
  struct State;
  friend class FlowBuilder;
  std::unique_ptr<State> state_;
};

// While one lives, graph/formula.h builds into this graph and scope on this thread. They nest.
class Building {
 public:
  Building(Graph& graph, BuildScope scope);
  // The enclosing one, within a new name scope.
  explicit Building(const std::string& name_scope);
  Building(const Building&) = delete;
  Building& operator=(const Building&) = delete;
  ~Building();

  static Building& current();

  Graph& graph;
  BuildScope scope;

 private:
  Building* outer_;
};

}  // namespace graphmill
