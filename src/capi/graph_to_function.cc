// Makes a function of part of a graph.
#include "capi/graphs.h"
#include "formats/graph/graph_export.h"
#include "formats/message_file.h"

namespace graphmill::capi {
namespace {

using tensorflow::FunctionDef;

// The part of a graph that is to become a function.
struct Excerpt {
  Nodes nodes;
  Outputs inputs;
  Outputs outputs;
  Nodes targets;
};

Nodes all_but_inputs(const Graph& graph, const Outputs& inputs) {
  Nodes nodes = all_nodes(graph);
  for (Output input : inputs) {
    if (input.node->outputs.size() != 1) {
      invalid("'", input.node->name, "' has several outputs, so to take one as an input, list the body's operations.");
    }
    std::erase(nodes, input.node);
  }
  return nodes;
}

FunctionDef function_of(const TF_Graph& graph, const std::string& name, const Excerpt& excerpt) {
  TF_Graph body;
  Function function{.name = name, .body = body.engine};
  formats::ImportOptions options;
  for (Output input : excerpt.inputs) {
    if (input.info().is_ref) {
      invalid("'", input.name(), "' is a reference to a variable, which a function cannot take.");
    }
    const Node& argument = body.engine->add_node({.type = "Placeholder",
                                                  .name = body.engine->unique_name(input.node->name),
                                                  .attrs = {{"dtype", input.dtype()}}});
    function.arguments.push_back(argument.output());
    if (!options.input_map.emplace(mapping_to_itself(input).first, argument.output()).second) {
      invalid("'", input.name(), "' is among the function's inputs more than once.");
    }
  }
  tensorflow::GraphDef file = export_part(graph, excerpt.nodes);
  for (tensorflow::NodeDef& node : *file.mutable_node()) {
    node.mutable_attr()->erase(formats::kOutputShapesAttr);  // They hold only for the inputs that it had.
  }
  // An import refuses to map what nothing uses.
  tensorflow::NodeDef& user = *file.add_node();
  user.set_name(free_scope(*graph.engine, "arguments"));
  user.set_op(excerpt.inputs.empty() ? "NoOp" : "IdentityN");
  for (const auto& [input, argument] : options.input_map) {
    user.add_input(text(input));
  }
  for (Output output : excerpt.outputs) {
    options.wanted.push_back(mapping_to_itself(output).first);
  }
  for (const Node* target : excerpt.targets) {
    options.wanted.push_back({target->name, formats::InputName::kControl});
  }
  for (Output found : import_into(body, std::move(file), std::move(options))) {
    if (function.results.size() < excerpt.outputs.size()) {
      function.results.push_back(found);
    } else {
      function.targets.push_back(found.node);
    }
  }
  FunctionDef definition;
  formats::export_function(function, definition);
  return definition;
}

using NameMap = google::protobuf::Map<std::string, std::string>;

void rename_key(const NameMap& map, std::string& key, const std::string& new_key, NameMap& renamed) {
  if (!renamed.insert({new_key, map.at(key)}).second) {
    invalid("the function has two outputs named '", new_key, "'.");
  }
  key = new_key;
}

void name_outputs(FunctionDef& function, const char* const* names) {
  NameMap renamed;
  for (tensorflow::OpDef::ArgDef& output : *function.mutable_signature()->mutable_output_arg()) {
    rename_key(function.ret(), *output.mutable_name(), name_of(*names++), renamed);
  }
  function.mutable_ret()->swap(renamed);
}

void name_control_outputs(FunctionDef& function, std::span<const char* const> names) {
  NameMap renamed;
  for (size_t i = 0; std::string & output : *function.mutable_signature()->mutable_control_output()) {
    rename_key(function.control_ret(), output, i < names.size() ? name_of(names[i]) : output, renamed);
    ++i;
  }
  function.mutable_control_ret()->swap(renamed);
}

}  // namespace

extern "C" {

TF_Function* TF_GraphToFunctionWithControlOutputs(
    const TF_Graph* fn_body, const char* fn_name, unsigned char append_hash_to_fn_name, int num_opers,
    const TF_Operation* const* opers, int ninputs, const TF_Output* inputs, int noutputs, const TF_Output* outputs,
    const char* const* output_names, int ncontrol_outputs, const TF_Operation* const* control_outputs,
    const char* const* control_output_names, const TF_FunctionOptions* /*opts*/, const char* description,
    TF_Status* status) {
  return guarded(status, [&] {
    const Graph& graph = *required(fn_body, "the graph").engine;
    Excerpt excerpt{.inputs = outputs_of(inputs, ninputs, graph),
                    .outputs = outputs_of(outputs, noutputs, graph),
                    .targets = nodes_of(control_outputs, ncontrol_outputs, graph)};
    excerpt.nodes = num_opers == -1 ? all_but_inputs(graph, excerpt.inputs) : nodes_of(opers, num_opers, graph);
    // A call has the effects of the whole body, whether or not an output needs them.
    std::ranges::copy_if(excerpt.nodes, std::back_inserter(excerpt.targets), [&](const Node* node) {
      return changes_state(*node) && node->context == nullptr && std::ranges::count(excerpt.targets, node) == 0;
    });
    FunctionDef function = function_of(*fn_body, name_of(fn_name), excerpt);
    if (output_names != nullptr) {
      name_outputs(function, output_names);
    }
    if (control_output_names != nullptr) {
      name_control_outputs(function, array_of(control_output_names, ncontrol_outputs));
    }
    if (append_hash_to_fn_name != 0) {
      function.mutable_signature()->set_name(
          text(fn_name, "_", std::hash<std::string>()(formats::serialize_message(function))));
    }
    function.mutable_signature()->set_description(description == nullptr ? "" : description);
    return new TF_Function{std::move(function)};
  });
}

TF_Function* TF_GraphToFunction(const TF_Graph* fn_body, const char* fn_name, unsigned char append_hash_to_fn_name,
                                int num_opers, const TF_Operation* const* opers, int ninputs, const TF_Output* inputs,
                                int noutputs, const TF_Output* outputs, const char* const* output_names,
                                const TF_FunctionOptions* opts, const char* description, TF_Status* status) {
  return TF_GraphToFunctionWithControlOutputs(fn_body, fn_name, append_hash_to_fn_name, num_opers, opers, ninputs,
                                              inputs, noutputs, outputs, output_names, 0, nullptr, nullptr, opts,
                                              description, status);
}

}  // extern "C"

}  // namespace graphmill::capi
