#include "formats/graph/records.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>

#include "base/error.h"
#include "graph/flow_context.h"
#include "graph/graph.h"
#include "graph/op_def.h"

namespace graphmill::formats {
namespace {

const AttrValue* attr_or_default(const std::string& name, const Schema& schema, const Attrs& attrs) {
  if (const AttrValue* value = attrs.find(name)) {
    return value;
  }
  const AttrDef* def = schema.find_attr(name);
  return def != nullptr && def->default_value ? &*def->default_value : nullptr;
}

bool holds(const AttrValue* value, AttrKind kind, bool is_list) {
  return value != nullptr && value->kind() == kind && value->is_list() == is_list;
}

// In order of creation, without the arguments.
std::vector<const Node*> nodes_that_run(const Function& function) {
  std::vector<bool> is_seen(function.body->node_count());
  std::vector<const Node*> nodes;
  auto reach = [&](const Node* node) {
    if (!is_seen[node->id]) {
      is_seen[node->id] = true;
      nodes.push_back(node);
    }
  };
  std::ranges::for_each(function.arguments, reach, &Output::node);
  nodes.clear();
  std::ranges::for_each(function.results, reach, &Output::node);
  std::ranges::for_each(function.targets, reach);
  for (size_t next = 0; next < nodes.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows.
    const Node* node = nodes[next];
    std::ranges::for_each(node->inputs, reach, &Output::node);
    std::ranges::for_each(node->control_inputs, reach);
  }
  std::ranges::sort(nodes, {}, &Node::id);
  return nodes;
}

}  // namespace

InputName parse_input_name(std::string_view name) {
  if (name.starts_with('^')) {
    return {std::string(name.substr(1)), InputName::kControl};
  }
  if (size_t colon = name.rfind(':'); colon != std::string_view::npos) {
    int index = 0;
    const char* end = name.data() + name.size();
    auto [stop, error] = std::from_chars(name.data() + colon + 1, end, index);
    if (error == std::errc() && stop == end && index >= 0) {
      return {std::string(name.substr(0, colon)), index};
    }
  }
  return {std::string(name)};
}

void append_text(std::string& out, const InputName& name) {
  out += text(name.is_control() ? "^" : "", name.node, name.index > 0 ? text(":", name.index) : "");
}

const FunctionRecord* Library::find_function(std::string_view name) const {
  auto entry = functions.find(name);
  return entry == functions.end() ? nullptr : &entry->second;
}

const Schema* Library::find_signature(std::string_view type) const {
  if (const FunctionRecord* function = find_function(type)) {
    return &function->signature;
  }
  if (const Schema* signature = signature_of_calling_op(type)) {
    return signature;
  }
  if (const OpDef* def = OpRegistry::global().find(type)) {
    return &def->signature;
  }
  auto entry = producer_ops.find(type);
  return entry == producer_ops.end() ? nullptr : &entry->second;
}

const Schema* signature_of_calling_op(std::string_view type) {
  static const std::string kResults = " -> (output: Tout) where Tin: list any, Tout: list any";
  static const Schema kCall = parse_schema("(args: Tin; f: func)" + kResults);
  static const Schema kIf =
      parse_schema("(cond: Tcond, input: Tin; then_branch: func, else_branch: func)" + kResults + ", Tcond: any");
  static const Schema kCase = parse_schema("(branch_index: int32, input: Tin; branches: list(func))" + kResults);
  static const Schema kWhile = parse_schema("(input: T; cond: func, body: func) -> (output: T) where T: list any");
  static const std::unordered_map<std::string_view, const Schema*> kByType = {
      {"PartitionedCall", &kCall},  {"StatefulPartitionedCall", &kCall},
      {"SymbolicGradient", &kCall}, {"If", &kIf},
      {"StatelessIf", &kIf},        {"Case", &kCase},
      {"StatelessCase", &kCase},    {"While", &kWhile},
      {"StatelessWhile", &kWhile}};
  auto entry = kByType.find(type);
  return entry == kByType.end() ? nullptr : entry->second;
}

std::vector<DType> dtypes_of(const ArgDef& arg, const Schema& schema, const Attrs& attrs) {
  if (!arg.type_list_attr.empty()) {
    const AttrValue* dtypes = attr_or_default(arg.type_list_attr, schema, attrs);
    return holds(dtypes, AttrKind::kType, true) ? dtypes->as_dtypes() : std::vector<DType>();
  }
  int64_t count = 1;
  if (!arg.number_attr.empty()) {
    const AttrValue* number = attr_or_default(arg.number_attr, schema, attrs);
    count = holds(number, AttrKind::kInt, false) ? number->as_int() : 0;
  }
  if (count < 0 || count > kMostOutputs) {
    invalid(arg.number_attr, " is ", count, ", but a list holds from 0 to ", kMostOutputs, " tensors.");
  }
  const AttrValue* dtype = attr_or_default(arg.type_attr, schema, attrs);
  return std::vector<DType>(count, holds(dtype, AttrKind::kType, false) ? dtype->as_dtype() : arg.dtype);
}

std::vector<DType> dtypes_of(const std::vector<ArgDef>& args, const Schema& schema, const Attrs& attrs) {
  std::vector<DType> all;
  for (const ArgDef& arg : args) {
    std::ranges::copy(dtypes_of(arg, schema, attrs), std::back_inserter(all));
    if (all.size() > kMostOutputs) {
      invalid("a node has more than ", kMostOutputs, " inputs or outputs, which is the limit.");
    }
  }
  return all;
}

std::vector<const Function*> all_functions(const Graph& graph) {
  std::vector<const Function*> functions = graph.functions();
  for (size_t next = 0; next < functions.size(); ++next) {  // NOLINT(modernize-loop-convert): the list grows.
    for (const Function* inner : functions[next]->body->functions()) {
      if (std::ranges::count(functions, inner->name, &Function::name) == 0) {
        functions.push_back(inner);
      }
    }
  }
  return functions;
}

NodeRecord record_of(const Node& node) {
  NodeRecord record{.name = node.name, .type = node.type, .device = node.device, .attrs = node.attrs};
  for (Output input : node.inputs) {
    record.inputs.push_back({input.node->name, input.index});
  }
  for (const Node* source : node.control_inputs) {
    record.inputs.push_back({source->name, InputName::kControl});
  }
  for (const OutputInfo& output : node.outputs) {
    record.stated_shapes.push_back(output.shape);
    record.output_dtypes.push_back(output.dtype);
  }
  return record;
}

FunctionRecord record_of(const Function& function) {
  FunctionRecord record{.name = function.name};
  for (Output argument : function.arguments) {
    record.signature.inputs.push_back({.name = argument.node->name, .dtype = argument.dtype()});
    record.nodes.push_back(record_of(*argument.node));
  }
  for (const Node* node : nodes_that_run(function)) {
    record.nodes.push_back(record_of(*node));
  }
  for (Output result : function.results) {
    record.signature.outputs.push_back({.name = text("result_", record.results.size()), .dtype = result.dtype()});
    record.results.push_back({result.node->name, result.index});
  }
  for (const Node* target : function.targets) {
    record.targets.push_back(target->name);
  }
  return record;
}

}  // namespace graphmill::formats
