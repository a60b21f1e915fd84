// Imports a function: as nodes of the graph that calls it, or as a Function that a node names.
#include <algorithm>

#include "base/error.h"
#include "formats/graph/importer.h"
#include "graph/op_def.h"

namespace graphmill::formats {
namespace {

// Lasts for as long as a function is being imported.
class ActiveCall {
 public:
  ActiveCall(Import& import, const FunctionRecord& function) : import_(import) {
    if (import.active_calls.size() >= kDeepestCall) {
      invalid("calling the function '", function.name, "' passes a limit: calls nest at most ", kDeepestCall, " deep.");
    }
    import.active_calls.push_back(&function);
  }
  ActiveCall(const ActiveCall&) = delete;
  ActiveCall& operator=(const ActiveCall&) = delete;
  ~ActiveCall() { import_.active_calls.pop_back(); }

 private:
  Import& import_;
};

CallResults results_of(const FunctionRecord& function, const NodeImporter& importer) {
  CallResults results{.effects = importer.effects()};
  for (const InputName& result : function.results) {
    if (result.is_control()) {
      invalid("the function '", function.name, "' returns '", result, "', which is not a tensor.");
    }
    results.values.push_back(importer.find(result));
  }
  for (const std::string& name : function.targets) {
    const Node* target = importer.find({name, InputName::kControl}).node;
    if (std::ranges::count(results.effects, target) == 0) {
      results.effects.push_back(target);
    }
  }
  return results;
}

// A body that was traced holds copies of the variables that it uses. Gradients have to reach the originals.
const Node* original_variable(const NodeRecord& node, const Graph& graph) {
  const AttrValue* shared_name = node.type == "VarHandleOp" ? node.attrs.find("shared_name") : nullptr;
  const Node* variable = shared_name == nullptr ? nullptr : graph.find_node(shared_name->as_string());
  auto agrees_in = [&](const char* name) {
    return node.attrs.find(name) != nullptr && text(node.attrs[name]) == text(variable->attrs[name]);
  };
  bool is_same = variable != nullptr && variable->def != nullptr && variable->type == node.type &&
                 agrees_in("shared_name") && agrees_in("container") && agrees_in("dtype");
  return is_same ? variable : nullptr;
}

// `variables` stand for arguments, by their positions.
Function make_function(Import& import, const FunctionRecord& record, const std::map<size_t, const Node*>& variables) {
  ActiveCall active(import, record);
  Function function{.name = record.name, .body = std::make_shared<Graph>()};
  for (int number = 1; !import.function_names.insert(function.name).second; ++number) {
    function.name = text(record.name, "_", number);
  }
  NodeImporter importer(import, *function.body, {.trace = Building::current().scope.trace}, record.nodes, {});
  for (auto [position, variable] : variables) {
    NodeSpec copy{.type = variable->type, .name = record.nodes[position].name, .attrs = variable->attrs};
    if (copy.attrs["shared_name"].as_string().empty()) {
      copy.attrs.set("shared_name", variable->name);
    }
    importer.substitute(record.nodes[position], function.body->add_node(std::move(copy)));
  }
  importer.add_nodes();
  for (size_t i = 0; i < record.signature.inputs.size(); ++i) {
    if (!variables.contains(i)) {
      function.arguments.push_back(importer.find({record.nodes[i].name}));
    }
  }
  CallResults results = results_of(record, importer);
  function.results = std::move(results.values);
  function.targets = std::move(results.effects);
  return function;
}

std::string add_to_current_graph(const Function& function) {
  Graph& graph = Building::current().graph;
  if (graph.find_function(function.name) == nullptr) {
    graph.add_function(function);
  }
  return function.name;
}

// Takes the variables out of the node's list of what a function captures, which is named "other_arguments", or after
// the function's attribute where there are several. Returns them by their positions among the function's arguments.
std::map<size_t, const Node*> take_variables(NodeSpec& node, const std::string& attr, const FunctionRecord& function) {
  const OpDef* def = OpRegistry::global().find(node.type);
  size_t first = 0;
  for (const ArgDef& arg : def == nullptr ? std::vector<ArgDef>() : def->signature.inputs) {
    std::vector<DType> dtypes = dtypes_of(arg, def->signature, node.attrs);
    bool holds_captures = arg.name == "other_arguments" || arg.name.starts_with(attr + "_other_arg");
    if (!holds_captures || arg.type_list_attr.empty() || first + dtypes.size() > node.inputs.size() ||
        dtypes.size() > function.signature.inputs.size()) {
      first += dtypes.size();
      continue;
    }
    std::map<size_t, const Node*> variables;
    size_t position = function.signature.inputs.size();
    for (auto i = std::ssize(dtypes) - 1; i >= 0; --i) {
      --position;
      auto input = node.inputs.begin() + static_cast<ptrdiff_t>(first) + i;
      if (input->dtype() == DType::kResource && input->info().variable != nullptr) {
        variables[position] = input->info().variable;
        node.inputs.erase(input);
        dtypes.erase(dtypes.begin() + i);
      }
    }
    node.attrs.set(arg.type_list_attr, dtypes);
    return variables;
  }
  return {};
}

}  // namespace

CallResults inline_call(Import& import, const FunctionRecord& function, const Outputs& arguments) {
  const std::vector<ArgDef>& parameters = function.signature.inputs;
  if (arguments.size() != parameters.size()) {
    invalid("the function '", function.name, "' takes ", parameters.size(), " tensors, but gets ", arguments.size(),
            ".");
  }
  ActiveCall active(import, function);
  Graph& graph = Building::current().graph;
  const BuildScope& scope = Building::current().scope;
  NodeImporter importer(import, graph, scope, function.nodes, {});
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].dtype() != parameters[i].dtype) {
      invalid("the function '", function.name, "' takes ", parameters[i].dtype, " for '", parameters[i].name,
              "', but gets ", arguments[i].dtype(), ".");
    }
    importer.substitute(function.nodes[i], add_in(scope.context, graph,
                                                  {.type = "Identity",
                                                   .name = graph.unique_name(scope.name_prefix + parameters[i].name),
                                                   .inputs = {arguments[i]},
                                                   .control_inputs = scope.control_inputs,
                                                   .device = scope.device,
                                                   .trace = scope.trace}));
  }
  for (const NodeRecord& node : function.nodes) {
    if (const Node* variable = original_variable(node, graph)) {
      importer.substitute(node, *variable);
    }
  }
  importer.add_nodes();
  return results_of(function, importer);
}

Imported inline_function(const Function& function, const Outputs& arguments) {
  Graph& graph = Building::current().graph;
  for (const Function* inner : function.body->functions()) {
    add_to_current_graph(*inner);
  }
  Library nothing_else;
  Import import{.library = nothing_else, .root = graph};
  CallResults results = inline_call(import, record_of(function), arguments);
  return finish_call(graph.unique_name(Building::current().scope.name_prefix + "results"), std::move(results));
}

std::string add_function(Import& import, const std::string& name) {
  const FunctionRecord* record = import.library.find_function(name);
  if (record == nullptr) {
    return name;  // If the graph does not have it already, a run that needs it says so.
  }
  if (!import.made_functions.contains(name)) {
    import.made_functions.emplace(name, make_function(import, *record, {}));
  }
  return add_to_current_graph(import.made_functions.at(name));
}

void add_functions_of(Import& import, NodeSpec& node) {
  auto add = [&import, &node](const std::string& attr, const AttrValue& value) -> AttrValue {
    const FunctionRecord* record = import.library.find_function(value.as_function_name());
    if (record == nullptr || std::ranges::count(import.active_calls, record) > 0) {
      return value;
    }
    std::map<size_t, const Node*> variables = take_variables(node, attr, *record);
    return FunctionName{variables.empty() ? add_function(import, record->name)
                                          : add_to_current_graph(make_function(import, *record, variables))};
  };
  for (const auto& [name, value] : Attrs(node.attrs)) {
    if (value.kind() == AttrKind::kFunc) {
      std::vector<AttrValue> items = value.is_list() ? value.items() : std::vector{value};
      for (AttrValue& item : items) {
        item = add(name, item);
      }
      node.attrs.set(name, value.is_list() ? AttrValue::list(AttrKind::kFunc, items) : items[0]);
    }
  }
}

}  // namespace graphmill::formats
