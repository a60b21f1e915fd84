#include "autodiff/path.h"

#include <algorithm>
#include <queue>

#include "graph/flow_context.h"
#include "graph/op_def.h"

namespace graphmill::autodiff {
namespace {

// An Exit counts as part of the loop that it leaves.
const FlowContext* context_of(const Node& node) {
  return has_role(node, OpRole::kExit) ? node.inputs[0].info().context : node.context;
}

// No gradient flows through one, such as a TensorList. It is followed all the same, so that an op which takes a varying
// number out of it is on the path, and says that it has no gradient.
bool is_variant(Output output) { return output.dtype() == DType::kVariant; }

// How `back_prop=False` marks a loop.
bool ends_a_loop_without_gradients(const Node& node) {
  const AttrValue* rule = has_role(node, OpRole::kExit) ? node.attrs.find(kGradientTypeAttr) : nullptr;
  return rule != nullptr && rule->as_string() == "StopGradient";
}

// The units of a path, as a tree of loops with the edges lifted to where their ends are siblings.
class UnitGraph {
 public:
  explicit UnitGraph(const Path& path) : path_(path) {}

  int add(const Node& node) { return add_unit({.node = &node}, path_.reversed_loop(context_of(node)), node.id); }

  void add_edge(int producer, int user) {
    while (entries_[producer].parent != entries_[user].parent) {
      int& deeper = entries_[producer].depth > entries_[user].depth ? producer : user;
      deeper = entries_[deeper].parent;
    }
    if (producer != user) {
      entries_[user].producers.push_back(producer);
      ++entries_[producer].pending_users;
    }
  }

  // Of the units that are ready, the latest made goes first, so gradients come in the reverse of the user's order.
  std::unordered_map<const FlowContext*, std::vector<Unit>> orders() {
    std::priority_queue<std::pair<int, int>> ready;
    for (int id = 0; id < static_cast<int>(entries_.size()); ++id) {
      if (entries_[id].pending_users == 0) {
        ready.emplace(entries_[id].age, id);
      }
    }
    std::unordered_map<const FlowContext*, std::vector<Unit>> orders = {{nullptr, {}}};
    while (!ready.empty()) {
      const Entry& entry = entries_[ready.top().second];
      ready.pop();
      orders[entry.parent == kTop ? nullptr : entries_[entry.parent].unit.loop].push_back(entry.unit);
      for (int producer : entry.producers) {
        if (--entries_[producer].pending_users == 0) {
          ready.emplace(entries_[producer].age, producer);
        }
      }
    }
    return orders;
  }

 private:
  static constexpr int kTop = -1;

  struct Entry {
    Unit unit;
    int parent;
    int depth;
    int age;
    std::vector<int> producers;
    int pending_users = 0;
  };

  int add_unit(Unit unit, const FlowContext* loop, int age) {
    int parent = kTop;
    if (loop != nullptr) {
      if (!loops_.contains(loop)) {
        int id = add_unit({.loop = loop}, path_.reversed_loop(loop->parent), age);
        loops_[loop] = id;
      }
      parent = loops_[loop];
    }
    entries_.push_back({unit, parent, parent == kTop ? 0 : entries_[parent].depth + 1, age});
    return static_cast<int>(entries_.size()) - 1;
  }

  const Path& path_;
  std::vector<Entry> entries_;
  std::unordered_map<const FlowContext*, int> loops_;
};

}  // namespace

bool carries_gradient(Output output) {
  return is_inexact(output.dtype()) || (output.dtype() == DType::kResource && output.info().variable != nullptr);
}

Path::Path(const Outputs& ys, const Outputs& xs, const Options& options, const FlowContext* home) : home_(home) {
  for (Output stop : options.stop_at) {
    stops_.insert(stop.key());
  }
  find_nodes(ys, xs, options);
  order_units();
}

const FlowContext* Path::reversed_loop(const FlowContext* context) const {
  const FlowContext* loop = loop_of(context);
  return encloses(loop, home_) ? nullptr : loop;
}

void Path::find_nodes(const Outputs& ys, const Outputs& xs, const Options& options) {
  // Outside loops, a node older than every x cannot depend on one, which keeps the cost down in a growing graph.
  int earliest = xs.empty() ? 0 : xs[0].node->id;
  for (Output x : xs) {
    earliest = std::min(earliest, x.node->id);
  }
  std::vector<const Node*> ancestors;
  std::unordered_map<const Node*, std::vector<const Node*>> users;
  auto reach = [&](Output output, const Node* user) {
    const Node& node = *output.node;
    bool is_in_reach = node.id >= earliest || reversed_loop(context_of(node)) != nullptr;
    if (!is_in_reach || !(carries_gradient(output) || is_variant(output)) ||
        (is_back_edge(output) && reversed_loop(node.context) == nullptr)) {
      return;
    }
    auto [entry, is_new] = users.try_emplace(&node);
    if (user != nullptr) {
      entry->second.push_back(user);
    }
    if (is_new) {
      ancestors.push_back(&node);
    }
  };
  auto lets_through = [&](const Node& node) {
    // The nodes that carry a tensor into a branch or loop are shared, and belong to no tape.
    bool is_plumbing = has_role(node, OpRole::kSwitch) || has_role(node, OpRole::kEnter);
    return !ends_a_loop_without_gradients(node) && (!options.filter || is_plumbing || options.filter(node));
  };
  for (Output y : ys) {
    reach(y, nullptr);
  }
  for (size_t next = 0; next < ancestors.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows.
    const Node* node = ancestors[next];
    if (lets_through(*node)) {
      std::for_each(node->inputs.begin(), node->inputs.end(), [&](Output input) { reach(input, node); });
    }
  }

  std::vector<const Node*> sources;
  for (Output x : xs) {
    if (carries_gradient(x)) {
      varying_.insert(x.key());
      sources.push_back(x.node);
    }
  }
  std::unordered_set<const Node*> on_path;
  auto is_affected = [&](Output input) { return varies(input) || (is_variant(input) && on_path.contains(input.node)); };
  while (!sources.empty()) {
    auto entry = users.find(sources.back());
    sources.pop_back();
    for (const Node* user : entry == users.end() ? std::vector<const Node*>() : entry->second) {
      if (std::ranges::none_of(user->inputs, is_affected) || !on_path.insert(user).second) {
        continue;
      }
      if (std::ranges::any_of(user->all_outputs(), carries_gradient)) {
        nodes_.push_back(user);
      }
      sources.push_back(user);
      for (Output output : user->all_outputs()) {
        if (carries_gradient(output) && !is_stop(output)) {
          varying_.insert(output.key());
        }
      }
    }
  }
  std::sort(nodes_.begin(), nodes_.end(), [](const Node* a, const Node* b) { return a->id < b->id; });
}

void Path::order_units() {
  UnitGraph units(*this);
  std::unordered_map<const Node*, int> ids;
  ids.reserve(nodes_.size());
  for (const Node* node : nodes_) {
    int id = ids[node] = units.add(*node);
    for (Output input : node->inputs) {
      if (auto producer = ids.find(input.node); producer != ids.end() && !is_back_edge(input)) {
        units.add_edge(producer->second, id);
      }
    }
  }
  orders_ = units.orders();
}

}  // namespace graphmill::autodiff
