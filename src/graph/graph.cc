#include "graph/graph.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <utility>

#include "graph/explain.h"
#include "graph/graph_state.h"
#include "graph/lacking_ops.h"
#include "graph/op_def.h"
#include "graph/signature.h"

namespace graphmill {
namespace {

thread_local Building* current_building = nullptr;

void check_name(const std::string& name) {
  auto can_start = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '.'; };
  auto can_follow = [&](char letter) { return can_start(letter) || letter == '_' || letter == '-' || letter == '/'; };
  if (name.empty() || !can_start(name[0]) || !std::all_of(name.begin(), name.end(), can_follow)) {
    invalid("'", name, "' is not a valid node name: it must start with a letter, a digit or a dot, and go on with ",
            "those or _ - /.");
  }
}

void check_same_graph(const Node& node) {
  auto check = [&node](const Node* source) {
    expect(source != nullptr, "a node's inputs exist");
    if (source->graph != node.graph) {
      invalid("'", source->name, "' is from another graph; all inputs of an op must be from the op's own graph.");
    }
  };
  for (Output input : node.inputs) {
    check(input.node);
  }
  std::for_each(node.control_inputs.begin(), node.control_inputs.end(), check);
}

// While a graph is built, TensorFlow raises Python's own exceptions.
Error as_build_error(Error error, const Node& node) {
  if (error.code == ErrorCode::kInvalidArgument || error.code == ErrorCode::kOutOfRange) {
    error.code = ErrorCode::kValueError;
  }
  error = explained(std::move(error), node);
  error.origin = kNoOrigin;  // The node never joined the graph.
  return error;
}

}  // namespace

Graph::Graph() : state_(std::make_unique<State>()) {}
Graph::~Graph() = default;

const Node& Graph::add_node(NodeSpec spec) {
  if (is_finalized()) {
    fail(ErrorCode::kRuntimeError, "Graph is finalized and cannot be modified: it refuses the new ", spec.type, " '",
         spec.name,
         "'. Build every op before Graph.finalize(), which a MonitoredSession or a Supervisor calls as it is made.");
  }
  Node node{.graph = this,
            .id = kNoOrigin,  // Until it joins the graph.
            .name = std::move(spec.name),
            .type = spec.type,
            .def = spec.attrs.find(kLackingAttr) == nullptr ? OpRegistry::global().find(spec.type) : nullptr,
            .inputs = std::move(spec.inputs),
            .control_inputs = std::move(spec.control_inputs),
            .attrs = std::move(spec.attrs),
            .device = std::move(spec.device),
            .trace = std::move(spec.trace)};
  try {
    check_same_graph(node);
    check_name(node.name);
    if (node.def != nullptr) {
      apply_schema(node);
      infer_shapes(node);
    } else {
      for (DType dtype : spec.unknown_op_outputs) {
        node.outputs.emplace_back().dtype = dtype;
      }
    }
    std::lock_guard lock(state_->mutex);
    FlowBuilder(*this).place(node);
    const Node& added = state_->append(node);
    FlowBuilder(*this).note_landmarks(added);
    return added;
  } catch (Error& error) {
    throw as_build_error(std::move(error), node);
  }
}

const Node& Graph::State::append(Node& draft) {
  if (by_name.contains(draft.name)) {
    invalid("the graph already has a node of this name.");
  }
  draft.id = static_cast<int>(nodes.size());
  if (std::exchange(latest_builder, std::this_thread::get_id()) != std::this_thread::get_id()) {
    latest_builders_first_node = draft.id;
  }
  const Node* old_address = &draft;  // A variable's own output refers to it.
  Node& node = nodes.emplace_back(std::move(draft));
  for (OutputInfo& output : node.outputs) {
    output.variable = output.variable == old_address ? &node : output.variable;
  }
  users.emplace_back();
  for (Output input : node.inputs) {
    users[input.node->id].push_back(&node);
  }
  by_name.emplace(node.name, &node);
  name_counts.try_emplace(absl::AsciiStrToLower(node.name), 1);
  return node;
}

const Node& Graph::add_node(NodeSpec spec, const FlowContext* context) {
  FlowBuilder(*this).confine(spec, context);
  return add_node(std::move(spec));
}

std::string Graph::unique_name(const std::string& name, bool mark_as_used) {
  std::lock_guard lock(state_->mutex);
  std::unordered_map<std::string, int>& counts = state_->name_counts;
  std::string key = absl::AsciiStrToLower(name);
  auto entry = counts.find(key);
  if (entry == counts.end()) {
    if (mark_as_used) {
      counts.emplace(std::move(key), 1);
    }
    return name;
  }
  int number = entry->second;
  while (counts.contains(text(key, "_", number))) {
    ++number;
  }
  if (mark_as_used) {
    entry->second = number + 1;
    counts.emplace(text(key, "_", number), 1);
  }
  return text(name, "_", number);
}

int Graph::node_count() const {
  std::lock_guard lock(state_->mutex);
  return static_cast<int>(state_->nodes.size());
}

const Node& Graph::node(int id) const {
  std::lock_guard lock(state_->mutex);
  expect(id >= 0 && id < node_count(), "a node id is in range");
  return state_->nodes[id];
}

const Node* Graph::find_node(std::string_view name) const {
  std::lock_guard lock(state_->mutex);
  auto entry = state_->by_name.find(name);
  return entry == state_->by_name.end() ? nullptr : entry->second;
}

std::vector<const Node*> Graph::consumers(Output output) const {
  std::lock_guard lock(state_->mutex);
  std::vector<const Node*> found;
  for (const Node* user : state_->users[output.node->id]) {
    bool is_repeat = !found.empty() && found.back() == user;
    if (!is_repeat && std::find(user->inputs.begin(), user->inputs.end(), output) != user->inputs.end()) {
      found.push_back(user);
    }
  }
  return found;
}

void Graph::refine_shape(Output output, const Shape& shape) {
  std::optional<Shape> merged = merge_shapes(output.shape(), shape);
  if (!merged) {
    fail(ErrorCode::kValueError, "'", output.name(), "' has shape ", output.shape(), ", which is not compatible with ",
         shape, ". set_shape only adds to what is known; use tf.reshape to change a shape.",
         creation_lines(*output.node));
  }
  std::lock_guard lock(state_->mutex);
  if (*merged != output.shape()) {
    state_->nodes[output.node->id].outputs[output.index].shape = std::move(*merged);
  }
}

void Graph::set_device(const Node& node, std::string device) {
  std::lock_guard lock(state_->mutex);
  state_->nodes[node.id].device = std::move(device);
}

void Graph::annotate(const Node& node, std::string_view name, AttrValue value) {
  if (!name.starts_with('_')) {
    fail(ErrorCode::kValueError, "the attribute '", name, "' of '", node.name, "' cannot change once the op exists.");
  }
  std::lock_guard lock(state_->mutex);
  state_->nodes[node.id].attrs.set(name, std::move(value));
}

const Function& Graph::add_function(Function function) {
  std::lock_guard lock(state_->mutex);
  if (find_function(function.name) != nullptr) {
    fail(ErrorCode::kValueError, "the graph already has a function named '", function.name, "'.");
  }
  return state_->functions.emplace_back(std::move(function));
}

const Function* Graph::find_function(std::string_view name) const {
  std::lock_guard lock(state_->mutex);
  auto found = std::ranges::find(state_->functions, name, &Function::name);
  return found == state_->functions.end() ? nullptr : &*found;
}

std::vector<const Function*> Graph::functions() const {
  std::lock_guard lock(state_->mutex);
  std::vector<const Function*> all;
  for (const Function& function : state_->functions) {
    all.push_back(&function);
  }
  return all;
}

void Graph::finalize(bool is_final) {
  std::lock_guard lock(state_->mutex);
  state_->is_finalized = is_final;
}

bool Graph::is_finalized() const {
  std::lock_guard lock(state_->mutex);
  return state_->is_finalized;
}

const FlowContext* Graph::branch(const FlowContext* parent, Output predicate, bool side) {
  return FlowBuilder(*this).branch(parent, predicate, side);
}

Output Graph::capture(Output output, const FlowContext* context, const std::string& name_prefix) {
  return FlowBuilder(*this).capture(output, context, name_prefix);
}

Building::Building(Graph& graph, BuildScope scope)
    : graph(graph), scope(std::move(scope)), outer_(std::exchange(current_building, this)) {}

Building::Building(const std::string& name_scope) : Building(current().graph, current().scope) {
  scope.name_prefix = graph.unique_name(scope.name_prefix + name_scope) + "/";
}

Building::~Building() { current_building = outer_; }

Building& Building::current() {
  expect(current_building != nullptr, "nodes are made within a Building");
  return *current_building;
}

}  // namespace graphmill
