// A Graph's insides, for the files that implement it.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <tuple>
#include <unordered_map>

#include "graph/flow_context.h"
#include "graph/function.h"
#include "graph/graph.h"

namespace graphmill {

class Replay;

struct Graph::State {
  // Recursive because capturing adds nodes. Never held while a message is formatted, which may wait for Python.
  mutable std::recursive_mutex mutex;
  std::deque<Node> nodes;
  std::vector<std::vector<const Node*>> users;  // By the id of the node that they take a tensor from.
  std::unordered_map<std::string_view, const Node*> by_name;
  std::unordered_map<std::string, int> name_counts;  // In lower case.
  std::deque<Function> functions;
  bool is_finalized = false;
  std::thread::id latest_builder;
  int latest_builders_first_node = 0;  // That thread alone has added the nodes from this one on.

  // Moves a checked node in, unless its name is taken.
  const Node& append(Node& draft);

  std::map<std::tuple<const FlowContext*, int64_t, bool>, FlowContext> branches;
  std::map<std::pair<const FlowContext*, std::string>, FlowContext> loops;
  std::map<std::pair<const FlowContext*, int64_t>, Output> captures;
  std::unordered_map<const FlowContext*, const Node*> pivots;
  std::unordered_map<const FlowContext*, Output> conditions;  // By loop.
  std::unordered_map<const FlowContext*, Replay*> replays;    // By loop.
};

// The part of a Graph that knows about branches and loops.
class FlowBuilder {
 public:
  explicit FlowBuilder(Graph& graph) : graph_(graph), state_(*graph.state_) {}

  // Derives the contexts of a new node and its outputs from its inputs.
  void place(Node& node);
  // Remembers a new node if it is a loop's condition or pivot.
  void note_landmarks(const Node& node);
  // Rewrites a node's inputs so that it runs in `context`.
  void confine(NodeSpec& spec, const FlowContext* context);

  const FlowContext* branch(const FlowContext* parent, Output predicate, bool side);
  const FlowContext* loop(const FlowContext* parent, const std::string& frame_name);
  Output capture(Output output, const FlowContext* context, const std::string& name_prefix);

  Output condition_of(const FlowContext* loop) const;  // False while the loop has none.
  void loosen_shape(Output entered, const Shape& invariant);
  void close_back_edge(const Node& merge, Output next_iteration);
  Replay* exchange_replay(const FlowContext* loop, Replay* replay);

  struct Mark {
    int node_count = 0;
    size_t function_count = 0;
    std::set<const FlowContext*> contexts;
  };
  Mark mark() const;
  // Removes what has been added since, which the caller must have shown to nobody. If another thread has added nodes
  // meanwhile, all stay.
  void roll_back(const Mark& mark);

 private:
  static void require_visible(const Node& node, const FlowContext* own, const FlowContext* context);
  Output replayed(Output output, const FlowContext* context, bool is_token);
  const FlowContext* join(const FlowContext* a, const FlowContext* b);
  Output capture_one_level(Output output, const FlowContext* context, const std::string& name_prefix);
  const Node* pivot(const FlowContext* context, const std::string& name_prefix);
  const Node* control_source(const Node* node, const FlowContext* context, const std::string& name_prefix);
  const Node& add(const std::string& type, const std::string& name, Outputs inputs, Attrs attrs,
                  const FlowContext* context);

  Graph& graph_;
  Graph::State& state_;
};

}  // namespace graphmill
