// Frozen graphs and SavedModels.
#include "api/access.h"
#include "api/variables.h"
#include "autodiff/dense_gradients.h"
#include "base/limits.h"
#include "formats/file.h"
#include "formats/file_system.h"
#include "formats/graph/editing.h"
#include "formats/graph/graph_export.h"
#include "formats/graph/graph_import.h"
#include "formats/graph/graph_reader.h"
#include "formats/graph/meta_graph.h"
#include "formats/message_file.h"
#include "formats/model_files.h"
#include "graphmill/meta_graph.pb.h"

namespace graphmill::v1 {

struct SavedModel::Impl {
  const tensorflow::SignatureDef& signature(const std::string& key) const;

  Session session;
  std::map<std::string, tensorflow::SignatureDef> signatures;
};

namespace {

template <class Map>
std::string keys_of(const Map& map) {
  std::vector<AttrValue> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) {
    keys.emplace_back(key);
  }
  return text(AttrValue::list(AttrKind::kString, std::move(keys)));
}

void import_into(const Graph& graph, const tensorflow::GraphDef& file, const tensorflow::OpList& producer_ops,
                 MemoryCap* cap = nullptr) {
  const LimitsScope limits({.memory_cap = cap});
  const Building building(unwrap(graph), {});
  formats::import_graph(formats::read_graph(file, producer_ops), unwrap(graph),
                        {.differentiate = autodiff::dense_gradients});
}

void restore_variables(const Session& session, const tensorflow::SaverDef& saver, const std::string& prefix) {
  const Graph graph = session.graph();
  const Node& restore = unwrap(graph.operation(formats::parse_input_name(saver.restore_op_name()).node));
  const Output prefix_input = unwrap(graph.value(saver.filename_tensor_name()));
  run_restore(session, restore, prefix_input, prefix);
}

void run_init_op(const Session& session, const formats::LoadSteps& steps, const std::string& folder) {
  Feeds feeds;
  std::vector<std::string> paths;
  for (const auto& [name, path] : steps.asset_paths) {
    feeds.emplace_back(session.graph().value(name), Tensor::of_strings({}, {path}));
    paths.push_back(path);
  }
  const formats::ModelLoading loading(folder, std::move(paths));
  session.run(session.graph().operation(formats::parse_input_name(steps.init_op).node), feeds);
}

std::map<std::string, Value> values_of(const google::protobuf::Map<std::string, tensorflow::TensorInfo>& tensors,
                                       const Graph& graph) {
  std::map<std::string, Value> values;
  for (const auto& [key, info] : tensors) {
    if (info.name().empty()) {
      throw Error(ErrorCode::kUnimplemented,
                  text("'", key, "' is a sparse tensor. Feed or fetch its parts by name, through session()."));
    }
    values[key] = graph.value(info.name());
  }
  return values;
}

}  // namespace

Graph Graph::load(const std::string& path) {
  return guarded([&] {
    tensorflow::GraphDef file;
    formats::read_message_file(path, file);
    Graph graph;
    import_into(graph, file, {});
    return graph;
  });
}

void Session::freeze(const std::string& path, const std::vector<Value>& outputs) const {
  guarded([&] {
    engine::Graph& graph = unwrap(this->graph());
    std::vector<std::string> names;
    for (Output output : unwrap(outputs)) {
      if (output.node->graph != &graph) {
        invalid("'", output.name(), "' is from another graph than the Session's.");
      }
      names.push_back(output.node->name);
    }
    tensorflow::GraphDef file;
    formats::export_graph(graph, 0, /*add_shapes=*/false, file);
    formats::keep_ancestors(file, names);

    std::set<std::string> kept;
    for (const tensorflow::NodeDef& node : file.node()) {
      kept.insert(node.name());
    }
    std::vector<const Node*> variables = variables_of(graph);
    std::erase_if(variables, [&](const Node* variable) { return !kept.contains(variable->name); });
    const Building building(graph, {});
    Outputs reads;
    for (const Node* variable : variables) {
      reads.push_back(read_variable(*variable));
    }
    std::map<std::string, engine::Tensor> values;
    for (size_t i = 0; const engine::Tensor& value : impl_->session.run({}, reads)) {
      values[variables[i++]->name] = value;
    }
    formats::freeze_variables(file, values);
    formats::write_file_atomically(path, formats::serialize_message(file));
  });
}

const tensorflow::SignatureDef& SavedModel::Impl::signature(const std::string& key) const {
  const auto found = signatures.find(key);
  if (found == signatures.end()) {
    throw Error(ErrorCode::kNotFound, text("the model has no signature '", key, "', only ", keys_of(signatures), "."));
  }
  return found->second;
}

SavedModel::SavedModel(const std::string& folder, const std::vector<std::string>& tags, int threads,
                       const SessionLimits& limits) {
  guarded([&] {
    tensorflow::SavedModel file;
    formats::read_saved_model(folder, file);
    const tensorflow::MetaGraphDef& meta_graph = formats::find_meta_graph(file, {tags.begin(), tags.end()});
    const formats::LoadSteps steps = formats::load_steps(meta_graph, folder);
    const Session session(Graph(), threads, limits);
    import_into(session.graph(), meta_graph.graph_def(), meta_graph.meta_info_def().stripped_op_list(),
                Access::impl(session).memory_cap.get());
    const formats::ModelLoading within(folder, {});
    if (meta_graph.has_saver_def()) {
      restore_variables(session, meta_graph.saver_def(), steps.variables_prefix);
    } else if (!variables_of(unwrap(session.graph())).empty()) {
      session.restore(steps.variables_prefix);
    }
    if (!steps.init_op.empty()) {
      run_init_op(session, steps, folder);
    }
    const auto& signatures = meta_graph.signature_def();
    impl_ = std::make_shared<Impl>(Impl{session, {signatures.begin(), signatures.end()}});
  });
}

Session SavedModel::session() const { return Access::impl(*this).session; }

std::map<std::string, Value> SavedModel::inputs(const std::string& signature) const {
  return values_of(Access::impl(*this).signature(signature).inputs(), session().graph());
}

std::map<std::string, Value> SavedModel::outputs(const std::string& signature) const {
  return values_of(Access::impl(*this).signature(signature).outputs(), session().graph());
}

std::map<std::string, Tensor> SavedModel::run(const std::map<std::string, Tensor>& inputs,
                                              const std::string& signature) const {
  const std::map<std::string, Value> accepted = this->inputs(signature);
  Feeds feeds;
  for (const auto& [key, tensor] : inputs) {
    if (!accepted.contains(key)) {
      throw Error(ErrorCode::kInvalidArgument,
                  text("the signature '", signature, "' has no input '", key, "', only ", keys_of(accepted), "."));
    }
    feeds.emplace_back(accepted.at(key), tensor);
  }
  const std::map<std::string, Value> wanted = outputs(signature);
  std::vector<Value> fetches;
  fetches.reserve(wanted.size());
  for (const auto& [key, value] : wanted) {
    fetches.push_back(value);
  }
  const std::vector<Tensor> tensors = session().run(fetches, feeds);
  std::map<std::string, Tensor> results;
  for (size_t i = 0; const auto& [key, value] : wanted) {
    results[key] = tensors[i++];
  }
  return results;
}

}  // namespace graphmill::v1
