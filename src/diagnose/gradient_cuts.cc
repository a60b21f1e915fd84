#include "diagnose/gradient_cuts.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "autodiff/node_rule.h"
#include "autodiff/path.h"
#include "base/error.h"
#include "graph/flow_context.h"
#include "graph/formula.h"
#include "graph/graph.h"
#include "graph/op_def.h"

namespace graphmill::diagnose {
namespace {

using autodiff::carries_gradient;

bool is_control_flow(const Node& node) {
  return std::ranges::any_of(
      std::array{OpRole::kSwitch, OpRole::kMerge, OpRole::kEnter, OpRole::kExit, OpRole::kNextIteration},
      [&node](OpRole role) { return has_role(node, role); });
}

// Only a rule knows which inputs it serves, so it is applied to a copy of the node in a graph of its own.
std::vector<bool> inputs_served_by_rule(const Node& node) {
  Graph scratch;
  const Building building(scratch, {});
  auto stand_in = [](Output like) {
    return make("Placeholder", {}, {{"dtype", like.dtype()}, {"shape", like.shape()}});
  };
  NodeSpec spec{.type = node.type, .name = "copy", .attrs = node.attrs};
  std::vector<bool> served;
  try {
    for (Output input : node.inputs) {
      spec.inputs.push_back(stand_in(input));
      served.push_back(carries_gradient(input));
    }
    const Node& copy = scratch.add_node(std::move(spec));
    Gradients incoming;
    for (Output output : copy.all_outputs()) {
      incoming.push_back(carries_gradient(output) ? Gradient(stand_in(output)) : Gradient());
    }
    const Gradients outgoing = autodiff::apply_rule(copy, incoming, served, {});
    std::transform(outgoing.begin(), outgoing.end(), served.begin(), [](const auto& g) { return bool(g); });
  } catch (const Error& error) {
    // Any other failure is that of an op which needs more than placeholders, such as a variable.
    served.assign(node.inputs.size(), error.code != ErrorCode::kLookupError);
  }
  return served;
}

class CutFinder {
 public:
  explicit CutFinder(const GradientQuestion& question) : question_(question), nodes_(sources_of(question.ys)) {
    for (const Node* node : nodes_) {
      for (Output input : node->inputs) {
        users_[input.key()].push_back(node);
      }
    }
  }

  GradientFindings find() {
    const Keys dependent = spread([](const Node&, size_t) { return true; });
    const Keys by_value = spread([](const Node& node, size_t) { return !looks_at_shape_only(node); });
    const Keys varying = spread([this](const Node& node, size_t i) { return !cut_at(node, i); });
    GradientFindings findings{.is_connected = holds_a_y(dependent), .flows = holds_a_y(varying)};
    const bool takes_values = holds_a_y(by_value);
    for (const Node* node : nodes_) {
      for (size_t i = 0; i < node->inputs.size(); ++i) {
        const Output input = node->inputs[i];
        if (!by_value.contains(input.key()) || !carries_gradient(input)) {
          continue;
        }
        if (findings.custom_rule == nullptr && question_.has_custom_rule(*node)) {
          findings.custom_rule = node;
        }
        const std::optional<CutKind> kind = cut_at(*node, i);
        if (kind && (*kind != CutKind::kShapeOnly) == takes_values) {
          findings.cuts.push_back({node, input, *kind});
          break;
        }
      }
    }
    return findings;
  }

 private:
  using Keys = std::unordered_set<int64_t>;

  static bool looks_at_shape_only(const Node& node) {
    return has_role(node, OpRole::kShapeQuery) || node.type == "ZerosLike" || node.type == "OnesLike";
  }

  bool holds_a_y(const Keys& keys) const {
    return std::ranges::any_of(question_.ys, [&keys](Output y) { return keys.contains(y.key()); });
  }

  // The tensors that the xs reach through the inputs that pass.
  Keys spread(const std::function<bool(const Node&, size_t)>& passes) {
    Keys reached;
    Outputs pending = question_.xs;
    while (!pending.empty()) {
      const Output tensor = pending.back();
      pending.pop_back();
      if (!reached.insert(tensor.key()).second) {
        continue;
      }
      for (const Node* user : users_[tensor.key()]) {
        if (passes(*user, std::ranges::find(user->inputs, tensor) - user->inputs.begin())) {
          std::ranges::copy(user->all_outputs(), std::back_inserter(pending));
        }
      }
    }
    return reached;
  }

  // The results that lead to a y. Of TopK's, say, that may be the indices alone.
  Outputs used_outputs(const Node& node) {
    Outputs used = node.all_outputs();
    std::erase_if(used, [this](Output output) {
      return users_[output.key()].empty() && std::ranges::count(question_.ys, output) == 0;
    });
    return used;
  }

  bool is_outside_tape(const Node& node) const {
    auto holds_it = [&node](autodiff::NodeSpan span) { return span.begin <= node.id && node.id < span.end; };
    return question_.tape && !autodiff::is_shared_passage(node) &&
           std::ranges::none_of(question_.tape->spans, holds_it);
  }

  bool is_stopped(const Node& node) const {
    const AttrValue* rule = node.attrs.find(autodiff::kGradientTypeAttr);
    return (rule != nullptr ? rule->as_string() : node.type) == "StopGradient" ||
           std::ranges::count(question_.stop_at, &node, &Output::node) > 0;
  }

  std::optional<CutKind> cut_at(const Node& node, size_t input) {
    const Outputs used = used_outputs(node);
    if (looks_at_shape_only(node)) {
      return CutKind::kShapeOnly;
    }
    if (!carries_gradient(node.inputs[input]) || std::ranges::none_of(used, carries_gradient)) {
      return used.front().dtype() == DType::kBool ? CutKind::kComparison : CutKind::kInteger;
    }
    if (is_stopped(node)) {
      return CutKind::kStopped;
    }
    if (!node.input_args.empty() && node.input_args[0]->access == VariableAccess::kWrites) {
      return CutKind::kAssignment;
    }
    if (!is_control_flow(node) && !question_.has_custom_rule(node) && !is_served(node, input)) {
      return node.type.starts_with("PyFunc") ? CutKind::kCallback : CutKind::kNoGradient;
    }
    return is_outside_tape(node) ? std::optional(CutKind::kOutsideTape) : std::nullopt;
  }

  bool is_served(const Node& node, size_t input) {
    const AttrValue* rule = node.attrs.find(autodiff::kGradientTypeAttr);
    std::string kind = text(node.type, " ", rule != nullptr ? rule->as_string() : "");
    for (Output tensor : node.inputs) {
      kind += text(" ", tensor.dtype());
    }
    auto [entry, is_new] = served_.try_emplace(kind);
    if (is_new) {
      entry->second = inputs_served_by_rule(node);
    }
    return entry->second[input];
  }

  const GradientQuestion& question_;
  std::vector<const Node*> nodes_;
  std::unordered_map<int64_t, std::vector<const Node*>> users_;  // Among those nodes.
  std::map<std::string, std::vector<bool>> served_;              // By op type, rule and dtypes.
};

}  // namespace

GradientFindings find_cuts(const GradientQuestion& question) { return CutFinder(question).find(); }

std::vector<const Node*> sources_of(const Outputs& ys) {
  std::unordered_set<const Node*> reached;
  std::vector<const Node*> nodes;
  Outputs pending = ys;
  while (!pending.empty()) {
    const Node* node = pending.back().node;
    pending.pop_back();
    if (reached.insert(node).second) {
      nodes.push_back(node);
      std::ranges::copy(node->inputs, std::back_inserter(pending));
    }
  }
  std::ranges::sort(nodes, {}, &Node::id);
  return nodes;
}

}  // namespace graphmill::diagnose
