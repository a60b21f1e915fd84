// Sessions that own their graph and take names, on top of the others.
#include "capi/sessions.h"

struct TF_DeprecatedSession {
  explicit TF_DeprecatedSession(const TF_SessionOptions& options) : session(graph, options) {}

  TF_Graph graph;
  TF_Session session;
};

namespace graphmill::capi {
namespace {

// What the names of one call stand for.
struct Resolved {
  TF_Session* session;
  std::vector<TF_Output> inputs;
  std::vector<TF_Output> outputs;
  std::vector<TF_Operation*> targets;
};

std::vector<TF_Output> look_up(const Graph& graph, const char** names, int count) {
  std::vector<TF_Output> outputs;
  for (const char* name : array_of(names, count)) {
    const formats::InputName parsed = formats::parse_input_name(name_of(name));
    const Node* node = graph.find_node(parsed.node);
    if (node == nullptr) {
      invalid("the graph has no node named '", parsed.node, "'.");
    }
    outputs.push_back({operation_of(node), parsed.index});
  }
  return outputs;
}

Resolved resolve(TF_DeprecatedSession* session, const char** inputs, int ninputs, const char** outputs, int noutputs,
                 const char** targets, int ntargets) {
  const Graph& graph = *required(session, "the session").graph.engine;
  Resolved resolved{&session->session, look_up(graph, inputs, ninputs), look_up(graph, outputs, noutputs)};
  std::ranges::transform(look_up(graph, targets, ntargets), std::back_inserter(resolved.targets), &TF_Output::oper);
  return resolved;
}

}  // namespace

extern "C" {

TF_DeprecatedSession* TF_NewDeprecatedSession(const TF_SessionOptions* options, TF_Status* status) {
  return guarded(status, [&] { return new TF_DeprecatedSession(required(options, "the session's options")); });
}

void TF_CloseDeprecatedSession(TF_DeprecatedSession* session, TF_Status* status) {
  guarded(status, [&] { TF_CloseSession(&required(session, "the session").session, status); });
}

void TF_DeleteDeprecatedSession(TF_DeprecatedSession* session, TF_Status* status) {
  guarded(status, [&] { delete session; });
}

TF_DeviceList* TF_DeprecatedSessionListDevices(TF_DeprecatedSession* session, TF_Status* status) {
  return guarded(status, [&] { return TF_SessionListDevices(&required(session, "the session").session, status); });
}

void TF_ExtendGraph(TF_DeprecatedSession* session, const void* proto, size_t proto_len, TF_Status* status) {
  guarded(status, [&] {
    tensorflow::GraphDef file;
    parse_message(proto, proto_len, file);
    const std::lock_guard lock(required(session, "the session").graph.mutex);
    const Graph& graph = *session->graph.engine;
    formats::ImportOptions options;
    for (const tensorflow::NodeDef& node : file.node()) {
      if (graph.find_node(node.name()) != nullptr) {
        invalid("the graph already has a node named '", node.name(), "'.");
      }
      for (const std::string& input : node.input()) {
        const formats::InputName name = formats::parse_input_name(input);
        if (const Node* source = graph.find_node(name.node)) {
          const Output output{source, name.index};
          options.input_map[name] = name.is_control() ? output : output_of(c_output_of(output));
        }
      }
    }
    import_into(session->graph, std::move(file), std::move(options));
  });
}

void TF_Run(TF_DeprecatedSession* session, const TF_Buffer* run_options, const char** input_names, TF_Tensor** inputs,
            int ninputs, const char** output_names, TF_Tensor** outputs, int noutputs, const char** target_oper_names,
            int ntargets, TF_Buffer* run_metadata, TF_Status* status) {
  guarded(status, [&] {
    clear_results(outputs, noutputs);
    const Resolved run = resolve(session, input_names, ninputs, output_names, noutputs, target_oper_names, ntargets);
    TF_SessionRun(run.session, run_options, run.inputs.data(), inputs, ninputs, run.outputs.data(), outputs, noutputs,
                  run.targets.data(), ntargets, run_metadata, status);
  });
}

void TF_PRunSetup(TF_DeprecatedSession* session, const char** input_names, int ninputs, const char** output_names,
                  int noutputs, const char** target_oper_names, int ntargets, const char** handle, TF_Status* status) {
  guarded(status, [&] {
    required(handle, "the place for the handle") = nullptr;
    const Resolved run = resolve(session, input_names, ninputs, output_names, noutputs, target_oper_names, ntargets);
    TF_SessionPRunSetup(run.session, run.inputs.data(), ninputs, run.outputs.data(), noutputs, run.targets.data(),
                        ntargets, handle, status);
  });
}

void TF_PRun(TF_DeprecatedSession* session, const char* handle, const char** input_names, TF_Tensor** inputs,
             int ninputs, const char** output_names, TF_Tensor** outputs, int noutputs, const char** target_oper_names,
             int ntargets, TF_Status* status) {
  guarded(status, [&] {
    clear_results(outputs, noutputs);
    const Resolved run = resolve(session, input_names, ninputs, output_names, noutputs, target_oper_names, ntargets);
    TF_SessionPRun(run.session, handle, run.inputs.data(), inputs, ninputs, run.outputs.data(), outputs, noutputs,
                   run.targets.data(), ntargets, status);
  });
}

}  // extern "C"

}  // namespace graphmill::capi
