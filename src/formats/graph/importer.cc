#include "formats/graph/importer.h"

#include <algorithm>

#include "base/error.h"
#include "graph/graph_state.h"
#include "graph/lacking_ops.h"
#include "graph/op_def.h"

namespace graphmill::formats {
namespace {

std::set<InputName> keys_of(const std::map<InputName, Output>& input_map) {
  std::set<InputName> keys;
  for (const auto& [name, value] : input_map) {
    keys.insert(name);
  }
  return keys;
}

Shape stated_shape(const NodeRecord& node) {
  return node.stated_shapes.empty() ? Shape::unknown() : node.stated_shapes[0];
}

// Ops on variables need to know which one when they are built, which a lacking op or a fed handle does not tell.
bool takes_unknown_variable(const NodeSpec& spec, const Schema& signature) {
  size_t position = 0;
  for (const ArgDef& arg : signature.inputs) {
    if (position < spec.inputs.size() && (arg.is_ref || arg.access != VariableAccess::kNone)) {
      Output input = spec.inputs[position];
      bool is_unknown_handle = input.dtype() == DType::kResource && input.info().variable == nullptr;
      if (input.node->def == nullptr || is_unknown_handle) {
        return true;
      }
    }
    position += arg.is_list() ? dtypes_of(arg, signature, spec.attrs).size() : 1;
  }
  return false;
}

// No schema is applied to a node that we lack, but whoever finds a type that it knows counts on that type's inputs.
void require_plain_inputs(const NodeSpec& spec, const Schema& signature) {
  const auto plain = std::ranges::count(signature.inputs, false, &ArgDef::is_list);
  if (std::ssize(spec.inputs) < plain) {
    invalid("the ", spec.type, " '", spec.name, "' needs ", plain, " inputs, but has ", spec.inputs.size(), ".");
  }
}

bool has_effect(const Node& node) {
  auto writes = [](const ArgDef* arg) { return arg->access == VariableAccess::kWrites; };
  return node.def != nullptr && (node.def->is_stateful || std::ranges::any_of(node.input_args, writes));
}

}  // namespace

const Node& add_in(const FlowContext* context, Graph& graph, NodeSpec spec) {
  return context == nullptr ? graph.add_node(std::move(spec)) : graph.add_node(std::move(spec), context);
}

NodeImporter::NodeImporter(Import& import, Graph& graph, BuildScope scope, const std::vector<NodeRecord>& nodes,
                           std::map<InputName, Output> input_map)
    : import_(import),
      graph_(graph),
      scope_(std::move(scope)),
      input_map_(std::move(input_map)),
      order_(nodes, keys_of(input_map_)),
      trusts_shapes_(are_loop_shapes_consistent()) {
  import.nodes_paid_for.try_emplace(&graph, graph.node_count());
}

// Early versions state the first shape of an accumulator that grows as its shape throughout, and after its loop.
bool NodeImporter::are_loop_shapes_consistent() const {
  return std::ranges::all_of(order_.nodes(), [this](const NodeRecord* node) {
    const NodeRecord* next = order_.back_edge_of(*node);
    return next == nullptr || stated_shape(*node).is_compatible_with(stated_shape(*next));
  });
}

bool NodeImporter::has(const InputName& name) const { return order_.find(name.node) != nullptr; }

void NodeImporter::substitute(const NodeRecord& record, const Node& node) {
  imported_[&record] = {&node, node.all_outputs()};
}

void NodeImporter::add_nodes() {
  choose_names();
  if (scope_.context != nullptr) {
    for (auto& [name, value] : input_map_) {
      value = graph_.capture(value, scope_.context, scope_.name_prefix);
    }
  }
  for (const NodeRecord* record : order_.nodes()) {
    if (!imported_.contains(record)) {
      imported_[record] = add(*record);
      apply_stated_shapes(*record, imported_[record].outputs);
    }
    pay_for_new_nodes();
  }
  for (const NodeRecord* record : order_.nodes()) {
    if (order_.back_edge_of(*record) != nullptr) {
      close_loop(*record);
    }
  }
}

// One record may have added many, such as those of a call, a capture or a gradient.
void NodeImporter::pay_for_new_nodes() {
  int& paid_for = import_.nodes_paid_for.at(&graph_);
  for (const int count = graph_.node_count(); paid_for < count; ++paid_for) {
    import_.allowance.spend_on(graph_.node(paid_for));
  }
}

// All names are reserved first, so that a node which needs a number does not take the name of a later one.
void NodeImporter::choose_names() {
  std::vector<const NodeRecord*> taken;
  for (const NodeRecord* record : order_.nodes()) {
    const std::string& name = names_[record->name] = scope_.name_prefix + record->name;
    if (graph_.find_node(name) != nullptr && !imported_.contains(record)) {
      taken.push_back(record);
    } else if (graph_.unique_name(name, /*mark_as_used=*/false) == name) {
      graph_.unique_name(name);
    }
  }
  for (const NodeRecord* record : taken) {
    names_[record->name] = graph_.unique_name(names_[record->name]);
  }
}

Output NodeImporter::find(const InputName& name) const {
  if (auto mapped = input_map_.find(name); mapped != input_map_.end()) {
    return mapped->second;
  }
  if (!has(name)) {
    invalid("there is no node named '", name.node, "'.");
  }
  const Imported& source = imported_.at(order_.find(name.node));
  if (name.is_control()) {
    return {source.node, InputName::kControl};
  }
  if (name.index >= std::ssize(source.outputs)) {
    invalid("there is no tensor '", name.node, ":", name.index, "': its node has ", source.outputs.size(), " outputs.");
  }
  return source.outputs[name.index];
}

std::vector<const Node*> NodeImporter::effects() const {
  std::vector<const Node*> nodes;
  for (const NodeRecord* record : order_.nodes()) {
    const Imported& imported = imported_.at(record);
    if (imported.has_effect && imported.node->context == scope_.context) {
      nodes.push_back(imported.node);
    }
  }
  return nodes;
}

NodeSpec NodeImporter::spec_of(const NodeRecord& record) {
  NodeSpec spec{.type = record.type,
                .name = names_.at(record.name),
                .attrs = record.attrs,
                .device = record.device.empty() ? scope_.device : record.device,
                .trace = scope_.trace};
  const NodeRecord* back_edge = order_.back_edge_of(record);
  for (const InputName& input : record.inputs) {
    if (input.is_control()) {
      spec.control_inputs.push_back(find(input).node);
    } else if (back_edge == nullptr || input.node != back_edge->name) {
      spec.inputs.push_back(find(input));
    }
  }
  if (back_edge != nullptr) {
    start_loop_variable(record, spec);
  }
  return spec;
}

void NodeImporter::rename_in_attrs(const NodeRecord& record, Attrs& attrs) {
  auto rename_group = [this](const AttrValue& group) -> AttrValue {
    std::string_view name = group.as_string();
    auto entry =
        name.starts_with(kColocationPrefix) ? names_.find(name.substr(kColocationPrefix.size())) : names_.end();
    return entry == names_.end() ? group : AttrValue(text(kColocationPrefix, entry->second));
  };
  for (const auto& [name, value] : record.attrs) {
    if (name == kColocationAttr) {
      std::vector<AttrValue> groups;
      std::ranges::transform(value.items(), std::back_inserter(groups), rename_group);
      attrs.set(name, AttrValue::list(AttrKind::kString, std::move(groups)));
    } else if (name == "frame_name" && record.type.ends_with("Enter")) {
      auto [frame, is_new] = frame_names_.try_emplace(value.as_string());
      if (is_new) {
        frame->second = graph_.unique_name(scope_.name_prefix + value.as_string());
      }
      attrs.set(name, frame->second);
    }
  }
}

// Until the loop is closed, the Merge takes its first value twice. Only a stated shape holds for all its values.
void NodeImporter::start_loop_variable(const NodeRecord& merge, NodeSpec& spec) {
  if (spec.inputs.size() != 1 || !has_role(*spec.inputs[0].node, OpRole::kEnter) ||
      is_invariant_enter(*spec.inputs[0].node)) {
    invalid("the Merge '", merge.name, "' has a back edge, so its one other input must be a loop variable's Enter.");
  }
  Output entered = spec.inputs[0];
  bool is_stated = trusts_shapes_ && stated_shape(merge).is_compatible_with(entered.shape());
  FlowBuilder(graph_).loosen_shape(entered, is_stated ? stated_shape(merge) : Shape::unknown());
  spec.inputs.push_back(entered);
}

void NodeImporter::close_loop(const NodeRecord& merge) {
  const Node& node = *imported_.at(&merge).node;
  Output next = find({order_.back_edge_of(merge)->name});
  if (next.dtype() != node.inputs[0].dtype() || loop_of(next.info().context) != node.context || !is_back_edge(next)) {
    invalid("the Merge '", merge.name, "' needs a next value of ", node.inputs[0].dtype(),
            " from its own loop, which '", next.name(), "' is not.");
  }
  FlowBuilder(graph_).close_back_edge(node, next);
}

// Whether nothing that is imported with it holds it back, so that it has to wait for the surroundings itself.
bool NodeImporter::is_entry(const NodeRecord& record) const {
  const OpDef* def = OpRegistry::global().find(record.type);
  return (def == nullptr || def->role != OpRole::kVariable) &&
         std::ranges::all_of(record.inputs, [this](const InputName& input) { return input_map_.contains(input); });
}

Imported NodeImporter::add(const NodeRecord& record) {
  NodeSpec spec = spec_of(record);
  if (is_entry(record)) {
    spec.control_inputs.insert(spec.control_inputs.end(), scope_.control_inputs.begin(), scope_.control_inputs.end());
    if (scope_.context != nullptr) {
      FlowBuilder(graph_).confine(spec, scope_.context);
    }
  }
  Building building(graph_, {.device = spec.device, .trace = scope_.trace});
  if (std::optional<Imported> call = expand_call(import_, spec)) {
    return *call;
  }
  const Node& node = add_plain(record, std::move(spec));
  if (node.context != nullptr && node.context->depth > kDeepestContext) {
    invalid("'", node.name, "' lies within more than ", kDeepestContext, " branches and loops, which is the limit.");
  }
  return {&node, node.all_outputs(), has_effect(node)};
}

const Node& NodeImporter::add_plain(const NodeRecord& record, NodeSpec spec) {
  rename_in_attrs(record, spec.attrs);
  add_functions_of(import_, spec);
  const Schema* signature = import_.library.find_signature(record.type);
  const OpDef* def = OpRegistry::global().find(record.type);
  if (def != nullptr && takes_unknown_variable(spec, def->signature)) {
    spec.attrs.set(kLackingAttr, "on a variable that is not known until the graph runs");
  }
  std::vector<DType> outputs =
      signature == nullptr ? record.output_dtypes : dtypes_of(signature->outputs, *signature, spec.attrs);
  import_.allowance.require_room_for_tensors(std::ssize(outputs), record.name);
  if (def == nullptr || spec.attrs.find(kLackingAttr) != nullptr) {
    if (def != nullptr) {
      require_plain_inputs(spec, def->signature);
    }
    spec.unknown_op_outputs = std::move(outputs);
    std::ranges::replace(spec.unknown_op_outputs, DType::kInvalid, DType::kFloat32);
  }
  return graph_.add_node(std::move(spec));
}

// A shape that contradicts ours is refused where the caller may have caused that. Elsewhere it comes from the rule of
// an earlier version, and ours holds.
void NodeImporter::apply_stated_shapes(const NodeRecord& record, const Outputs& outputs) {
  if (!trusts_shapes_ && !record.inputs.empty()) {
    return;
  }
  bool is_callers = record.type == "Placeholder" ||
                    std::ranges::any_of(record.inputs, [this](const InputName& x) { return input_map_.contains(x); });
  for (size_t i = 0; i < std::min(outputs.size(), record.stated_shapes.size()); ++i) {
    const Shape& stated = record.stated_shapes[i];
    if (outputs[i].shape().is_compatible_with(stated)) {
      graph_.refine_shape(outputs[i], stated);
    } else if (is_callers) {
      invalid("Node '", record.name, "' has an _output_shapes attribute inconsistent with the graph: output ", i,
              " has shape ", outputs[i].shape(), ", not ", stated, ". Remove those attributes to change the shapes.");
    }
  }
}

}  // namespace graphmill::formats
