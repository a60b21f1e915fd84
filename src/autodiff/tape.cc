#include "autodiff/tape.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "graph/graph.h"
#include "graph/op_def.h"

namespace graphmill::autodiff {
namespace {

bool has_role(const Node& node, OpRole role) { return node.def != nullptr && node.def->role == role; }

// What it gets from the previous iteration is made after it, so a scan in order of creation cannot judge it.
bool is_loop_variable(const Node& node) {
  return has_role(node, OpRole::kMerge) && has_role(*node.inputs[0].node, OpRole::kEnter);
}

class Recorded {
 public:
  Recorded(const Graph& graph, const Tape& tape) {
    for (const Watch& watch : tape.watches) {
      int& since = watched_since_.try_emplace(watch.tensor.key(), watch.since).first->second;
      since = std::min(since, watch.since);
    }
    for (NodeSpan span : tape.spans) {
      for (int id = span.begin; id < span.end; ++id) {
        const Node& node = graph.node(id);
        if (is_loop_variable(node) || std::ranges::any_of(node.inputs, [&](Output x) { return knows(x, id); })) {
          nodes_.insert(&node);
        }
      }
    }
  }

  bool passes(const Node& node) const { return nodes_.contains(&node) || is_shared_passage(node); }

  // Whether the tape was following a tensor when the node of this id was made.
  bool knows(Output tensor, int id) const {
    while (true) {
      auto watch = watched_since_.find(tensor.key());
      if (nodes_.contains(tensor.node) || (watch != watched_since_.end() && watch->second <= id)) {
        return true;
      }
      if (!is_shared_passage(*tensor.node)) {
        return false;
      }
      tensor = tensor.node->inputs[0];
    }
  }

 private:
  std::unordered_map<int64_t, int> watched_since_;
  std::unordered_set<const Node*> nodes_;
};

}  // namespace

bool is_shared_passage(const Node& node) {
  return has_role(node, OpRole::kSwitch) || has_role(node, OpRole::kEnter) ||
         (has_role(node, OpRole::kIdentity) && node.outputs[0].variable != nullptr);
}

std::vector<const Node*> variables_used(const Graph& graph, const std::vector<NodeSpan>& spans) {
  std::map<int, const Node*> by_id;
  for (NodeSpan span : spans) {
    for (int id = span.begin; id < span.end; ++id) {
      for (Output input : graph.node(id).inputs) {
        if (const Node* variable = input.info().variable) {
          by_id.emplace(variable->id, variable);
        }
      }
    }
  }
  std::vector<const Node*> variables;
  variables.reserve(by_id.size());
  for (const auto& [id, variable] : by_id) {
    variables.push_back(variable);
  }
  return variables;
}

Gradients taped_gradients(const Tape& tape, const Outputs& ys, const Outputs& xs, Options options) {
  const Graph& graph = Building::current().graph;
  const Recorded recorded(graph, tape);
  options.filter = [&recorded](const Node& node) { return recorded.passes(node); };
  auto is_known = [&, now = graph.node_count()](Output x) {
    return recorded.knows(x, now) || std::ranges::find(ys, x) != ys.end();
  };
  Outputs known;
  std::ranges::copy_if(xs, std::back_inserter(known), is_known);
  const Gradients found = gradients(ys, known, options);
  const Options unconnected{.zeros_if_unconnected = options.zeros_if_unconnected};
  Gradients results;
  auto next = found.begin();
  for (Output x : xs) {
    results.push_back(is_known(x) ? *next++ : gradients({}, {x}, unconnected).front());
  }
  return results;
}

}  // namespace graphmill::autodiff
