#include "formats/graph/unknown_outputs.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "base/error.h"

namespace graphmill::formats {
namespace {

// A use of a later output is not believed, since each one before it would have to be made.
constexpr int kMostUnknownOutputs = 4096;

// The dtypes that an op's attributes usually give its outputs, the most telling first. Empty if it has none of them.
std::vector<DType> suggested_dtypes(const NodeRecord& node) {
  for (const char* name : {"Tout", "output_types", "out_type", "output_type", "dtypes", "dtype", "T"}) {
    const AttrValue* value = node.attrs.find(name);
    if (value != nullptr && value->kind() == AttrKind::kType) {
      return value->is_list() ? value->as_dtypes() : std::vector{value->as_dtype()};
    }
  }
  return {};
}

void note_use(std::vector<DType>& outputs, const InputName& used, DType dtype, Allowance& allowance) {
  if (used.index >= kMostUnknownOutputs) {
    invalid("'", used, "' is past the ", kMostUnknownOutputs, " outputs that an unknown op may have.");
  }
  if (const int64_t added = used.index + 1 - std::ssize(outputs); added > 0) {
    allowance.spend_on_tensors(added, used.node);
    outputs.resize(used.index + 1, DType::kInvalid);
  }
  if (dtype != DType::kInvalid) {
    outputs[used.index] = dtype;
  }
}

void fill_in_the_rest(NodeRecord& node) {
  std::vector<DType> suggested = suggested_dtypes(node);
  std::vector<DType>& outputs = node.output_dtypes;
  // Even an op that nothing uses gets an output, which can then be fed or fetched by name.
  size_t count = node.stated_shapes.empty() ? std::max<size_t>(suggested.size(), 1) : node.stated_shapes.size();
  outputs.resize(std::max(outputs.size(), count), DType::kInvalid);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i] == DType::kInvalid) {
      outputs[i] = suggested.empty() ? DType::kFloat32 : suggested[std::min(i, suggested.size() - 1)];
    }
  }
}

// Labels the outputs of nodes without a signature after those that the function uses.
void label_unknown_outputs(FunctionRecord& function, const std::vector<std::string>& used, const Library& library,
                           Allowance& allowance) {
  std::unordered_map<std::string, std::map<std::string, std::vector<DType>>> by_node_and_argument;
  for (const std::string& name : used) {
    InputName output = parse_input_name(name);
    if (size_t colon = output.node.find(':'); colon != std::string::npos && !output.is_control()) {
      if (output.index < kMostUnknownOutputs) {
        note_use(by_node_and_argument[output.node.substr(0, colon)][output.node.substr(colon + 1)], output, {},
                 allowance);
      }
    }
  }
  for (NodeRecord& node : function.nodes) {
    const Schema* signature = library.find_signature(node.type);
    if (signature == nullptr) {
      std::vector<AttrValue> labels;
      // Taken out, so that the nodes of a damaged function do not each get those of a name that they share.
      for (const auto& [argument, outputs] : std::exchange(by_node_and_argument[node.name], {})) {
        for (size_t i = 0; i < outputs.size(); ++i) {
          labels.emplace_back(text(argument, ":", i));
        }
      }
      node.attrs.set(kOutputLabelsAttr, AttrValue::list(AttrKind::kString, std::move(labels)));
      continue;
    }
    for (const ArgDef& arg : signature->outputs) {
      allowance.spend_on_tensors(std::ssize(dtypes_of(arg, *signature, node.attrs)), text(node.name, ":", arg.name));
    }
    if (node.attrs.find(kCarriedAttr) != nullptr) {
      std::vector<std::string> labels = output_labels(node, signature);
      node.attrs.set(kOutputLabelsAttr, AttrValue::list(AttrKind::kString, {labels.begin(), labels.end()}));
    }
  }
}

void guess_outputs(std::vector<NodeRecord>& nodes, const Library& library, const FunctionRecord* function,
                   Allowance& allowance) {
  std::unordered_map<std::string_view, NodeRecord*> unknown;
  for (NodeRecord& node : nodes) {
    if (library.find_signature(node.type) == nullptr) {
      unknown.emplace(node.name, &node);
    }
  }
  if (unknown.empty()) {
    return;
  }
  auto note_uses = [&](const std::vector<InputName>& used, const std::vector<DType>& dtypes) {
    for (size_t i = 0; i < used.size(); ++i) {
      if (auto source = unknown.find(used[i].node); source != unknown.end() && !used[i].is_control()) {
        note_use(source->second->output_dtypes, used[i], i < dtypes.size() ? dtypes[i] : DType::kInvalid, allowance);
      }
    }
  };
  for (const NodeRecord& node : nodes) {
    const Schema* signature = library.find_signature(node.type);
    note_uses(node.inputs,
              signature == nullptr ? std::vector<DType>() : dtypes_of(signature->inputs, *signature, node.attrs));
  }
  if (function != nullptr) {
    note_uses(function->results, dtypes_of(function->signature.outputs, function->signature, {}));
  }
  for (auto [name, node] : unknown) {
    fill_in_the_rest(*node);
  }
}

}  // namespace

void guess_unknown_outputs(std::vector<NodeRecord>& nodes, const Library& library, Allowance& allowance) {
  guess_outputs(nodes, library, nullptr, allowance);
}

std::vector<std::string> output_labels(const NodeRecord& node, const Schema* signature) {
  std::vector<std::string> labels;
  if (const AttrValue* kept = node.attrs.find(kOutputLabelsAttr)) {
    std::ranges::transform(kept->items(), std::back_inserter(labels), &AttrValue::as_string);
  } else if (signature != nullptr) {
    for (const ArgDef& arg : signature->outputs) {
      size_t count = dtypes_of(arg, *signature, node.attrs).size();
      for (size_t i = 0; i < count; ++i) {
        labels.push_back(text(arg.name, ":", i));
      }
    }
  }
  return labels;
}

void connect_function(FunctionRecord& function, const std::vector<std::vector<std::string>>& inputs,
                      const std::vector<std::string>& results, const Library& library, Allowance& allowance) {
  std::vector<std::string> used = results;
  for (const std::vector<std::string>& names : inputs) {
    used.insert(used.end(), names.begin(), names.end());
  }
  label_unknown_outputs(function, used, library, allowance);
  std::unordered_map<std::string, std::vector<InputName>> tensors;  // Without its position, a name is a whole list.
  for (const NodeRecord& node : function.nodes) {
    int index = 0;
    for (const std::string& label : output_labels(node, library.find_signature(node.type))) {
      std::string name = text(node.name, ":", label);
      tensors[name].push_back({node.name, index});
      tensors[name.substr(0, name.rfind(':'))].push_back({node.name, index++});
    }
  }
  auto resolve = [&](const std::vector<std::string>& names) {
    std::vector<InputName> resolved;
    for (const std::string& name : names) {
      if (auto entry = tensors.find(name); entry != tensors.end()) {
        allowance.spend_on_tensors(std::ssize(entry->second), name);
        resolved.insert(resolved.end(), entry->second.begin(), entry->second.end());
      } else {
        resolved.push_back(parse_input_name(name));  // An argument or a control input.
      }
    }
    return resolved;
  };
  for (size_t i = 0; i < inputs.size(); ++i) {
    function.nodes[i].inputs = resolve(inputs[i]);
  }
  function.results = resolve(results);
  guess_outputs(function.nodes, library, &function, allowance);
}

}  // namespace graphmill::formats
