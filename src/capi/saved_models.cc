#include "capi/sessions.h"
#include "formats/graph/meta_graph.h"
#include "graphmill/meta_graph.pb.h"
#include "train/restoring.h"

namespace graphmill::capi {
namespace {

using Feeds = std::vector<std::pair<Output, Tensor>>;

const tensorflow::MetaGraphDef& tagged_meta_graph(const tensorflow::SavedModel& model,
                                                  std::span<const char* const> tags) {
  std::set<std::string> wanted;
  std::ranges::transform(tags, std::inserter(wanted, wanted.end()), name_of);
  try {
    return formats::find_meta_graph(model, wanted);
  } catch (Error& error) {
    error.code = ErrorCode::kNotFound;
    throw;
  }
}

const Node& node_named(const Graph& graph, const std::string& name) {
  const Node* node = graph.find_node(formats::parse_input_name(name).node);
  if (node == nullptr) {
    invalid("the SavedModel names '", name, "', which is not in its graph.");
  }
  return *node;
}

Output tensor_named(const Graph& graph, const std::string& name) {
  return output_of({operation_of(&node_named(graph, name)), formats::parse_input_name(name).index});
}

void run_target(TF_Session& session, const Node& target, const Feeds& feeds, const TF_Buffer* run_options) {
  Signature signature{.targets = {&target}};
  std::vector<Tensor> values;
  for (const auto& [input, value] : feeds) {
    signature.feeds.push_back(input);
    values.push_back(value);
  }
  session.run(signature, values, run_options);
}

void prepare_to_serve(TF_Session& session, const tensorflow::MetaGraphDef& meta_graph, const std::string& directory,
                      const TF_Buffer* run_options) {
  const Graph& graph = *session.graph;
  const formats::LoadSteps steps = formats::load_steps(meta_graph, directory);
  if (meta_graph.has_saver_def()) {
    const Node& restore = node_named(graph, meta_graph.saver_def().restore_op_name());
    const Output prefix = tensor_named(graph, meta_graph.saver_def().filename_tensor_name());
    run_target(session, restore, train::restore_feeds(restore, prefix, steps.variables_prefix), run_options);
  }
  if (!steps.init_op.empty()) {
    Feeds assets;
    for (const auto& [name, path] : steps.asset_paths) {
      assets.emplace_back(tensor_named(graph, name), Tensor::of_strings({}, {path}));
    }
    run_target(session, node_named(graph, steps.init_op), assets, run_options);
  }
}

}  // namespace

extern "C" TF_Session* TF_LoadSessionFromSavedModel(const TF_SessionOptions* session_options,
                                                    const TF_Buffer* run_options, const char* export_dir,
                                                    const char* const* tags, int tags_len, TF_Graph* graph,
                                                    TF_Buffer* meta_graph_def, TF_Status* status) {
  return guarded(status, [&] {
    if (const int count = required(graph, "the graph").engine->node_count(); count > 0) {
      invalid("a SavedModel is loaded into an empty graph, but this one has ", count, " nodes.");
    }
    const std::string directory = &required(export_dir, "the directory");
    tensorflow::SavedModel model;
    formats::read_saved_model(directory, model);
    const tensorflow::MetaGraphDef& meta_graph = tagged_meta_graph(model, array_of(tags, tags_len));
    std::unique_ptr<TF_Session> session;
    build_all_or_nothing(*graph, [&] {
      import_into(*graph, meta_graph.graph_def(), {}, meta_graph.meta_info_def().stripped_op_list());
      auto loading = std::make_unique<TF_Session>(*graph, required(session_options, "the session's options"));
      prepare_to_serve(*loading, meta_graph, directory, run_options);
      if (meta_graph_def != nullptr) {
        fill_buffer(meta_graph_def, meta_graph);
      }
      session = std::move(loading);
    });
    return session.release();
  });
}

}  // namespace graphmill::capi
