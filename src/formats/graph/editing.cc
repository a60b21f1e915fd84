#include "formats/graph/editing.h"

#include <algorithm>
#include <unordered_set>

#include "base/error.h"
#include "formats/graph/records.h"
#include "formats/tensor_proto.h"
#include "graphmill/graph.pb.h"

namespace graphmill::formats {
namespace {

using tensorflow::GraphDef;
using tensorflow::NodeDef;

Names colocated_with(const NodeDef& node) {
  Names names;
  if (auto groups = node.attr().find(kColocationAttr); groups != node.attr().end()) {
    for (const std::string& group : groups->second.list().s()) {
      if (group.starts_with(kColocationPrefix)) {
        names.push_back(group.substr(kColocationPrefix.size()));
      }
    }
  }
  return names;
}

template <class Predicate>
void remove_nodes(GraphDef& graph, Predicate is_removed) {
  auto& nodes = *graph.mutable_node();
  auto end = std::stable_partition(nodes.pointer_begin(), nodes.pointer_end(),
                                   [&](const NodeDef* node) { return !is_removed(*node); });
  auto kept = static_cast<int>(end - nodes.pointer_begin());
  nodes.DeleteSubrange(kept, nodes.size() - kept);
}

// The nodes whose control edges or colocation would be lost with them.
std::unordered_set<std::string> tied_nodes(const GraphDef& graph) {
  std::unordered_set<std::string> tied;
  for (const NodeDef& node : graph.node()) {
    for (const std::string& input : node.input()) {
      if (input.starts_with('^')) {
        tied.insert({node.name(), input.substr(1)});
      }
    }
    for (const std::string& name : colocated_with(node)) {
      tied.insert(name);
    }
  }
  return tied;
}

// Connects the users of these nodes to the nodes' inputs, and drops the control edges from them.
void bypass(GraphDef& graph, const std::unordered_map<std::string, std::string>& inputs_by_node) {
  remove_nodes(graph, [&](const NodeDef& node) { return inputs_by_node.contains(node.name()); });
  for (NodeDef& node : *graph.mutable_node()) {
    Names inputs(node.input().begin(), node.input().end());
    node.clear_input();
    for (std::string& input : inputs) {
      if (input.starts_with('^') && inputs_by_node.contains(input.substr(1))) {
        continue;
      }
      for (size_t steps = 0; inputs_by_node.contains(parse_input_name(input).node); ++steps) {
        if (steps > inputs_by_node.size()) {
          fail(ErrorCode::kValueError, "the graph has a cycle through '", input, "'.");
        }
        input = inputs_by_node.at(parse_input_name(input).node);
      }
      node.add_input(input);
    }
  }
}

}  // namespace

NodesByName nodes_by_name(GraphDef& graph) {
  NodesByName nodes;
  for (NodeDef& node : *graph.mutable_node()) {
    if (!nodes.emplace(node.name(), &node).second) {
      fail(ErrorCode::kValueError, "Duplicate node names detected for '", node.name(), "'.");
    }
  }
  return nodes;
}

std::unordered_map<std::string, std::vector<NodeDef*>> users_of_nodes(GraphDef& graph) {
  std::unordered_map<std::string, std::vector<NodeDef*>> users;
  for (NodeDef& node : *graph.mutable_node()) {
    for (const std::string& input : node.input()) {
      if (!input.starts_with('^')) {
        users[parse_input_name(input).node].push_back(&node);
      }
    }
  }
  return users;
}

void retype(NodeDef& node, const char* type, std::initializer_list<std::string_view> kept_attrs) {
  node.set_op(type);
  auto& attrs = *node.mutable_attr();
  for (auto attr = attrs.begin(); attr != attrs.end();) {
    bool is_kept = attr->first == kColocationAttr || std::ranges::count(kept_attrs, attr->first) > 0;
    attr = is_kept ? std::next(attr) : attrs.erase(attr);
  }
}

void make_constant(NodeDef& node, const std::string& name, const Tensor& value) {
  NodeDef constant;
  constant.set_name(name);
  constant.set_op("Const");
  (*constant.mutable_attr())["dtype"].set_type(static_cast<tensorflow::DataType>(value.dtype()));
  tensor_to_proto(value, *(*constant.mutable_attr())["value"].mutable_tensor());
  node = std::move(constant);
}

void keep_ancestors(GraphDef& graph, const Names& nodes) {
  NodesByName by_name = nodes_by_name(graph);
  std::unordered_set<std::string> kept;
  Names pending = nodes;
  while (!pending.empty()) {
    std::string name = std::move(pending.back());
    pending.pop_back();
    if (!by_name.contains(name)) {
      fail(ErrorCode::kValueError, "'", name, "' is not in the graph.");
    }
    if (kept.insert(name).second) {
      const NodeDef& node = *by_name.at(name);
      for (const std::string& input : node.input()) {
        pending.push_back(parse_input_name(input).node);
      }
      std::ranges::copy_if(colocated_with(node), std::back_inserter(pending),
                           [&by_name](const std::string& other) { return by_name.contains(other); });
    }
  }
  remove_nodes(graph, [&kept](const NodeDef& node) { return !kept.contains(node.name()); });
}

void replace_with_placeholders(GraphDef& graph, const std::map<std::string, DType>& inputs) {
  for (NodeDef& node : *graph.mutable_node()) {
    if (auto input = inputs.find(node.name()); input != inputs.end()) {
      NodeDef placeholder;
      placeholder.set_name(node.name());
      placeholder.set_op("Placeholder");
      (*placeholder.mutable_attr())["dtype"].set_type(static_cast<tensorflow::DataType>(input->second));
      for (const char* name : {kOutputShapesAttr, "shape"}) {
        if (node.attr().contains(name)) {
          (*placeholder.mutable_attr())[name] = node.attr().at(name);
        }
      }
      node = std::move(placeholder);
    }
  }
}

void remove_training_nodes(GraphDef& graph, const Names& protected_nodes) {
  for (std::string_view type : {"CheckNumerics", "Identity"}) {
    std::unordered_set<std::string> kept = type == "Identity" ? tied_nodes(graph) : std::unordered_set<std::string>();
    kept.insert(protected_nodes.begin(), protected_nodes.end());
    std::unordered_map<std::string, std::string> inputs_by_node;
    for (const NodeDef& node : graph.node()) {
      if (node.op() == type && node.input_size() > 0 && !kept.contains(node.name())) {
        inputs_by_node.emplace(node.name(), node.input(0));
      }
    }
    bypass(graph, inputs_by_node);
  }
}

}  // namespace graphmill::formats
